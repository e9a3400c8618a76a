package gonumlapack

import (
	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels/internal/linalg"
)

func (c *call) triangle(ul blas.Uplo, trans blas.Transpose, diag blas.Diag,
	n int, a []float64, lda int) linalg.Triangle[float64] {
	t := linalg.Triangle[float64]{Op: linalg.Solve}
	c.Triangle(&t, ul, trans, diag, n, a, lda)
	return t
}

// Dtrtrs solves op(A)·X = B for a triangular A, and reports whether that is regular.
func (impl Implementation) Dtrtrs(ul blas.Uplo, trans blas.Transpose, diag blas.Diag, n, nrhs int,
	a []float64, lda int, b []float64, ldb int) (ok bool) {
	if smallest.takesSolve(n, nrhs) {
		var c call
		t, square, x := c.triangle(ul, trans, diag, n, a, lda), c.Matrix(n, n, a, lda), c.Matrix(n, nrhs, b, ldb)
		c.Apart(&x, &square)
		if !c.Declined && !t.IsSingular() {
			t.Apply(engine(), x)
			return true
		}
	}
	return impl.Implementation.Dtrtrs(ul, trans, diag, n, nrhs, a, lda, b, ldb)
}

// Dtrtri replaces a triangular A by its inverse, and reports whether there is one.
func (impl Implementation) Dtrtri(ul blas.Uplo, diag blas.Diag, n int, a []float64, lda int) (ok bool) {
	if n >= smallest.inverse {
		var c call
		t := c.triangle(ul, blas.NoTrans, diag, n, a, lda)
		if !c.Declined && !t.IsSingular() {
			t.Invert(engine())
			return true
		}
	}
	return impl.Implementation.Dtrtri(ul, diag, n, a, lda)
}
