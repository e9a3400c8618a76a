package linalg

import (
	"testing"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/kerneltest"
)

// gonum's LAPACK has no float32, so the adapters' tests never reach these.
func TestFactorisationsInSinglePrecision(t *testing.T) {
	const n = 90
	var e engine[float32]
	for name, solve := range map[string]func(a, b matrix[float32]) bool{
		"Cholesky": func(a, b matrix[float32]) bool {
			s := Symmetric[float32]{Matrix: a}
			ok := s.Cholesky(e)
			s.CholeskyChain().Solve(e, b)
			return ok
		},
		"LU": func(a, b matrix[float32]) bool {
			f := LU[float32]{a, make([]int, n)}
			ok := f.Factorize(e)
			f.Solve(e, false, b)
			return ok
		},
		"QR": func(a, b matrix[float32]) bool { return LeastSquares(e, a, false, b) },
	} {
		for _, size := range []float32{1, 1e30, 1e-30} {
			// The matrix is I + 1/(1 + |i − j|), and the solution is all ones.
			a, b := kernels.NewMatrix[float32](n, n), kernels.NewMatrix[float32](n, 1)
			for i := range n {
				for j := range n {
					a.Row(i)[j] = size / float32(1+max(i-j, j-i))
					b.Row(i)[0] += a.At(i, j)
				}
				a.Row(i)[i] += size
				b.Row(i)[0] += size
			}
			ok := solve(a, b)
			for i := range n {
				if !ok || !kerneltest.Near(float64(b.At(i, 0)), 1, n*kerneltest.Epsilon[float32]()) {
					t.Fatalf("%s at the size %g reports %v, and has %g for 1", name, size, ok, b.At(i, 0))
				}
			}
		}
	}
}
