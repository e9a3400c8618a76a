package gonumblas

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/quern/quern/internal/pool"
)

func randomValues(seed uint64, n int) []float64 {
	rng := rand.New(rand.NewPCG(seed, 0))
	x := make([]float64, n)
	for i := range x {
		x[i] = 2*rng.Float64() - 1
	}
	return x
}

func TestSameBitsOnAnyThreads(t *testing.T) {
	const n = 300
	const no, yes, up, unit = blas.NoTrans, blas.Trans, blas.Upper, blas.Unit
	impl := Implementation{}
	a, b, old := randomValues(1, n*n), randomValues(2, n*n), randomValues(3, n*n)
	for name, call := range map[string]func(c []float64){
		"dot":        func(c []float64) { c[0] = impl.Ddot(n*n, a, 1, b, 1) },
		"nrm2":       func(c []float64) { c[0] = impl.Dnrm2(n*n, a, 1) },
		"axpy":       func(c []float64) { impl.Daxpy(n*n, 0.3, a, 1, c, 1) },
		"gemv":       func(c []float64) { impl.Dgemv(yes, n, n, 0.3, a, n, b, 2, 0.7, c, 1) },
		"ger":        func(c []float64) { impl.Dger(n, n, 0.3, a, 1, b, 1, c, n) },
		"symv":       func(c []float64) { impl.Dsymv(up, n, 0.3, a, n, b, 1, 0.7, c, 1) },
		"trsv":       func(c []float64) { impl.Dtrsv(up, no, unit, n, a, n, c, 1) },
		"gemm":       func(c []float64) { impl.Dgemm(no, yes, n, 130, 70, 0.3, a, n, b, n, 0.7, c, n) },
		"a·aᵀ":       func(c []float64) { impl.Dgemm(no, yes, n, n, 70, 0.3, a, n, a, n, 0, c, n) },
		"symm":       func(c []float64) { impl.Dsymm(blas.Left, up, n, 40, 0.3, a, n, b, n, 0.7, c, n) },
		"syr2k":      func(c []float64) { impl.Dsyr2k(up, no, n, 40, 0.3, a, n, b, n, 0.7, c, n) },
		"trmm":       func(c []float64) { impl.Dtrmm(blas.Right, up, no, unit, n, 100, 0.3, a, n, c, n) },
		"trsm":       func(c []float64) { impl.Dtrsm(blas.Left, up, yes, unit, 100, n, 0.3, a, n, c, n) },
		"a long sum": func(c []float64) { impl.Dsyrk(up, yes, 10, n*n/10, 0.3, a, 10, 0.7, c, n) },
	} {
		var want []float64
		for _, threads := range []int{1, 2, 7, 16} {
			restore := pool.Pretend(threads)
			got := slices.Clone(old)
			call(got)
			restore()
			if want == nil {
				want = got
			} else if !slices.Equal(got, want) {
				t.Errorf("%s on %d threads differs from one", name, threads)
			}
		}
	}
}

func TestMulByOwnTransposeIsSymmetric(t *testing.T) {
	defer blas64.Use(blas64.Implementation())
	for _, size := range [][2]int{{3, 3}, {33, 50}, {65, 129}, {101, 70}, {257, 97}} {
		stored := mat.NewDense(size[0], size[1], randomValues(1, size[0]*size[1]))
		for _, a := range []mat.Matrix{stored, stored.T()} {
			var got, want mat.Dense
			blas64.Use(gonum.Implementation{})
			want.Mul(a, a.T())
			blas64.Use(Implementation{})
			got.Mul(a, a.T())
			if !mat.Equal(&got, got.T()) || !mat.EqualApprox(&got, &want, 1e-12) {
				t.Errorf("%v as %T: the product is not symmetric, or not gonum's", size, a)
			}
		}
	}
}
