package gonumlapack

import (
	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels/internal/linalg"
)

// The LQ factorisation of a matrix is the QR factorisation of its transposed view, with Qᵀ for Q.

type reflectors = linalg.Reflectors[float64]

// Dgeqrf replaces A by R and the reflectors of Q.
func (impl Implementation) Dgeqrf(m, n int, a []float64, lda int, tau, work []float64, lwork int) {
	if m*n >= smallest.reflectors {
		var c call
		general := c.Matrix(m, n, a, lda)
		c.work(work, lwork, n)
		if !c.Declined && len(tau) == min(m, n) {
			impl.Implementation.Dgeqrf(m, n, a, lda, tau, work, query)
			linalg.QR(engine(), general, tau)
			return
		}
	}
	impl.Implementation.Dgeqrf(m, n, a, lda, tau, work, lwork)
}

// Dgelqf replaces A by L and the reflectors of Q.
func (impl Implementation) Dgelqf(m, n int, a []float64, lda int, tau, work []float64, lwork int) {
	if m*n >= smallest.reflectors {
		var c call
		general := c.Matrix(m, n, a, lda)
		c.work(work, lwork, m)
		if !c.Declined && len(tau) >= min(m, n) {
			impl.Implementation.Dgelqf(m, n, a, lda, tau, work, query)
			linalg.QR(engine(), general.T(), tau[:min(m, n)])
			return
		}
	}
	impl.Implementation.Dgelqf(m, n, a, lda, tau, work, lwork)
}

// Dorgqr replaces the k reflectors that Dgeqrf has left in A by the first n columns of Q.
func (impl Implementation) Dorgqr(m, n, k int, a []float64, lda int, tau, work []float64, lwork int) {
	if m*n >= smallest.reflectors {
		var c call
		q := c.Matrix(m, n, a, lda)
		c.work(work, lwork, n)
		if !c.Declined && len(tau) == k {
			impl.Implementation.Dorgqr(m, n, k, a, lda, tau, work, query)
			reflectors{V: q, Tau: tau}.Form(engine(), q)
			return
		}
	}
	impl.Implementation.Dorgqr(m, n, k, a, lda, tau, work, lwork)
}

// Dorglq replaces the k reflectors that Dgelqf has left in A by the first m rows of Q.
func (impl Implementation) Dorglq(m, n, k int, a []float64, lda int, tau, work []float64, lwork int) {
	if m*n >= smallest.reflectors {
		var c call
		q := c.Matrix(m, n, a, lda)
		c.work(work, lwork, m)
		if !c.Declined && len(tau) >= k {
			impl.Implementation.Dorglq(m, n, k, a, lda, tau, work, query)
			reflectors{V: q.T(), Tau: tau[:k]}.Form(engine(), q.T())
			return
		}
	}
	impl.Implementation.Dorglq(m, n, k, a, lda, tau, work, lwork)
}

// timesQ returns the m×n matrix that Q multiplies, as one that has it on the left, and whether that transposes Q.
func (c *call) timesQ(side blas.Side, trans blas.Transpose, m, n int, data []float64, stride int) (matrix, bool) {
	x := c.Matrix(m, n, data, stride)
	if side == blas.Left {
		return x, trans != blas.NoTrans
	}
	return x.T(), trans == blas.NoTrans
}

// Dormqr multiplies C from one side by op(Q), given the k reflectors that Dgeqrf has left in A. It only reads those.
func (impl Implementation) Dormqr(side blas.Side, trans blas.Transpose, m, n, k int, a []float64, lda int,
	tau, c []float64, ldc int, work []float64, lwork int) {
	if max(m*n, m*k, n*k) >= smallest.reflectors {
		var args call
		x, transposed := args.timesQ(side, trans, m, n, c, ldc)
		v := args.Matrix(x.Rows, k, a, lda)
		args.work(work, lwork, x.Cols)
		args.Apart(&x, &v)
		if !args.Declined && len(tau) == k {
			impl.Implementation.Dormqr(side, trans, m, n, k, a, lda, tau, c, ldc, work, query)
			reflectors{V: v, Tau: tau}.Apply(engine(), transposed, x)
			return
		}
	}
	impl.Implementation.Dormqr(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork)
}

// Dormlq multiplies C from one side by op(Q), given the k reflectors that Dgelqf has left in A. It only reads those.
func (impl Implementation) Dormlq(side blas.Side, trans blas.Transpose, m, n, k int, a []float64, lda int,
	tau, c []float64, ldc int, work []float64, lwork int) {
	if max(m*n, m*k, n*k) >= smallest.reflectors {
		var args call
		x, transposed := args.timesQ(side, trans, m, n, c, ldc)
		v := args.Matrix(k, x.Rows, a, lda)
		args.work(work, lwork, x.Cols)
		args.Apart(&x, &v)
		if !args.Declined && len(tau) >= k {
			impl.Implementation.Dormlq(side, trans, m, n, k, a, lda, tau, c, ldc, work, query)
			reflectors{V: v.T(), Tau: tau[:k]}.Apply(engine(), !transposed, x)
			return
		}
	}
	impl.Implementation.Dormlq(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork)
}

// Dgels solves op(A)·X = B as nearly as can be, or by the shortest X. It reports whether A has full rank.
func (impl Implementation) Dgels(trans blas.Transpose, m, n, nrhs int, a []float64, lda int, b []float64, ldb int,
	work []float64, lwork int) bool {
	if m*n >= smallest.reflectors {
		var c call
		general, x := c.Matrix(m, n, a, lda), c.Matrix(max(m, n), nrhs, b, ldb)
		c.work(work, lwork, min(m, n)+max(min(m, n), nrhs))
		c.Apart(&x, &general)
		transposed, given := c.Transposes(trans), m
		if transposed {
			given = n
		}
		if !c.Declined && !needsScaling(general) && !needsScaling(x.RowRange(0, given)) {
			impl.Implementation.Dgels(trans, m, n, nrhs, a, lda, b, ldb, work, query)
			if m < n {
				general, transposed = general.T(), !transposed
			}
			return linalg.LeastSquares(engine(), general, transposed, x)
		}
	}
	return impl.Implementation.Dgels(trans, m, n, nrhs, a, lda, b, ldb, work, lwork)
}

// needsScaling reports whether a matrix is zero, not finite, or so near the ends of the range that gonum's Dgels
// would scale it.
func needsScaling(m matrix) bool {
	top := linalg.Largest(engine(), m)
	return !(top >= 0x1p-970 && top <= 0x1p970)
}
