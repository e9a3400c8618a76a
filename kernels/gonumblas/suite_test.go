package gonumblas

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/blas/testblas"
)

// atEverySize runs a test as users get the package, and again with no operand too small for our own code.
func atEverySize(t *testing.T, test func(*testing.T)) {
	t.Run("usual", test)
	usual := smallest
	defer func() { smallest = usual }()
	smallest = thresholds{}
	t.Run("eager", test)
}

func TestGonumSuite(t *testing.T) {
	atEverySize(t, func(t *testing.T) {
		impl := Implementation{}
		testblas.DdotTest(t, impl)
		testblas.Dnrm2Test(t, impl)
		testblas.DaxpyTest(t, impl)
		testblas.DscalTest(t, impl)
		testblas.DswapTest(t, impl)
		testblas.DgemvTest(t, impl)
		testblas.DgerTest(t, impl)
		testblas.DsymvTest(t, impl)
		testblas.Dsyr2Test(t, impl)
		testblas.DtrmvTest(t, impl)
		testblas.DtrsvTest(t, impl)
		testblas.DtxmvTest(t, impl)
		testblas.TestDgemm(t, impl)
		testblas.DsymmTest(t, impl)
		testblas.DsyrkTest(t, impl)
		testblas.Dsyr2kTest(t, impl)
		testblas.DtrmmTest(t, impl)
		testblas.DtrsmTest(t, impl)
		testblas.DcopyTest(t, impl)
		testblas.DrotTest(t, impl)
		testblas.DasumTest(t, impl)
		testblas.IdamaxTest(t, impl)
		testblas.ZgemmTest(t, impl)
		testblas.ZsymmTest(t, impl)
		testblas.ZhemmTest(t, impl)
		testblas.ZsyrkTest(t, impl)
		testblas.ZherkTest(t, impl)
		testblas.Zsyr2kTest(t, impl)
		testblas.Zher2kTest(t, impl)
		testblas.ZtrmmTest(t, impl)
		testblas.ZtrsmTest(t, impl)
	})
}

func TestBadArgumentsPanicAsInGonum(t *testing.T) {
	const n = 100
	const no, up = blas.NoTrans, blas.Upper
	x, short := make([]float32, n*n), make([]float32, n-1)
	for i, call := range []func(blas.Float32){
		func(b blas.Float32) { b.Sdot(n, x, 1, short, 1) },
		func(b blas.Float32) { b.Snrm2(n, x, 0) },
		func(b blas.Float32) { b.Saxpy(n, 1, short, 1, x, 1) },
		func(b blas.Float32) { b.Sscal(n, 2, short, 1) },
		func(b blas.Float32) { b.Sswap(n, x, 1, short, 1) },
		func(b blas.Float32) { b.Sgemv('?', n, n, 1, x, n, x, 1, 0, x, 1) },
		func(b blas.Float32) { b.Sger(-n, -n, 1, x, 1, x, 1, x, n) },
		func(b blas.Float32) { b.Ssymv(blas.All, n, 1, x, n, x, 1, 0, x, 1) },
		func(b blas.Float32) { b.Ssyr2(up, n, 1, x, 1, x, 0, x, n) },
		func(b blas.Float32) { b.Strmv(up, no, '?', n, x, n, x, 1) },
		func(b blas.Float32) { b.Strsv(up, no, blas.Unit, n, x, n, short, 1) },
		func(b blas.Float32) { b.Sgemm(no, no, n, n, n, 1, x, n, x, n-1, 0, x, n) },
		func(b blas.Float32) { b.Sgemm(no, no, 2, 2, -1, 1, x, n, x, n, 0, x, n) },
		func(b blas.Float32) { b.Sgemm(no, no, 2, 2, 2, 1, x, n, x, n, 0, short, n) },
		func(b blas.Float32) { b.Sgemm(no, no, 2, 2, 3, 1, x, 2, x, n, 0, short, 2) },
		func(b blas.Float32) { b.Sgemm(no, blas.Trans, 2, 2, 3, 1, x, n, x, 2, 0, short, 2) },
		func(b blas.Float32) { b.Sgemm('?', no, 2, 2, 2, 1, x, n, x, n, 0, short, 2) },
		func(b blas.Float32) { b.Ssymm('?', up, n, n, 1, x, n, x, n, 0, x, n) },
		func(b blas.Float32) { b.Ssyrk(up, no, n, n, 1, x, n, 0, x, n+1) },
		func(b blas.Float32) { b.Ssyr2k(up, no, n, n, 1, x, n, short, n, 0, x, n) },
		func(b blas.Float32) { b.Strmm(blas.Left, up, no, blas.Unit, n, n, 1, x, 1, x, n) },
		func(b blas.Float32) { b.Strsm(blas.Right, up, '?', blas.Unit, n, n, 1, x, n, x, n) },
	} {
		message := func(b blas.Float32) (text string) {
			defer func() { text = fmt.Sprint(recover()) }()
			call(b)
			return ""
		}
		if got, want := message(Implementation{}), message(gonum.Implementation{}); got != want || want == "<nil>" {
			t.Errorf("call %d panics with %q, but in gonum with %q", i, got, want)
		}
	}
}
