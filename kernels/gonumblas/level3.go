package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/mem"
)

func gemm[T float](tA, tB blas.Transpose, m, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	if max(m, n, k) <= linalg.TinyGemmSide && m*n*k <= linalg.TinyGemmTerms && alpha != 0 {
		// Even this is not left to gonum, which skips zeros and so would lose a NaN.
		var left, right linalg.Strided[T]
		if !describe(&left, tA, m, k, a, lda) || !describe(&right, tB, k, n, b, ldb) || !fits(m, n, ldc, len(c)) {
			return false
		}
		linalg.TinyGemm(m, n, k, alpha, &left, &right, beta, c, ldc)
		return true
	}
	var args arguments[T]
	left, right := args.operand(tA, m, k, a, lda), args.operand(tB, k, n, b, ldb)
	result := args.matrix(m, n, c, ldc)
	if args.declined {
		return false
	}
	if mem.Cross(c, a) || mem.Cross(c, b) {
		left, right = linalg.Detached(left, result), linalg.Detached(right, result)
	}
	ownTranspose := m == n && &a[0] == &b[0] && lda == ldb && (tA == blas.NoTrans) != (tB == blas.NoTrans)
	if ownTranspose && beta == 0 {
		linalg.TimesOwnTranspose(engine[T]{}, alpha, left, result)
	} else {
		kernels.Gemm(alpha, left, right, beta, result)
	}
	return true
}

func symm[T float](s blas.Side, ul blas.Uplo, m, n int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	var args arguments[T]
	side, order := args.side(s, m, n)
	square := args.symmetric(ul, order, a, lda)
	other, result := args.matrix(m, n, b, ldb), args.matrix(m, n, c, ldc)
	args.apart(&result, &square.Matrix, &other)
	if args.declined || alpha == 0 {
		return false
	}
	square.Times(engine[T]{}, side, alpha, other, beta, result)
	return true
}

func syrk[T float](ul blas.Uplo, tA blas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) bool {
	var args arguments[T]
	result := args.symmetric(ul, n, c, ldc)
	factor := args.operand(tA, n, k, a, lda)
	args.apart(&result.Matrix, &factor)
	if args.declined {
		return false
	}
	result.Update(engine[T]{}, alpha, factor, factor.T(), beta)
	return true
}

func syr2k[T float](ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	var args arguments[T]
	result := args.symmetric(ul, n, c, ldc)
	one, other := args.operand(tA, n, k, a, lda), args.operand(tA, n, k, b, ldb)
	args.apart(&result.Matrix, &one, &other)
	if args.declined {
		return false
	}
	result.Update(engine[T]{}, alpha, one, other.T(), beta)
	result.Update(engine[T]{}, alpha, other, one.T(), 1)
	return true
}

// triangularMatrix is trmm and trsm.
func triangularMatrix[T float](op linalg.Operation, s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag,
	m, n int, alpha T, a []T, lda int, b []T, ldb int) bool {
	var args arguments[T]
	side, order := args.side(s, m, n)
	t := linalg.Triangle[T]{Op: op}
	if !describeTriangle(&t, ul, tA, d, order, a, lda) || !fits(m, n, ldb, len(b)) || args.declined || alpha == 0 {
		return false
	}
	result := matrix[T]{Rows: m, Cols: n, Stride: ldb, Data: b}
	if mem.Cross(a, b) && result.Overlaps(t.Square()) {
		return false
	}
	t.Apply(engine[T]{}, side, alpha, &result)
	return true
}
