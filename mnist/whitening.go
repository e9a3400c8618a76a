package mnist

import (
	"math"

	"github.com/quern/quern/kernels"
)

// Directions with less variance than this share of the covariance's norm are mostly noise, and are raised no further.
const varianceFloor = 0.05

// A whitening centres values and evens out their variance in all directions, as values·matrix + shift.
type whitening struct {
	matrix   kernels.Matrix[float32]
	packed   kernels.Packed[float32]
	shift    []float32
	variance float64 // the sum of the values' own
}

// fitWhitening takes examples in rows, and leaves them centred.
func fitWhitening(values kernels.Matrix[float32]) (w whitening) {
	share := 1 / float32(values.Rows)
	mean := kernels.NewMatrix[float32](1, values.Cols)
	for i := range values.Rows {
		oneThread.AddScaled(mean.Row(0), mean.Row(0), share, values.Row(i))
	}
	for i := range values.Rows {
		oneThread.AddScaled(values.Row(i), values.Row(i), -1, mean.Row(0))
	}
	covariance := kernels.NewMatrix[float32](values.Cols, values.Cols)
	oneThread.Gemm(share, values.T(), values, 0, covariance)
	var squares float64
	for i := range covariance.Rows {
		w.variance += float64(covariance.At(i, i))
		squares += oneThread.Dot(covariance.Row(i), covariance.Row(i))
	}
	// Images that are all alike differ by rounding at most, which must not be raised.
	norm := max(math.Sqrt(squares), 1e-4*oneThread.Dot(mean.Row(0), mean.Row(0)))
	if norm == 0 {
		norm = 1
	}
	for i := range covariance.Rows {
		covariance.Row(i)[i] += float32(varianceFloor * norm)
	}
	w.matrix = inverseRoot(covariance, norm)
	w.packed = oneThread.Pack(w.matrix)
	shift := kernels.NewMatrix[float32](1, values.Cols)
	oneThread.Gemm(-1, mean, w.matrix, 0, shift)
	w.shift = shift.Row(0)
	return w
}

// inverseRoot returns a^−½ by the Newton–Schulz iteration, which needs only products.
// a is symmetric, with eigenvalues from varianceFloor to about 1 times norm.
func inverseRoot(a kernels.Matrix[float32], norm float64) kernels.Matrix[float32] {
	const steps = 9 // each more than doubles the least eigenvalue of z·a·z, until it is near 1
	square := func() kernels.Matrix[float32] { return kernels.NewMatrix[float32](a.Rows, a.Rows) }
	y, z, correction, spare := square(), square(), square(), square()
	for i := range a.Rows {
		z.Row(i)[i] = float32(1 / math.Sqrt(norm))
	}
	oneThread.Gemm(1, a, z, 0, y)
	for range steps {
		// y = a·z throughout, and correction = (3·I − z·y)/2
		oneThread.Gemm(-0.5, z, y, 0, correction)
		for i := range a.Rows {
			correction.Row(i)[i] += 1.5
		}
		oneThread.Gemm(1, y, correction, 0, spare)
		y, spare = spare, y
		oneThread.Gemm(1, correction, z, 0, spare)
		z, spare = spare, z
	}
	return z
}

func (w *whitening) apply(dst, values kernels.Matrix[float32]) {
	oneThread.ForwardPacked(dst, 1, values, w.packed, w.shift, kernels.Linear)
}
