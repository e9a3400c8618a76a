package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/tiny"
)

// Each method offers the call to a generic function, which declines what it cannot take, and otherwise leaves it
// to gonum. go generate writes single.go from this file.

var float64Kernels = tiny.For[float64](cpu.Chosen)

// Ddot returns the sum of x[i]·y[i].
func (impl Implementation) Ddot(n int, x []float64, incX int, y []float64, incY int) float64 {
	if isTinyOrLong(n) {
		if result, ok := dot(n, x, incX, y, incY); ok {
			return result
		}
	}
	return impl.Implementation.Ddot(n, x, incX, y, incY)
}

// Dnrm2 returns the Euclidean norm of x, without overflow or underflow.
func (impl Implementation) Dnrm2(n int, x []float64, incX int) float64 {
	if n >= smallest.length {
		if result, ok := nrm2(n, x, incX); ok {
			return result
		}
	}
	return impl.Implementation.Dnrm2(n, x, incX)
}

// Daxpy adds alpha·x to y.
func (impl Implementation) Daxpy(n int, alpha float64, x []float64, incX int, y []float64, incY int) {
	if n < smallest.vector || !axpy(n, alpha, x, incX, y, incY) {
		impl.Implementation.Daxpy(n, alpha, x, incX, y, incY)
	}
}

// Dscal multiplies x by alpha.
func (impl Implementation) Dscal(n int, alpha float64, x []float64, incX int) {
	if !isTinyOrLong(n) || !scal(n, alpha, x, incX) {
		impl.Implementation.Dscal(n, alpha, x, incX)
	}
}

// Dswap exchanges x and y.
func (impl Implementation) Dswap(n int, x []float64, incX int, y []float64, incY int) {
	if n < smallest.vector || !swap(n, x, incX, y, incY) {
		impl.Implementation.Dswap(n, x, incX, y, incY)
	}
}

// Dcopy sets y to x.
func (impl Implementation) Dcopy(n int, x []float64, incX int, y []float64, incY int) {
	if n < smallest.stridedCopy || !stridedCopy(n, x, incX, y, incY) {
		impl.Implementation.Dcopy(n, x, incX, y, incY)
	}
}

// Drot sets x = c·x + s·y and y = c·y − s·x.
func (impl Implementation) Drot(n int, x []float64, incX int, y []float64, incY int, c, s float64) {
	if n < smallest.scalarLoop || !rot(n, x, incX, y, incY, c, s) {
		impl.Implementation.Drot(n, x, incX, y, incY, c, s)
	}
}

// Dasum returns the sum of |x[i]|.
func (impl Implementation) Dasum(n int, x []float64, incX int) float64 {
	if n < smallest.scalarLoop || !isRun(n, x, incX) {
		return impl.Implementation.Dasum(n, x, incX)
	}
	return linalg.Vectors[float64]().SumMagnitudes(toRead(x[:n]))
}

// Idamax returns the position of the first element of x that has the largest magnitude.
func (impl Implementation) Idamax(n int, x []float64, incX int) int {
	if n < smallest.vector || !isRun(n, x, incX) {
		return impl.Implementation.Idamax(n, x, incX)
	}
	return linalg.Vectors[float64]().ArgLargest(toRead(x[:n]))
}

// Dgemv sets y = alpha·op(A)·x + beta·y.
func (impl Implementation) Dgemv(tA blas.Transpose, m, n int,
	alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	thin := tA == blas.NoTrans && n < smallest.gemvRow
	if thin && m*n >= smallest.banded && inBands(m, n, a, lda, y, incY, x, incX, func(rows int, a, y []float64) {
		impl.Implementation.Dgemv(tA, rows, n, alpha, a, lda, x, incX, beta, y, incY)
	}) {
		return
	}
	if thin || m*n < smallest.gemv || !gemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		impl.Implementation.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, gemvResult(tA, n, y, incY), incY)
	}
}

// Dger adds alpha·x·yᵀ to A.
func (impl Implementation) Dger(m, n int,
	alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	thin := n < smallest.gerRow
	if thin && m*n >= smallest.banded && inBands(m, n, a, lda, x, incX, y, incY, func(rows int, a, x []float64) {
		impl.Implementation.Dger(rows, n, alpha, x, incX, y, incY, a, lda)
	}) {
		return
	}
	if smallGer(m, n, incX, incY) || !ger(m, n, alpha, x, incX, y, incY, a, lda) {
		impl.Implementation.Dger(m, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Dsymv sets y = alpha·A·x + beta·y for a symmetric A.
func (impl Implementation) Dsymv(ul blas.Uplo, n int,
	alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if n < smallest.symv || !symv(ul, n, alpha, a, lda, x, incX, beta, y, incY) {
		impl.Implementation.Dsymv(ul, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Dsyr2 adds alpha·(x·yᵀ + y·xᵀ) to a symmetric A.
func (impl Implementation) Dsyr2(ul blas.Uplo, n int,
	alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	if n < smallest.syr2 || !syr2(ul, n, alpha, x, incX, y, incY, a, lda) {
		impl.Implementation.Dsyr2(ul, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Dtrmv sets x = op(A)·x for a triangular A.
func (impl Implementation) Dtrmv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int,
	a []float64, lda int, x []float64, incX int) {
	if n < smallest.trmv || !triangularVector(linalg.Multiply, ul, tA, d, n, a, lda, x, incX) {
		impl.Implementation.Dtrmv(ul, tA, d, n, a, lda, x, incX)
	}
}

// Dtrsv sets x = op(A)⁻¹·x for a triangular A.
func (impl Implementation) Dtrsv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int,
	a []float64, lda int, x []float64, incX int) {
	if n < smallest.trsv || !triangularVector(linalg.Solve, ul, tA, d, n, a, lda, x, incX) {
		impl.Implementation.Dtrsv(ul, tA, d, n, a, lda, x, incX)
	}
}

// Dgemm sets C = alpha·op(A)·op(B) + beta·C.
func (impl Implementation) Dgemm(tA, tB blas.Transpose, m, n, k int,
	alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if smallest.product > 0 && smallProduct(tA, tB, m, n, k, alpha, a, lda, b, ldb, c, ldc) {
		impl.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
		return
	}
	byDots := tB != blas.NoTrans && tA == blas.NoTrans && linalg.SuitsDots(m, n, k)
	known := isPlainOrTransposed(tA) && isPlainOrTransposed(tB)
	if tiny.Suits(m, n, k, tB != blas.NoTrans) && known && !byDots && alpha != 0 {
		// A call with all these arguments would take as long as the product, so this is spelled out.
		var p tiny.Product[float64]
		var sizeA, sizeB, sizeC uint64
		p.M, p.N, p.K = m, n, k
		p.Alpha, p.Beta = alpha, beta
		p.ARow, p.ACol, sizeA = tinySteps(tA, m, k, lda)
		p.BRow, p.BCol, sizeB = tinySteps(tB, k, n, ldb)
		p.CRow, _, sizeC = tinySteps(blas.NoTrans, m, n, ldc)
		if sizeA <= uint64(len(a)) && sizeB <= uint64(len(b)) && sizeC <= uint64(len(c)) {
			p.A, p.B, p.C = &a[0], &b[0], &c[0]
			if !mem.Cross(c, a) && !mem.Cross(c, b) || blocksAreApart(&p, tA, tB) {
				float64Kernels.Multiply(&p)
				return
			}
		}
	}
	if byDots && smallDots(m, n, k, a, b, c) || !gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dsymm sets C = alpha·A·B + beta·C for a symmetric A, or with A on the right.
func (impl Implementation) Dsymm(s blas.Side, ul blas.Uplo, m, n int,
	alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if m*n < smallest.symm || !symm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Dsymm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dsyrk sets a triangle of C = alpha·op(A)·op(A)ᵀ + beta·C.
func (impl Implementation) Dsyrk(ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	if smallRankUpdate(tA, n, k, a, lda) || !syrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc) {
		impl.Implementation.Dsyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Dsyr2k sets a triangle of C = alpha·(op(A)·op(B)ᵀ + op(B)·op(A)ᵀ) + beta·C.
func (impl Implementation) Dsyr2k(ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if smallRankUpdate(tA, n, k, a, lda) && smallRankUpdate(tA, n, k, b, ldb) ||
		!syr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Dsyr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dtrmm sets B = alpha·op(A)·B for a triangular A, or with A on the right.
func (impl Implementation) Dtrmm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int,
	alpha float64, a []float64, lda int, b []float64, ldb int) {
	if smallTriangular(s, ul, tA, d, m, n, a, lda, b, ldb) ||
		!triangularMatrix(linalg.Multiply, s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Dtrmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Dtrsm sets B = alpha·op(A)⁻¹·B for a triangular A, or with A on the right.
func (impl Implementation) Dtrsm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int,
	alpha float64, a []float64, lda int, b []float64, ldb int) {
	if smallTriangular(s, ul, tA, d, m, n, a, lda, b, ldb) ||
		!triangularMatrix(linalg.Solve, s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Dtrsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}
