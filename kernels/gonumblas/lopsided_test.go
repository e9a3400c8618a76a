package gonumblas

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"

	"github.com/quern/quern/internal/pool"
)

func TestLongOperandsGiveGonumsValuesOnAnyThreads(t *testing.T) {
	const long, no, yes = 50001, blas.NoTrans, blas.Trans
	a, x, old := randomValues(1, 5*long), randomValues(2, 5*long), randomValues(3, 5*long)
	for name, call := range map[string]func(l blas.Float64, c []float64){
		"thin gemv":   func(l blas.Float64, c []float64) { l.Dgemv(no, long, 3, 0.3, a, 5, x, 2, 0.7, c, 2) },
		"one row":     func(l blas.Float64, c []float64) { l.Dgemv(no, 1, long, 0.3, a, long, x, 1, 0.7, c, 1) },
		"thin ger":    func(l blas.Float64, c []float64) { l.Dger(long, 3, 0.3, a, 2, x, 1, c, 4) },
		"flat ger":    func(l blas.Float64, c []float64) { l.Dger(4, long, 0.3, a, 2, x, 1, c, long+1) },
		"few dots":    func(l blas.Float64, c []float64) { l.Dgemm(no, yes, 3, 4, 900, 0.3, a, 999, x, 901, 2, c, 5) },
		"gather":      func(l blas.Float64, c []float64) { l.Dcopy(long/4, a, 19, c, 1) },
		"back to top": func(l blas.Float64, c []float64) { l.Dcopy(long/4, a, -1, c, 17) },
		"shifted":     func(l blas.Float64, c []float64) { l.Dcopy(long/4, c, 9, c[9:], 9) },
		"rot":         func(l blas.Float64, c []float64) { l.Drot(long, c, 1, c[long:], 1, 0.6, 0.8) },
		"asum":        func(l blas.Float64, c []float64) { c[0] = l.Dasum(long, a, 1) },
		"iamax":       func(l blas.Float64, c []float64) { c[0] = float64(l.Idamax(long, a, 1)) },
		"flat trsm": func(l blas.Float64, c []float64) {
			l.Dtrsm(blas.Left, blas.Lower, no, blas.NonUnit, 3, long, 0.3, a, 3, c, long)
		},
	} {
		run := func(l blas.Float64, threads int) []float64 {
			defer pool.Pretend(threads)()
			c := slices.Clone(old)
			call(l, c)
			return c
		}
		got := run(Implementation{}, 1)
		if !floats.EqualApprox(got, run(gonum.Implementation{}, 1), 1e-12) {
			t.Errorf("%s differs from gonum's", name)
		}
		if !slices.Equal(got, run(Implementation{}, 5)) {
			t.Errorf("%s differs on five threads", name)
		}
	}
}

func TestZerosAreSkippedOnlyBesideFiniteNumbers(t *testing.T) {
	const n = 70
	oneHot := make([]float64, n*n)
	for i := range n {
		oneHot[i*n+(i+1)%n] = 2
	}
	for _, bad := range []float64{1, math.Inf(1), math.NaN()} {
		for tA, shift := range map[blas.Transpose]int{blas.NoTrans: 1, blas.Trans: n - 1} {
			b, c := randomValues(1, n*n), make([]float64, n*n)
			b[n*n-1] = bad
			Implementation{}.Dgemm(tA, blas.NoTrans, n, n, n, 1, oneHot, n, b, n, 0, c, n)
			for at, got := range c {
				from := (at + shift*n) % (n * n)
				want := 2 * b[from]
				if at%n == n-1 && from != n*n-1 {
					want += 0 * bad
				}
				if got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
					t.Fatalf("%c, beside %g: element %d is %g, want %g", tA, bad, at, got, want)
				}
			}
		}
	}
}
