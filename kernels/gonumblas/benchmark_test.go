package gonumblas

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// BenchmarkCrossover shows the size at which each routine overtakes gonum's, which sets the thresholds.
func BenchmarkCrossover(b *testing.B) {
	const no, yes, up, unit = blas.NoTrans, blas.Trans, blas.Upper, blas.Unit
	usual := smallest
	defer func() { smallest = usual }()
	smallest = thresholds{}
	random := func(size int) []float64 {
		x := make([]float64, size)
		for i := range x {
			x[i] = rand.Float64() * 1e-9
		}
		return x
	}
	libraries := map[string]blas.Float64{"gonum": gonum.Implementation{}, "quern": Implementation{}}
	for _, n := range []int{8, 12, 16, 32, 48, 64, 96, 128, 160, 200, 256, 500} {
		a, x, c := random(n*n), random(n*n), random(n*n)
		for name, call := range map[string]func(blas.Float64){
			"dot":   func(l blas.Float64) { l.Ddot(n, a, 1, x, 1) },
			"nrm2":  func(l blas.Float64) { l.Dnrm2(n, a, n) },
			"axpy":  func(l blas.Float64) { l.Daxpy(n, 2, a, 1, c, 1) },
			"scal":  func(l blas.Float64) { l.Dscal(n, -1, c, 1) },
			"swap":  func(l blas.Float64) { l.Dswap(n, x, 1, c, 1) },
			"rot":   func(l blas.Float64) { l.Drot(n, x, 1, c, 1, 0.6, 0.8) },
			"asum":  func(l blas.Float64) { l.Dasum(n, a, 1) },
			"iamax": func(l blas.Float64) { l.Idamax(n, a, 1) },
			"gemvN": func(l blas.Float64) { l.Dgemv(no, n, n, 1, a, n, x, n, 0, c, 1) },
			"gemvT": func(l blas.Float64) { l.Dgemv(yes, n, n, 1, a, n, x, 1, 0, c, 1) },
			"ger":   func(l blas.Float64) { l.Dger(n, n, 1, a, n, x, 1, c, n) },
			"symv":  func(l blas.Float64) { l.Dsymv(up, n, 1, a, n, x, 1, 0, c, 1) },
			"syr2":  func(l blas.Float64) { l.Dsyr2(up, n, 1, a, 1, x, 1, c, n) },
			"trmv":  func(l blas.Float64) { l.Dtrmv(up, no, unit, n, a, n, c, 1) },
			"trsv":  func(l blas.Float64) { l.Dtrsv(up, no, unit, n, a, n, c, 1) },
			"gemm":  func(l blas.Float64) { l.Dgemm(no, no, n, n, n, 1, a, n, x, n, 0, c, n) },
			"symm":  func(l blas.Float64) { l.Dsymm(blas.Left, up, n, n, 1, a, n, x, n, 0, c, n) },
			"syrk":  func(l blas.Float64) { l.Dsyrk(up, no, n, n, 1, a, n, 0, c, n) },
			"trmm":  func(l blas.Float64) { l.Dtrmm(blas.Right, up, no, unit, n, n, 1, a, n, c, n) },
			"trsm":  func(l blas.Float64) { l.Dtrsm(blas.Left, up, no, unit, n, n, 1, a, n, c, n) },
		} {
			for library, l := range libraries {
				b.Run(fmt.Sprintf("%s/n=%d/%s", name, n, library), func(b *testing.B) {
					for b.Loop() {
						call(l)
					}
				})
			}
		}
	}
}
