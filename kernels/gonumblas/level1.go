package gonumblas

import (
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/gonumargs"
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/mem"
)

// A long, strided vector waits on memory alone, so gathering its elements for the vector units gains nothing.

func isVector(n, increment, length int) bool { return gonumargs.Fits(n, 1, increment, length) }

func isRun[T float](n int, x []T, increment int) bool { return n > 0 && increment == 1 && len(x) >= n }

// toRead and toWrite tell the race detector what assembly is about to do.
func toRead[T float](x []T) []T {
	mem.NoteRead(x)
	return x
}

func toWrite[T float](x []T) []T {
	mem.NoteWrite(x)
	return x
}

// areSeparateRuns reports whether two vectors are contiguous and share no memory. Where they
// do share it, axpy, swap and rot depend on the order of the work, and so are left to gonum.
func areSeparateRuns[T float](n int, x []T, incX int, y []T, incY int) bool {
	return isRun(n, x, incX) && isRun(n, y, incY) && !mem.Cross(x[:n], y[:n])
}

func dot[T float](n int, x []T, incX int, y []T, incY int) (result T, ok bool) {
	switch {
	case !isVector(n, incX, len(x)) || !isVector(n, incY, len(y)):
		return 0, false
	case n <= tinyVector:
		result = linalg.StridedDot(n, x, 0, incX, y, 0, incY)
	case incX == 1 && incY == 1:
		result = T(gonumargs.Engine[T]().Dot(x[:n], y[:n]))
	default:
		return 0, false
	}
	return result, true
}

func axpy[T float](n int, alpha T, x []T, incX int, y []T, incY int) bool {
	if alpha == 0 || !areSeparateRuns(n, x, incX, y, incY) {
		return false
	}
	gonumargs.Engine[T]().AddScaled(y[:n], y[:n], alpha, x[:n])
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
	linalg.Vectors[T]().Swap(toWrite(x[:n]), toWrite(y[:n]))
	return true
}

func rot[T float](n int, x []T, incX int, y []T, incY int, c, s T) bool {
	if !areSeparateRuns(n, x, incX, y, incY) {
		return false
	}
	linalg.Vectors[T]().Rotate(toWrite(x[:n]), toWrite(y[:n]), c, s)
	return true
}

// stridedCopy declines unless each element has a cache line to itself, and there is more than one thread.
func stridedCopy[T float](n int, x []T, incX int, y []T, incY int) bool {
	var args gonumargs.Call[T]
	src, dst := args.Vector(n, x, incX), args.Vector(n, y, incY)
	args.Apart(&dst.Matrix, &src.Matrix)
	if args.Declined || max(dst.Stride, src.Stride) < mem.PerLine[T]() {
		return false
	}
	team := linalg.Team(gonumargs.Engine[T](), 2*float64(mem.PerLine[T]())*float64(n))
	if team > 1 {
		linalg.CopyVector(team, &dst, &src)
	}
	return team > 1
}

// nrm2 sums plain squares, and declines if they may have overflowed or underflowed.
func nrm2[T float](n int, x []T, incX int) (norm T, ok bool) {
	var args gonumargs.Call[T]
	column := args.Vector(n, x, incX)
	if args.Declined || column.Backwards {
		return 0, false
	}
	return linalg.Length(gonumargs.Engine[T](), &column)
}
