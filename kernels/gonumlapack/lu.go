package gonumlapack

import (
	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels/internal/linalg"
)

func (c *call) lu(m, n int, a []float64, lda int, ipiv []int) linalg.LU[float64] {
	c.Require(len(ipiv) == min(m, n))
	return linalg.LU[float64]{Matrix: c.Matrix(m, n, a, lda), Pivots: ipiv}
}

// Dgetrf replaces A by its LU factors, with partial pivoting, and reports whether U is regular.
func (impl Implementation) Dgetrf(m, n int, a []float64, lda int, ipiv []int) (ok bool) {
	if min(m, n) >= smallest.lu {
		var c call
		f := c.lu(m, n, a, lda, ipiv)
		if !c.Declined {
			return f.Factorize(engine())
		}
	}
	return impl.Implementation.Dgetrf(m, n, a, lda, ipiv)
}

// Dgetrs solves op(A)·X = B, given the LU factors of A.
func (impl Implementation) Dgetrs(trans blas.Transpose, n, nrhs int, a []float64, lda int, ipiv []int,
	b []float64, ldb int) {
	if smallest.takesSolve(n, nrhs) {
		var c call
		f, x, transposed := c.lu(n, n, a, lda, ipiv), c.Matrix(n, nrhs, b, ldb), c.Transposes(trans)
		c.Apart(&x, &f.Matrix)
		if !c.Declined {
			f.Solve(engine(), transposed, x)
			return
		}
	}
	impl.Implementation.Dgetrs(trans, n, nrhs, a, lda, ipiv, b, ldb)
}

// Dgetri replaces the LU factors of A by its inverse, and reports whether there is one.
func (impl Implementation) Dgetri(n int, a []float64, lda int, ipiv []int, work []float64, lwork int) (ok bool) {
	if n >= smallest.inverse {
		var c call
		f := c.lu(n, n, a, lda, ipiv)
		c.work(work, lwork, n)
		if !c.Declined && !linalg.TriangleOf(f.Matrix).IsSingular() {
			impl.Implementation.Dgetri(n, a, lda, ipiv, work, query)
			f.Invert(engine())
			return true
		}
	}
	return impl.Implementation.Dgetri(n, a, lda, ipiv, work, lwork)
}
