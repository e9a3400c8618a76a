package gonumblas

import (
	"math"

	"github.com/quern/quern/kernels"
)

// A strided dot, axpy, scal or swap waits on memory alone, so gathering its elements for the vector units gains nothing.

func dot[T float](n int, x []T, incX int, y []T, incY int) (result T, ok bool) {
	if incX != 1 || incY != 1 || len(x) < n || len(y) < n {
		return 0, false
	}
	return T(kernels.Engine[T]{}.Dot(x[:n], y[:n])), true
}

func axpy[T float](n int, alpha T, x []T, incX int, y []T, incY int) bool {
	if incX != 1 || incY != 1 || len(x) < n || len(y) < n || alpha == 0 {
		return false
	}
	kernels.Engine[T]{}.AddScaled(y[:n], y[:n], alpha, x[:n])
	return true
}

// scal declines zero, by which gonum also clears NaN.
func scal[T float](n int, alpha T, x []T, incX int) bool {
	if incX != 1 || len(x) < n || alpha == 0 {
		return false
	}
	kernels.Scale(alpha, x[:n])
	return true
}

func swap[T float](n int, x []T, incX int, y []T, incY int) bool {
	if incX != 1 || incY != 1 || len(x) < n || len(y) < n {
		return false
	}
	var held [128]T
	for x, y = x[:n], y[:n]; len(x) > 0; {
		count := copy(held[:], x)
		copy(x, y[:count])
		copy(y, held[:count])
		x, y = x[count:], y[count:]
	}
	return true
}

// nrm2 sums plain squares, and declines if they may have overflowed or underflowed.
func nrm2[T float](n int, x []T, incX int) (norm T, ok bool) {
	var args arguments[T]
	column := args.column(n, x, incX)
	if args.declined {
		return 0, false
	}
	var squares float64
	contiguously(column, read, func(x []T) { squares = kernels.Engine[T]{}.Dot(x, x) })
	const headroom = 0x1p-100 // far more than the bits of any sum
	return T(math.Sqrt(squares)), T(squares*headroom) > 0 && !math.IsInf(squares, 0)
}
