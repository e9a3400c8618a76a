package gonumblas

import (
	"math"
	"unsafe"

	"github.com/quern/quern/kernels"
)

// A long, strided dot, axpy, scal or swap waits on memory alone, so gathering its elements for the vector units gains nothing.

func isVector(n, increment, length int) bool { return fits(n, 1, increment, length) }

// crossing reports whether two slices share memory. The result then depends on the order of the work, so that is left to gonum.
func crossing[T float](x, y []T) bool {
	first, second := uintptr(unsafe.Pointer(&x[0])), uintptr(unsafe.Pointer(&y[0]))
	size := unsafe.Sizeof(x[0])
	return second-first < uintptr(len(x))*size || first-second < uintptr(len(y))*size
}

func dot[T float](n int, x []T, incX int, y []T, incY int) (result T, ok bool) {
	switch {
	case !isVector(n, incX, len(x)) || !isVector(n, incY, len(y)):
		return 0, false
	case n <= tinyVector:
		for i := range n {
			result += x[i*incX] * y[i*incY]
		}
	case incX == 1 && incY == 1:
		result = T(kernels.Engine[T]{}.Dot(x[:n], y[:n]))
	default:
		return 0, false
	}
	return result, true
}

func axpy[T float](n int, alpha T, x []T, incX int, y []T, incY int) bool {
	switch {
	case !isVector(n, incX, len(x)) || !isVector(n, incY, len(y)) || alpha == 0:
		return false
	case crossing(x[:(n-1)*incX+1], y[:(n-1)*incY+1]):
		return false
	case n <= tinyVector:
		for i := range n {
			y[i*incY] += alpha * x[i*incX]
		}
	case incX == 1 && incY == 1:
		kernels.Engine[T]{}.AddScaled(y[:n], y[:n], alpha, x[:n])
	default:
		return false
	}
	return true
}

// scal declines zero, by which gonum also clears NaN.
func scal[T float](n int, alpha T, x []T, incX int) bool {
	switch {
	case !isVector(n, incX, len(x)) || alpha == 0:
		return false
	case n <= tinyVector:
		for i := range n {
			x[i*incX] *= alpha
		}
	case incX == 1:
		kernels.Scale(alpha, x[:n])
	default:
		return false
	}
	return true
}

func swap[T float](n int, x []T, incX int, y []T, incY int) bool {
	if n < 1 || incX != 1 || incY != 1 || len(x) < n || len(y) < n || crossing(x[:n], y[:n]) {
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
	column := args.vector(n, x, incX)
	if args.declined || column.backwards {
		return 0, false
	}
	var squares float64
	contiguously(column, read, func(x []T) { squares = kernels.Engine[T]{}.Dot(x, x) })
	const headroom = 0x1p-100 // far more than the bits of any sum
	return T(math.Sqrt(squares)), T(squares*headroom) > 0 && !math.IsInf(squares, 0)
}
