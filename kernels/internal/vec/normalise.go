package vec

import (
	"math"

	"github.com/quern/quern/kernels/internal/mem"
)

// A spread is the mean and the variance of a row. The mean is centre + rest, which keeps more digits than a T has.
type spread[T mem.Float] struct {
	centre         T
	rest, variance float64
}

// LayerNorm sets dst = (x − mean)/√(variance + epsilon)·gain + bias, for a row that is not empty.
func (k *Kernels[T]) LayerNorm(dst, x, gain, bias []T, epsilon float64) {
	const least, most = 0x1p-100, 0x1p100 // squares between these neither overflow nor lose digits
	s := k.spreadOf(x)
	if divisor := s.variance + epsilon; !(divisor > least && divisor < most) {
		_, exponent := math.Frexp(float64(k.LargestMagnitude(x)))
		copy(dst, x)
		x = dst
		for _, half := range [2]int{exponent / 2, exponent - exponent/2} { // the whole power may be no T
			k.Scale(x, T(math.Ldexp(1, -half)))
		}
		epsilon = math.Ldexp(epsilon, -2*exponent)
		s = k.spreadOf(x)
	}
	factor := min(1/math.Sqrt(s.variance+epsilon), most) // a constant row must give 0, not 0·Inf
	for start, end := range Sweeps(len(dst)) {
		k.normalise(dst[start:end], x[start:], gain[start:], bias[start:], s.centre, T(s.rest), T(factor))
	}
}

// spreadOf takes one pass, and more only while the mean is so far from the centre that the variance would cancel.
func (k *Kernels[T]) spreadOf(x []T) (s spread[T]) {
	const mostPasses = 3
	const block = 512 // in a longer one, an outlier would swallow too many small squares
	count := float64(len(x))
	for pass := 1; ; pass++ {
		var sum, squares float64
		for start, end := range pieces(len(x), block) {
			blockSum, blockSquares := k.deviations(x[start:end], s.centre)
			sum += float64(blockSum)
			squares += float64(blockSquares)
		}
		s.rest = sum / count
		s.variance = max(0, squares/count-s.rest*s.rest)
		if pass == mostPasses || !(s.rest*s.rest > s.variance) {
			return s
		}
		s.centre += T(s.rest)
	}
}

func deviationsGeneric[T mem.Float](x []T, centre T) (sum, squares T) {
	var sums, squareSums partialSums
	for i, v := range x {
		deviation := float64(v - centre)
		sums.add(i, deviation)
		squareSums.add(i, deviation*deviation)
	}
	return T(sums.total()), T(squareSums.total())
}

func normaliseGeneric[T mem.Float](dst, x, gain, bias []T, centre, rest, factor T) {
	for i := range dst {
		dst[i] = (x[i]-centre-rest)*factor*gain[i] + bias[i]
	}
}
