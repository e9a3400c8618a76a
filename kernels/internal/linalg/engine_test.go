package linalg

import (
	"slices"
	"testing"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/kerneltest"
)

// The values are tested through gonumblas and gonumlapack.

// A Backend that only clears C leaves its mark wherever it is used, and so shows each call that takes another Engine.
func TestProductsGoToTheGivenEngine(t *testing.T) {
	const n = 150
	rng := kerneltest.NewRand()
	random := func(rows, cols int) matrix[float64] {
		return kernels.View(rows, cols, kerneltest.Randomize(rng, make([]float64, rows*cols)))
	}
	e := engine[float64]{Threads: 1}
	e.Backend = func(_, _ bool, m, n, _ int, _ float64, _ []float64, _ int, _ []float64, _ int,
		_ float64, c []float64, ldc int) {
		for i := range m {
			clear(c[i*ldc:][:n])
		}
	}
	a, b := random(n, n), random(n, n)
	for name, call := range map[string]func(c matrix[float64]){
		"Times":             func(c matrix[float64]) { Symmetric[float64]{a, true}.Times(e, Left, 1, b, 0, c) },
		"TimesOwnTranspose": func(c matrix[float64]) { TimesOwnTranspose(e, 1, a, c) },
		"Update": func(c matrix[float64]) {
			Symmetric[float64]{c, true}.Update(e, 1, a, b, 0)
			Symmetric[float64]{c, false}.Update(e, 1, a, b, 0)
		},
	} {
		c := random(n, n)
		call(c)
		if slices.ContainsFunc(c.Data, func(v float64) bool { return v != 0 }) {
			t.Errorf("%s multiplied on another Engine", name)
		}
	}
	for _, c := range []matrix[float64]{random(n, n), random(n, n).T()} {
		unitLowerOf(a).Apply(e, c)
		// Only the first few rows or columns are never the result of a product.
		if c.At(n/2, n/2) != 0 {
			t.Errorf("a triangle multiplied on another Engine; transposed: %v", c.IsTransposed())
		}
	}
}
