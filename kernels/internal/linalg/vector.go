package linalg

import (
	"math"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/vec"
)

// A Vector is an n×1 matrix, which may be run through from its end.
type Vector[T float] struct {
	kernels.Matrix[T]
	Backwards bool
}

// places returns where in Data the first element is, and the step to the next.
func (v *Vector[T]) places() (first, step int) {
	if v.Backwards {
		return (v.Rows - 1) * v.Stride, -v.Stride
	}
	return 0, v.Stride
}

func (v *Vector[T]) gather(dst []T) {
	at, step := v.places()
	if step == 1 {
		copy(dst, v.Data)
		return
	}
	for i := range dst {
		dst[i] = v.Data[at+i*step]
	}
}

func (v *Vector[T]) scatter(src []T) {
	at, step := v.places()
	for i, x := range src {
		v.Data[at+i*step] = x
	}
}

// An access says what is done to a vector.
type access uint8

const (
	read access = 1 << iota
	write
)

// resultAccess spares a vector that beta = 0 overwrites from being read.
func resultAccess[T float](beta T) access {
	if beta == 0 {
		return write
	}
	return read | write
}

// contiguously hands use the vector's elements as a slice, by way of a copy unless they lie as one.
func (v *Vector[T]) contiguously(how access, use func([]T)) {
	if v.Stride == 1 && !v.Backwards {
		use(v.Data[:v.Rows])
		return
	}
	loan := mem.Borrow[T](v.Rows)
	if how&read != 0 {
		v.gather(loan.Data)
	}
	use(loan.Data)
	if how&write != 0 {
		v.scatter(loan.Data)
	}
	loan.Return()
}

// asColumn is contiguously for a use that takes any positive stride.
func (v *Vector[T]) asColumn(how access, use func(matrix[T])) {
	if v.Backwards {
		v.contiguously(how, func(x []T) { use(kernels.View(len(x), 1, x)) })
	} else {
		use(v.Matrix)
	}
}

func asRow[T float](x []T) matrix[T] { return kernels.View(1, len(x), x) }

// Length returns the root of x's plain squares, and whether those have surely neither overflowed nor underflowed.
func Length[T float](e kernels.Engine[T], x *Vector[T]) (norm T, safe bool) {
	const headroom = 0x1p-100 // far more than the bits of any sum
	var squares float64
	x.contiguously(read, func(x []T) { squares = e.Dot(x, x) })
	safe = T(squares*headroom) > 0 && !math.IsInf(squares, 0)
	return T(math.Sqrt(squares)), safe
}

// CopyVector sets dst to src, where one of them is strided. That waits on a cache line
// and often a page for each element, and the team's threads wait side by side.
func CopyVector[T float](team int, dst, src *Vector[T]) {
	to, toStep := dst.places()
	from, fromStep := src.places()
	dstData, srcData := dst.Data, src.Data
	Share(team, dst.Rows, copiedElements, func(first, end int) {
		i, j := to+first*toStep, from+first*fromStep
		for range end - first {
			dstData[i] = srcData[j]
			i += toStep
			j += fromStep
		}
	})
}

// TimesVector sets y = alpha·a·x + beta·y.
func TimesVector[T float](e kernels.Engine[T], alpha T, a kernels.Matrix[T], x *Vector[T], beta T, y *Vector[T]) {
	stored := plain(a)
	unplanned := alpha != 0 && stored.Cols >= shortestRow && stored.Rows*stored.Cols <= unplannedElements
	x.contiguously(read, func(x []T) {
		switch {
		case a.IsTransposed():
			y.contiguously(resultAccess(beta), func(y []T) {
				if unplanned {
					addRowsTo(y, beta, alpha, &stored, x)
				} else {
					e.Gemm(alpha, asRow(x), stored, beta, asRow(y))
				}
			})
		case unplanned || alpha != 0 && a.Rows == 1:
			first, step := y.places()
			blendDots(e, alpha, &stored, x, beta, y.Data, first, step)
		default:
			y.asColumn(resultAccess(beta), func(y matrix[T]) { e.Gemm(alpha, a, asRow(x).T(), beta, y) })
		}
	})
}

// addRowsTo sets y = beta·y + alpha·Σ x[i]·row[i].
func addRowsTo[T float](y []T, beta, alpha T, rows *matrix[T], x []T) {
	vectors := Vectors[T]()
	mem.NoteWrite(y)
	if beta == 0 {
		clear(y)
	} else if beta != 1 {
		vectors.Scale(y, beta)
	}
	vectors.AddRows(y, rows.Data, rows.Stride, vec.Run(x), alpha, 1)
}

// blendDots sets y[at + i·step] to alpha·row[i]·x plus beta times itself.
func blendDots[T float](e engine[T], alpha T, rows *matrix[T], x []T, beta T, y []T, at, step int) {
	if rows.Rows == 1 {
		if len(x) <= cachedElements {
			e.Threads = 1
		}
		mem.Blend(&y[at], alpha, T(e.Dot(rows.Data[:len(x)], x)), beta)
		return
	}
	vectors := Vectors[T]()
	var room [16]T
	for s := range spans(rows.Rows, len(room)) {
		dots := room[:s.length]
		vectors.DotRows(dots, rows.Data[s.first*rows.Stride:], rows.Stride, x)
		for i, dot := range dots {
			mem.Blend(&y[at+(s.first+i)*step], alpha, dot, beta)
		}
	}
}

// AddOuter adds alpha·x·yᵀ to a, which may overlap the vectors.
func AddOuter[T float](e kernels.Engine[T], alpha T, x, y *Vector[T], a kernels.Matrix[T]) {
	x.asColumn(read, func(x matrix[T]) {
		y.contiguously(read, func(y []T) {
			if alpha != 0 {
				addOuterByRows(e, alpha, Detached(x, a), Detached(asRow(y), a).Row(0), a)
			}
		})
	})
}

// addOuterByRows goes through a in the order that it lies, as there is nothing for tiles to reuse.
func addOuterByRows[T float](e engine[T], alpha T, column matrix[T], y []T, a matrix[T]) {
	vectors := Vectors[T]()
	pieces := ceilDiv(a.Cols, vec.LongestSweep)
	add := func(first, end int) {
		i, piece := first/pieces, first%pieces
		for range end - first {
			j := piece * vec.LongestSweep
			row := a.Data[i*a.Stride+j:][:min(vec.LongestSweep, a.Cols-j)]
			mem.NoteWrite(row)
			vectors.AddScaledPiece(row, row, alpha*column.Data[i*column.Stride], y[j:])
			piece++
			if piece == pieces {
				i, piece = i+1, 0
			}
		}
	}
	team := 1
	if a.Rows*a.Cols > cachedElements {
		team = Team(e, float64(a.Rows*a.Cols))
	}
	Share(team, a.Rows*pieces, max(1, sharedElements/a.Cols), add)
}
