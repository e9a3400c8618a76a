package gonumlapack

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/quern/quern/kernels/internal/gonumargs"
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/linalg/schur"
	"github.com/quern/quern/kernels/internal/linalg/spectral"
)

// isOurs reports whether a call that is no query is large, or has a NaN or Inf, on which gonum may never end.
func isOurs(large bool, m, n int, a []float64, lda, lwork int) bool {
	if lwork == query || !gonumargs.Fits(m, n, lda, len(a)) {
		return false
	}
	return large || !linalg.AllFinite(m, n, a, lda)
}

// hasTiny reports whether a triangle has an element so small that gonum, which finds values without vectors from
// squares, could meet underflow. That costs even the largest values half their digits.
func hasTiny(ul blas.Uplo, n int, a []float64, lda int) bool {
	const tiny = 0x1p-200
	if !gonumargs.Fits(n, n, lda, len(a)) {
		return false
	}
	for i := range n {
		row := a[i*lda:][i:n]
		if ul == blas.Lower {
			row = a[i*lda:][:i+1]
		}
		for _, x := range row {
			if x*x < tiny*tiny && x != 0 {
				return true
			}
		}
	}
	return false
}

// Dsyev finds the eigenvalues of a symmetric A in rising order, and may replace A by the vectors.
// It reports false if A is not finite.
func (impl Implementation) Dsyev(jobz lapack.EVJob, ul blas.Uplo, n int, a []float64, lda int,
	w, work []float64, lwork int) (ok bool) {
	if isOurs(n >= smallest.symmetric || jobz == lapack.EVNone && hasTiny(ul, n, a, lda), n, n, a, lda, lwork) {
		var c call
		s := c.Symmetric(ul, n, a, lda)
		c.work(work, lwork, 3*n-1)
		if !c.Declined && len(w) >= n {
			impl.Implementation.Dsyev(jobz, ul, n, a, lda, w, work, query)
			return spectral.Symmetric(engine(), s, w[:n], jobz == lapack.EVCompute)
		}
	}
	return impl.Implementation.Dsyev(jobz, ul, n, a, lda, w, work, lwork)
}

// singularVectors returns op(data) with the columns that a job asks for, of this length.
func (c *call) singularVectors(job lapack.SVDJob, t blas.Transpose, length, values int,
	data []float64, stride int) matrix {
	switch job {
	case lapack.SVDAll:
		return c.Operand(t, length, length, data, stride)
	case lapack.SVDStore:
		return c.Operand(t, length, values, data, stride)
	default:
		return matrix{}
	}
}

// Dgesvd finds the singular values of A in falling order, and the vectors that the jobs ask for.
// It spoils A, and reports false if that is not finite.
func (impl Implementation) Dgesvd(jobU, jobVT lapack.SVDJob, m, n int, a []float64, lda int,
	s, u []float64, ldu int, vt []float64, ldvt int, work []float64, lwork int) (ok bool) {
	stridedColumn := n == 1 && max(lda, ldu, ldvt) > 1 // on which gonum can slice beyond the end of a matrix
	least := smallest.svd
	if jobU == lapack.SVDNone && jobVT == lapack.SVDNone {
		least = smallest.singularValues
	}
	if isOurs(m*n >= least || stridedColumn, m, n, a, lda, lwork) {
		var c call
		count := min(m, n)
		left := c.singularVectors(jobU, blas.NoTrans, m, count, u, ldu)
		right := c.singularVectors(jobVT, blas.Trans, n, count, vt, ldvt)
		c.work(work, lwork, max(3*count+max(m, n), 5*count))
		if !c.Declined && len(s) >= count {
			impl.Implementation.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, query)
			return spectral.SVD(engine(), c.Matrix(m, n, a, lda), s[:count], left, right)
		}
	}
	return impl.Implementation.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork)
}

// Dgeev finds the eigenvalues of A, and the vectors that the jobs ask for. It spoils A,
// and returns the index of the first value that it has found: n, if A is not finite.
func (impl Implementation) Dgeev(jobvl lapack.LeftEVJob, jobvr lapack.RightEVJob, n int, a []float64, lda int,
	wr, wi, vl []float64, ldvl int, vr []float64, ldvr int, work []float64, lwork int) (first int) {
	if isOurs(n >= smallest.general, n, n, a, lda, lwork) {
		var c call
		var left, right matrix
		leastWork := 3 * n
		if jobvl == lapack.LeftEVCompute {
			left, leastWork = c.Matrix(n, n, vl, ldvl), 4*n
		}
		if jobvr == lapack.RightEVCompute {
			right, leastWork = c.Matrix(n, n, vr, ldvr), 4*n
		}
		c.work(work, lwork, leastWork)
		if !c.Declined && len(wr) == n && len(wi) == n {
			impl.Implementation.Dgeev(jobvl, jobvr, n, a, lda, wr, wi, vl, ldvl, vr, ldvr, work, query)
			return schur.Eigen(engine(), c.Matrix(n, n, a, lda), wr, wi, left, right)
		}
	}
	return impl.Implementation.Dgeev(jobvl, jobvr, n, a, lda, wr, wi, vl, ldvl, vr, ldvr, work, lwork)
}
