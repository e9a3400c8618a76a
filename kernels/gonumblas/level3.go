package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels"
)

func gemm[T float](tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	if m|n|k < 8 && m*n*k <= 64 && alpha != 0 {
		return tinyGemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
	var args arguments[T]
	left, right, result := args.operand(tA, m, k, a, lda), args.operand(tB, k, n, b, ldb), args.matrix(m, n, c, ldc)
	if args.declined {
		return false
	}
	if crossing(c, a) || crossing(c, b) {
		left, right = detached(left, result), detached(right, result)
	}
	ownTranspose := m == n && &a[0] == &b[0] && lda == ldb && (tA == blas.NoTrans) != (tB == blas.NoTrans)
	if ownTranspose && beta == 0 && halvingPays(n, k) {
		timesOwnTranspose(alpha, left, result)
	} else {
		kernels.Gemm(alpha, left, right, beta, result)
	}
	return true
}

// tinyGemm is not left to gonum, which skips zeros and so would lose a NaN.
func tinyGemm[T float](tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	aRow, aCol, okA := steps(tA, m, k, lda, len(a))
	bRow, bCol, okB := steps(tB, k, n, ldb, len(b))
	if !okA || !okB || !fits(m, n, ldc, len(c)) {
		return false
	}
	// No element is stored until all are summed, in case C overlaps a factor.
	var sums [7 * 7]T
	for i := range m {
		for j := range n {
			sums[i*n+j] = stridedDot(k, a, i*aRow, aCol, b, j*bCol, bRow)
		}
	}
	for i := range m {
		for j, sum := range sums[i*n:][:n] {
			if sum *= alpha; beta != 0 {
				sum += beta * c[i*ldc+j]
			}
			c[i*ldc+j] = sum
		}
	}
	return true
}

// steps returns how far apart the rows of op(X) are, and its columns.
func steps(t blas.Transpose, rows, cols, stride, length int) (row, col int, ok bool) {
	if t == blas.NoTrans {
		return stride, 1, fits(rows, cols, stride, length)
	}
	return 1, stride, (t == blas.Trans || t == blas.ConjTrans) && fits(cols, rows, stride, length)
}

func symm[T float](side blas.Side, ul blas.Uplo, m, n int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	var args arguments[T]
	left, order := args.side(side, m, n)
	s, other, result := symmetric[T]{args.matrix(order, order, a, lda), args.isLower(ul)}, args.matrix(m, n, b, ldb), args.matrix(m, n, c, ldc)
	args.apart(&result, &s.matrix, &other)
	if args.declined || alpha == 0 {
		return false
	}
	s.times(left, alpha, other, beta, result)
	return true
}

func syrk[T float](ul blas.Uplo, tA blas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) bool {
	var args arguments[T]
	s, factor := symmetric[T]{args.matrix(n, n, c, ldc), args.isLower(ul)}, args.operand(tA, n, k, a, lda)
	args.apart(&s.matrix, &factor)
	if !args.declined {
		s.update(alpha, factor, factor.T(), beta)
	}
	return !args.declined
}

func syr2k[T float](ul blas.Uplo, tA blas.Transpose, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	var args arguments[T]
	s, one, other := symmetric[T]{args.matrix(n, n, c, ldc), args.isLower(ul)}, args.operand(tA, n, k, a, lda), args.operand(tA, n, k, b, ldb)
	args.apart(&s.matrix, &one, &other)
	if !args.declined {
		s.update(alpha, one, other.T(), beta)
		s.update(alpha, other, one.T(), 1)
	}
	return !args.declined
}

func triangularMatrix[T float](op operation, side blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int) bool {
	var args arguments[T]
	left, order := args.side(side, m, n)
	t := triangle[T]{op: op}
	if !t.describe(ul, tA, d, order, a, lda) || !fits(m, n, ldb, len(b)) || args.declined || alpha == 0 {
		return false
	}
	result := matrix[T]{Rows: m, Cols: n, Stride: ldb, Data: b}
	if crossing(a, b) && result.Overlaps(t.square()) {
		return false
	}
	if alpha != 1 {
		for i := range m {
			kernels.Scale(alpha, result.Row(i))
		}
	}
	x := vectors[T]{b, ldb, 1, n}
	if !left {
		t.transpose() // B·A is (Aᵀ·Bᵀ)ᵀ
		x.along, x.across, x.count = 1, ldb, m
	}
	switch {
	case max(m, n) <= tinyTriangular:
		t.byElements(t.whole(), &x)
	case left:
		t.applyToColumns(result)
	default:
		t.applyToRows(result)
	}
	return true
}
