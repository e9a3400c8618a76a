package vec

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
	"github.com/quern/quern/kernels/internal/mem"
)

// standardised returns (x − mean)/√(variance + epsilon), worked out with 200 bits and no limit on the exponent.
func standardised[T mem.Float](x []T, epsilon float64) []float64 {
	number := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(200) }
	count, mean, variance := number(float64(len(x))), number(0), number(0)
	for _, v := range x {
		mean.Add(mean, number(float64(v)))
	}
	mean.Quo(mean, count)
	deviations := make([]*big.Float, len(x))
	for i, v := range x {
		deviations[i] = number(0).Sub(number(float64(v)), mean)
		variance.Add(variance, number(0).Mul(deviations[i], deviations[i]))
	}
	variance.Quo(variance, count)
	divisor := number(0).Sqrt(variance.Add(variance, number(epsilon)))
	z := make([]float64, len(x))
	for i, deviation := range deviations {
		if deviation.Sign() != 0 {
			z[i], _ = deviation.Quo(deviation, divisor).Float64()
		}
	}
	return z
}

func checkLayerNorm[T mem.Float](t *testing.T, k *Kernels[T], dst, x, gain, bias []T, epsilon float64) {
	t.Helper()
	first, want := x[0], standardised(x, epsilon)
	k.LayerNorm(dst, x, gain, bias, epsilon)
	for i, z := range want {
		tolerance := (32*(1+math.Abs(z))*math.Abs(float64(gain[i])) + 1) * kerneltest.Epsilon[T]()
		if y := z*float64(gain[i]) + float64(bias[i]); !kerneltest.Near(float64(dst[i]), y, tolerance) {
			t.Fatalf("element %d of %d, in a row that starts with %g, is %g; want %g", i, len(x), first, dst[i], y)
		}
	}
}

func TestLayerNormOfEachLength(t *testing.T) { eachTable(t, testNormLengths, testNormLengths) }

func testNormLengths[T mem.Float](t *testing.T, k *Kernels[T]) {
	kerneltest.EachLength(t, 4, func(x [][]T) {
		if len(x[0]) > 70 && testing.Short() {
			return
		}
		for i := range x[1] {
			x[1][i] += T(len(x[1]) % 3)
		}
		checkLayerNorm(t, k, x[0], x[1], x[2], x[3], 1e-5)
	})
}

func TestLayerNormOfHardRows(t *testing.T) { eachTable(t, testHardNorms, testHardNorms) }

func testHardNorms[T mem.Float](t *testing.T, k *Kernels[T]) {
	rng := kerneltest.NewRand()
	least := kerneltest.SmallestNormal[T]()
	largest := 1 / least * 3.9
	lengths := []int{37}
	if !testing.Short() {
		lengths = append(lengths, 2000, LongestSweep+37)
	}
	for _, n := range lengths {
		gain, bias := slices.Repeat([]T{1}, n), make([]T, n)
		for _, c := range []struct{ mean, spread, outlier, epsilon float64 }{
			{1e6, 1, 0, 1e-5}, {-1, 2 * kerneltest.Epsilon[T](), 0, 0}, {0, 1, 1e6, 1e-5}, {0.5, 1, 0, 0},
			{0, largest, 0, 1e-5}, {largest / 2, largest / 1e4, 0, 1e-5}, {0, least / 8, 0, 0}, {0, least, 0, 1e-5},
			{0, 0, 0, 0}, {0.1, 0, 0, 1e-12}, {largest, 0, 0, 1e-5},
		} {
			x := make([]T, n)
			for i := range x {
				x[i] = T(c.mean + c.spread*(2*rng.Float64()-1))
			}
			x[0] += T(c.outlier)
			checkLayerNorm(t, k, x, x, gain, bias, c.epsilon)
		}
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			x := make([]T, n)
			x[rng.IntN(n)] = T(bad)
			k.LayerNorm(x, x, gain, bias, 1e-5)
			if slices.ContainsFunc(x, func(y T) bool { return !math.IsNaN(float64(y)) }) {
				t.Errorf("a row of %d with %g is not all NaN", n, bad)
			}
		}
	}
}
