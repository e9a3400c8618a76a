package bench

import (
	"math"

	"github.com/quern/quern/kernels"
)

// A job is a contender's product on some operands.
type job struct {
	multiply      func()  // is timed
	collect       func()  // if set, puts the result into C
	relativeError float64 // that is allowed beyond the floats' rounding
}

// A loader returns the job for c = a·b. It may change a and b first.
type loader[T kernels.Float] func(a, b, c kernels.Matrix[T]) job

// floats returns nil for a nil GEMM.
func floats[T kernels.Float](gemm kernels.Backend[T]) loader[T] {
	if gemm == nil {
		return nil
	}
	return func(a, b, c kernels.Matrix[T]) job {
		return job{multiply: func() {
			gemm(a.IsTransposed(), b.IsTransposed(), c.Rows, c.Cols, a.Cols,
				1, a.Data, a.Stride, b.Data, b.Stride, 0, c.Data, c.Stride)
		}}
	}
}

func inInt16(a, b, c kernels.Matrix[float32]) job {
	e := kernels.Engine[float32]{Precision: kernels.Int16}
	return job{multiply: func() { e.Gemm(1, a, b, 0, c) }, relativeError: 1e-3}
}

func inInt8(a, b, c kernels.Matrix[float32]) job {
	e := kernels.Engine[float32]{Precision: kernels.Int8}
	weights := e.Pack(b)
	return job{multiply: func() { e.GemmPacked(1, a, weights, 0, c) }, relativeError: 2.5e-2}
}

// An IntegerGEMM is another library's row-major c = a·b in integers, with CBLAS's arguments.
type IntegerGEMM func(transA, transB bool, m, n, k int, a []uint8, lda int, b []int8, ldb int, c []int32, ldc int)

func (gemm IntegerGEMM) load(a, b, c kernels.Matrix[float32]) job {
	const leftUnits, rightUnits = 128, 64
	left, right := integers[uint8](a.Data, 0, leftUnits), integers[int8](b.Data, -1, rightUnits)
	sums := make([]int32, len(c.Data))
	return job{
		multiply: func() {
			gemm(a.IsTransposed(), b.IsTransposed(), c.Rows, c.Cols, a.Cols,
				left, a.Stride, right, b.Stride, sums, c.Stride)
		},
		collect: func() {
			for i, sum := range sums {
				c.Data[i] = float32(sum) / (leftUnits * rightUnits)
			}
		},
	}
}

// integers rounds x down to whole units, no lower than least, and returns how many each element has.
func integers[I uint8 | int8](x []float32, least, unitsInOne float32) []I {
	counts := make([]I, len(x))
	for i := range x {
		counts[i] = I(math.Floor(float64(max(x[i], least) * unitsInOne)))
		x[i] = float32(counts[i]) / unitsInOne
	}
	return counts
}
