package gonumblas

import (
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/gonumargs"
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/mem"
)

// A long, strided dot, axpy, scal or swap waits on memory alone,
// so gathering its elements for the vector units gains nothing.

func isVector(n, increment, length int) bool { return gonumargs.Fits(n, 1, increment, length) }

// areSeparateRuns reports whether two vectors are contiguous and share no memory. Where they
// do share it, axpy and swap depend on the order of the work, and so are left to gonum.
func areSeparateRuns[T float](n int, x []T, incX int, y []T, incY int) bool {
	return n > 0 && incX == 1 && incY == 1 && len(x) >= n && len(y) >= n && !mem.Cross(x[:n], y[:n])
}

func dot[T float](n int, x []T, incX int, y []T, incY int) (result T, ok bool) {
	switch {
	case !isVector(n, incX, len(x)) || !isVector(n, incY, len(y)):
		return 0, false
	case n <= tinyVector:
		result = linalg.StridedDot(n, x, 0, incX, y, 0, incY)
	case incX == 1 && incY == 1:
		result = T(engine[T]{}.Dot(x[:n], y[:n]))
	default:
		return 0, false
	}
	return result, true
}

func axpy[T float](n int, alpha T, x []T, incX int, y []T, incY int) bool {
	if alpha == 0 || !areSeparateRuns(n, x, incX, y, incY) {
		return false
	}
	engine[T]{}.AddScaled(y[:n], y[:n], alpha, x[:n])
	return true
}

// scal declines zero, by which gonum also clears NaN.
func scal[T float](n int, alpha T, x []T, incX int) bool {
	switch {
	case !isVector(n, incX, len(x)) || alpha == 0:
		return false
	case n <= tinyVector:
		linalg.StridedScale(n, alpha, x, incX)
	case incX == 1:
		kernels.Scale(alpha, x[:n])
	default:
		return false
	}
	return true
}

func swap[T float](n int, x []T, incX int, y []T, incY int) bool {
	if !areSeparateRuns(n, x, incX, y, incY) {
		return false
	}
	mem.NoteWrite(x[:n])
	mem.NoteWrite(y[:n])
	linalg.Vectors[T]().Swap(x[:n], y[:n])
	return true
}

// nrm2 sums plain squares, and declines if they may have overflowed or underflowed.
func nrm2[T float](n int, x []T, incX int) (norm T, ok bool) {
	var args gonumargs.Call[T]
	column := args.Vector(n, x, incX)
	if args.Declined || column.Backwards {
		return 0, false
	}
	return linalg.Length(engine[T]{}, &column)
}
