package spectral

import (
	"math"
	"slices"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/linalg"
)

// givens returns the rotation that takes (f, g) to (length, 0). The signs are LAPACK's.
func givens(f, g float64) (cos, sin, length float64) {
	squares := f*f + g*g
	if !(squares > 0x1p-900 && squares < 0x1p900) || f == 0 {
		return helpers.Dlartg(f, g)
	}
	size := math.Sqrt(squares)
	sign := math.Copysign(1, f)
	return sign * f / size, sign * g / size, sign * size
}

// A history keeps the Givens rotations of an iteration, so that all of them can be applied to a few vectors at a time,
// which stay in the cache meanwhile (Van Zee, van de Geijn and Quintana-Ortí, 2014).
type history struct {
	memory                *workspace
	wantsLeft, wantsRight bool
	sweeps                []sweep
	rotations             int
}

// A sweep has a cosine and a sine for each step of its course, from the last step to the first.
type sweep struct {
	course
	left, right []float64
}

// A record is the room that a sweep has left for the rotations of one side. It is empty if those are not wanted.
type record []float64

func (r *record) note(cos, sin float64) {
	if rest := len(*r) - 2; rest >= 0 {
		(*r)[rest], (*r)[rest+1] = cos, sin
		*r = (*r)[:rest]
	}
}

// newHistory returns one for those sides that have vectors, which may start with some sweeps.
func newHistory(w *workspace, left, right matrix, earlier ...sweep) *history {
	const usualSweepsPerRow = 3
	return &history{
		memory:     w,
		wantsLeft:  left.Rows > 0,
		wantsRight: right.Rows > 0,
		sweeps:     append(make([]sweep, 0, usualSweepsPerRow*leafOrder), earlier...),
	}
}

// add starts a sweep. A nil history keeps nothing.
func (h *history) add(c course) (left, right record) {
	if h == nil {
		return nil, nil
	}
	if h.wantsLeft {
		left = h.memory.Vector(2 * c.rotations())
	}
	if h.wantsRight {
		right = h.memory.Vector(2 * c.rotations())
	}
	h.sweeps = append(h.sweeps, sweep{c, left, right})
	h.rotations += c.rotations()
	return left, right
}

// undo turns the vectors of the band that the sweeps have left into those of the band that they started with.
func (h *history) undo(e engine, left, right matrix) {
	if len(h.sweeps) == 0 {
		return
	}
	width := vectors.StripWidth()
	rows := max(left.Rows, right.Rows)
	team := linalg.Team(e, float64(h.rotations)*float64(rows))
	linalg.ShareUneven(team, (rows+width-1)/width, func(task int) { h.undoStrip(task*width, left, right) })
}

// undoStrip is undo for a strip of vectors from the given one. It turns them over, so that each has a lane to itself.
func (h *history) undoStrip(first int, left, right matrix) {
	var w workspace
	defer w.Release()
	width := vectors.StripWidth()
	for side, all := range [...]matrix{left, right} {
		if first >= all.Rows {
			continue
		}
		end := min(first+width, all.Rows)
		strip := kernels.View(all.Cols, width, w.Vector(all.Cols*width))
		if end-first < width {
			clear(strip.Data)
		}
		own, turned := all.RowRange(first, end), strip.Block(0, 0, all.Cols, end-first).T()
		kernels.Copy(turned, own)
		for _, s := range slices.Backward(h.sweeps) {
			rotations := [...][]float64{s.left, s.right}[side]
			// Blocks only ever split, so a vector is zero all along the course of a sweep that misses its row.
			if len(rotations) > 0 && max(s.first, s.last) >= first && min(s.first, s.last) < end {
				vectors.RotateStrip(strip.Data, s.last, -s.step, rotations)
			}
		}
		kernels.Copy(own, turned)
	}
}
