package gonumblas

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/gonumlapack"
	"github.com/quern/quern/kernels/internal/kerneltest"
)

// below calls f under so many further frames, which are a few words each.
//
//go:noinline
func below(frames int, f func()) {
	if frames == 0 {
		f()
		return
	}
	below(frames-1, f)
}

// The kernels get pointers into their caller's stack, which moves when it grows. A new goroutine has a small stack,
// so as the depth rises, each function on the way to a kernel takes its turn to be the one that makes it grow.
// The race detector's builds inline less, and so have the most such functions.
func TestResultsDoNotDependOnTheStacksDepth(t *testing.T) {
	const n, no, up = 33, blas.NoTrans, blas.Upper
	var impl Implementation
	var factoriser gonumlapack.Implementation
	definite := kerneltest.Randomize(kerneltest.NewRand(), make([]float64, n*n))
	for i := range n {
		definite[i*n+i] += n
	}
	work := make([]float64, 5*n)
	calls := map[string]func(a, b []float64){
		"Dtrsv":             func(a, b []float64) { impl.Dtrsv(up, no, blas.NonUnit, n, a, n, b, 1) },
		"Dtrsv, transposed": func(a, b []float64) { impl.Dtrsv(up, blas.Trans, blas.NonUnit, n, a, n, b, 1) },
		"Dsymv":             func(a, b []float64) { impl.Dsymv(up, n, 1, a, n, b, 1, 0, b[n:], 1) },
		"Dgemm":             func(a, b []float64) { impl.Dgemm(no, blas.Trans, n, n, n, 1, a, n, a, n, 0, b, n) },
		"Dgemm, tiny":       func(a, b []float64) { impl.Dgemm(no, blas.Trans, 4, 4, 4, 1, a, n, a, n, 0, b, n) },
		"Dpotrs":            func(a, b []float64) { factoriser.Dpotrs(up, n, 1, a, n, b, 1) },
		"Dgetrf":            func(a, _ []float64) { factoriser.Dgetrf(n, n, a, n, make([]int, n)) },
		"Dsyev": func(a, b []float64) {
			factoriser.Dsyev(lapack.EVCompute, up, 20, a, n, b, work, len(work))
		},
		"Dgesvd": func(a, b []float64) {
			factoriser.Dgesvd(lapack.SVDNone, lapack.SVDNone, 22, 22, a, n, b, nil, 1, nil, 1, work, len(work))
		},
		"Forward": func(a, b []float64) {
			x, w, y := kernels.View(n, n, a), kernels.View(n, 3, a), kernels.View(n, 3, b)
			kernels.Engine[float64]{}.Forward(y, 1, x, w, a[:3], kernels.Logistic)
		},
	}
	for name, call := range calls {
		at := func(frames int) []float64 {
			a, b := slices.Clone(definite), slices.Clone(definite)
			done := make(chan struct{})
			go func() {
				defer close(done)
				below(frames, func() { call(a, b) })
			}()
			<-done
			return append(a, b...)
		}
		want := at(0)
		for frames := range 600 {
			if !slices.Equal(at(frames), want) {
				t.Errorf("%s gives another result under %d frames", name, frames)
				break
			}
		}
	}
}
