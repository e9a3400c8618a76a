package gonumlapack

import "gonum.org/v1/gonum/blas"

// Dpotrf replaces a triangle of A by its Cholesky factor, and reports whether A is positive definite.
func (impl Implementation) Dpotrf(ul blas.Uplo, n int, a []float64, lda int) (ok bool) {
	if n >= smallest.cholesky {
		var c call
		s := c.Symmetric(ul, n, a, lda)
		if !c.Declined {
			return s.Cholesky(engine())
		}
	}
	return impl.Implementation.Dpotrf(ul, n, a, lda)
}

// Dpotrs solves A·X = B, given the Cholesky factor of A.
func (impl Implementation) Dpotrs(ul blas.Uplo, n, nrhs int, a []float64, lda int, b []float64, ldb int) {
	if smallest.takesSolve(n, nrhs) {
		var c call
		s, x := c.Symmetric(ul, n, a, lda), c.Matrix(n, nrhs, b, ldb)
		c.Apart(&x, &s.Matrix)
		if !c.Declined {
			s.CholeskyChain().Solve(engine(), x)
			return
		}
	}
	impl.Implementation.Dpotrs(ul, n, nrhs, a, lda, b, ldb)
}

// Dpotri replaces the Cholesky factor of A by that triangle of A's inverse, and reports whether there is one.
func (impl Implementation) Dpotri(ul blas.Uplo, n int, a []float64, lda int) (ok bool) {
	if n >= smallest.inverse {
		var c call
		s := c.Symmetric(ul, n, a, lda)
		if !c.Declined && !s.Factor().IsSingular() {
			s.InvertFactored(engine())
			return true
		}
	}
	return impl.Implementation.Dpotri(ul, n, a, lda)
}
