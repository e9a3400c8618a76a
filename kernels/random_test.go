package kernels

import (
	"math"
	"slices"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
)

func oneIf(condition bool) float32 {
	if condition {
		return 1
	}
	return 0
}

// Each statistic is the mean of terms whose deviation is at most 1, so 5/√n is five standard errors.
func TestRandomStatistics(t *testing.T) {
	const rows, cols = 60, 5000
	draw := func(sample func(m Matrix[float32])) []float32 {
		m := View(rows, cols, slices.Repeat([]float32{0.25}, rows*cols))
		sample(m)
		return m.Data
	}
	coins := draw(func(m Matrix[float32]) { Stream(1).Bernoulli(m, m) })
	noise := draw(func(m Matrix[float32]) { Stream(1).AddNormal(m, NewMatrix[float32](rows, cols), 1) })
	other := draw(func(m Matrix[float32]) { Stream(2).AddNormal(m, NewMatrix[float32](rows, cols), 1) })
	kept := draw(func(m Matrix[float32]) { Stream(1).Dropout(m, m, 0.3) })
	aboveTwo := math.Erfc(math.Sqrt2) / 2
	lagged := func(lag int) func(int) float32 {
		return func(i int) float32 { return noise[i] * noise[(i+lag)%len(noise)] }
	}
	for name, c := range map[string]struct {
		term func(i int) float32
		want float64
	}{
		"share of ones":          {func(i int) float32 { return coins[i] }, 0.25},
		"mean after dropout":     {func(i int) float32 { return 4 * kept[i] }, 1},
		"share dropped":          {func(i int) float32 { return oneIf(kept[i] == 0) }, 0.3},
		"mean of noise":          {func(i int) float32 { return noise[i] }, 0},
		"half its variance":      {func(i int) float32 { return noise[i] * noise[i] / 2 }, 0.5},
		"share above 2":          {func(i int) float32 { return 5 * oneIf(noise[i] > 2) }, 5 * aboveTwo},
		"neighbours":             {lagged(1), 0},
		"successive calls":       {lagged(2048), 0},
		"successive rows":        {lagged(cols), 0},
		"neighbouring seeds too": {func(i int) float32 { return noise[i] * other[i] }, 0},
	} {
		var sum float64
		for i := range rows * cols {
			sum += float64(c.term(i))
		}
		if mean := sum / (rows * cols); !kerneltest.Near(mean, c.want, 5/math.Sqrt(rows*cols)) {
			t.Errorf("%s: %g, want %g", name, mean, c.want)
		}
	}
}
