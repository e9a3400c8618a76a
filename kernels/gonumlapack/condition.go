package gonumlapack

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/quern/quern/kernels/internal/linalg"
)

// norm declines those that are not a largest sum.
func (c *call) norm(norm lapack.MatrixNorm) linalg.Norm {
	c.Require(norm == lapack.MaxColumnSum || norm == lapack.MaxRowSum)
	return norm == lapack.MaxRowSum
}

// Dlange returns a norm of A.
func (impl Implementation) Dlange(norm lapack.MatrixNorm, m, n int, a []float64, lda int, work []float64) float64 {
	if n >= smallest.norm {
		var c call
		kind, general := c.norm(norm), c.Matrix(m, n, a, lda)
		if !c.Declined && (kind == linalg.RowSums || len(work) >= n) {
			return linalg.NormOf(kind, general)
		}
	}
	return impl.Implementation.Dlange(norm, m, n, a, lda, work)
}

// Dlansy returns a norm of a symmetric A.
func (impl Implementation) Dlansy(norm lapack.MatrixNorm, ul blas.Uplo, n int, a []float64, lda int,
	work []float64) float64 {
	if n >= smallest.triangleNorm && len(work) >= n {
		var c call
		c.norm(norm)
		s := c.Symmetric(ul, n, a, lda)
		if !c.Declined {
			return s.Norm()
		}
	}
	return impl.Implementation.Dlansy(norm, ul, n, a, lda, work)
}

// Dlantr returns a norm of a triangular or trapezoidal A.
func (impl Implementation) Dlantr(norm lapack.MatrixNorm, ul blas.Uplo, diag blas.Diag, m, n int,
	a []float64, lda int, work []float64) float64 {
	if n >= smallest.triangleNorm && m == n {
		var c call
		kind, t := c.norm(norm), c.triangle(ul, blas.NoTrans, diag, n, a, lda)
		if !c.Declined && (kind == linalg.RowSums || len(work) >= n) {
			return t.Norm(kind)
		}
	}
	return impl.Implementation.Dlantr(norm, ul, diag, m, n, a, lda, work)
}

// reciprocalCondition reports false where a number is zero or not finite. gonum's solves, which scale as they go,
// then decide.
func (c *call) reciprocalCondition(chain linalg.Chain[float64], kind linalg.Norm, norm float64) (float64, bool) {
	if c.Declined || !(norm > 0) || !linalg.IsFinite(norm) {
		return 0, false
	}
	rcond := 1 / chain.InverseNorm(engine(), kind) / norm
	return rcond, rcond > 0 && linalg.IsFinite(rcond)
}

// Dgecon estimates the reciprocal of A's condition number, given its LU factors and its norm.
func (impl Implementation) Dgecon(norm lapack.MatrixNorm, n int, a []float64, lda int, anorm float64,
	work []float64, iwork []int) float64 {
	if n >= smallest.condition && len(work) >= 4*n && len(iwork) >= n {
		var c call
		kind, f := c.norm(norm), linalg.LU[float64]{Matrix: c.Matrix(n, n, a, lda)}
		if rcond, ok := c.reciprocalCondition(f.Chain(), kind, anorm); ok {
			return rcond
		}
	}
	return impl.Implementation.Dgecon(norm, n, a, lda, anorm, work, iwork)
}

// Dpocon estimates the reciprocal of A's condition number, given its Cholesky factor and its norm.
func (impl Implementation) Dpocon(ul blas.Uplo, n int, a []float64, lda int, anorm float64,
	work []float64, iwork []int) float64 {
	if n >= smallest.condition && len(work) >= 3*n && len(iwork) >= n {
		var c call
		s := c.Symmetric(ul, n, a, lda)
		if rcond, ok := c.reciprocalCondition(s.CholeskyChain(), linalg.ColumnSums, anorm); ok {
			return rcond
		}
	}
	return impl.Implementation.Dpocon(ul, n, a, lda, anorm, work, iwork)
}

// Dtrcon estimates the reciprocal of a triangular A's condition number.
func (impl Implementation) Dtrcon(norm lapack.MatrixNorm, ul blas.Uplo, diag blas.Diag, n int, a []float64, lda int,
	work []float64, iwork []int) float64 {
	if n >= smallest.condition && len(work) >= 3*n && len(iwork) >= n {
		var c call
		kind, t := c.norm(norm), c.triangle(ul, blas.NoTrans, diag, n, a, lda)
		if !c.Declined {
			anorm := impl.Dlantr(norm, ul, diag, n, n, a, lda, work)
			if rcond, ok := c.reciprocalCondition(linalg.Chain[float64]{t}, kind, anorm); ok {
				return rcond
			}
		}
	}
	return impl.Implementation.Dtrcon(norm, ul, diag, n, a, lda, work, iwork)
}
