package linalg

import (
	"math"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/mem"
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

// TimesVector sets y = alpha·a·x + beta·y.
func TimesVector[T float](e kernels.Engine[T], alpha T, a kernels.Matrix[T], x *Vector[T], beta T, y *Vector[T]) {
	x.contiguously(read, func(x []T) {
		if a.IsTransposed() {
			y.contiguously(resultAccess(beta), func(y []T) { e.Gemm(alpha, asRow(x), a.T(), beta, asRow(y)) })
		} else {
			y.asColumn(resultAccess(beta), func(y matrix[T]) { e.Gemm(alpha, a, asRow(x).T(), beta, y) })
		}
	})
}

// AddOuter adds alpha·x·yᵀ to a, which may overlap the vectors.
func AddOuter[T float](e kernels.Engine[T], alpha T, x, y *Vector[T], a kernels.Matrix[T]) {
	x.asColumn(read, func(x matrix[T]) {
		y.contiguously(read, func(y []T) { e.Gemm(alpha, Detached(x, a), Detached(asRow(y), a), 1, a) })
	})
}
