package kernels

import (
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/vec"
)

// Dot returns the sum of x[i]·y[i], accumulated block by block in float64.
func (e Engine[T]) Dot(x, y []T) float64 {
	checkLength("y", len(y), len(x))
	mem.NoteRead(x)
	mem.NoteRead(y)
	k := e.routines().vec
	switch {
	case len(x) <= vec.SumBlock:
		return float64(k.DotPiece(x, y))
	case len(x) <= vec.LongestSweep:
		return k.Dot(x, y)
	default:
		return e.shareVectors(vectorJob[T]{x: x, y: y})
	}
}

// AddScaled sets dst = y + alpha·x. Each of x and y is dst or does not overlap it.
func (e Engine[T]) AddScaled(dst, y []T, alpha T, x []T) {
	checkLength("x", len(x), len(dst))
	checkLength("y", len(y), len(dst))
	checkUnshifted(dst, "x", x)
	checkUnshifted(dst, "y", y)
	mem.NoteRead(x)
	mem.NoteRead(y)
	mem.NoteWrite(dst)
	if len(x) <= vec.LongestSweep {
		e.routines().vec.AddScaledPiece(dst, y, alpha, x)
	} else {
		e.shareVectors(vectorJob[T]{dst: dst, x: x, y: y, alpha: alpha})
	}
}

// Scale multiplies x by alpha.
func Scale[T Float](alpha T, x []T) {
	mem.NoteWrite(x)
	routinesOf[T](chosen).vec.Scale(x, alpha)
}

// SquaredDistance returns the sum of (x[i] − y[i])², accumulated block by block in float64.
func SquaredDistance(x, y []float32) (sum float64) {
	checkLength("y", len(y), len(x))
	mem.NoteRead(x)
	mem.NoteRead(y)
	return chosen.single.vec.SquaredDistance(x, y)
}

// FirstOutside returns the position of the first element that is NaN or not from low to high, or −1.
func FirstOutside(x []float32, low, high float32) int {
	mem.NoteRead(x)
	return chosen.single.vec.FirstOutside(x, low, high)
}

// A vectorJob is AddScaled, or Dot if it has no dst.
type vectorJob[T Float] struct {
	vec       *vec.Kernels[T]
	dst, x, y []T
	alpha     T
}

// sharedVectors is a vectorJob cut into tasks.
type sharedVectors[T Float] struct {
	vectorJob[T]
	stretches split
	sums      [vectorTasks]float64
}

var sharedVectorJobs mem.Shelf

func (e Engine[T]) shareVectors(v vectorJob[T]) (sum float64) {
	r := e.routines()
	v.vec = r.vec
	tasks := min(vectorTasks, ceilDiv(len(v.x), vec.LongestSweep))
	job := mem.Take[T, sharedVectors[T]](&sharedVectorJobs)
	job.vectorJob = v
	job.stretches = split{len(v.x), vec.SumBlock, tasks}
	pool.Run(job, tasks, teamFor(float64(len(v.x)/r.lanes), e.Threads))
	for _, part := range job.sums[:tasks] {
		sum += part
	}
	job.vectorJob = vectorJob[T]{}
	mem.Put[T](&sharedVectorJobs, job)
	return sum
}

// Do works on one stretch.
func (v *sharedVectors[T]) Do(task int) {
	start, size := v.stretches.piece(task)
	if v.dst != nil {
		v.vec.AddScaled(v.dst[start:][:size], v.y[start:], v.alpha, v.x[start:])
	} else {
		v.sums[task] = v.vec.Dot(v.x[start:][:size], v.y[start:])
	}
}
