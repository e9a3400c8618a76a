package gonumblas

import (
	"slices"

	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels/internal/gonumargs"
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/mem"
)

// This file decides which calls are left to gonum: small ones, unless it would get them wrong.

func isTinyOrLong(n int) bool { return n <= tinyVector || n >= smallest.vector }

// smallGer keeps negative increments from gonum, whose assembly then strays outside the vectors.
func smallGer(m, n, incX, incY int) bool {
	return (m*n < smallest.ger || n < smallest.gerRow) && incX > 0 && incY > 0
}

// gemvResult cuts y after its last element, because gonum's transposed gemv clears all of the slice.
func gemvResult[T float](tA blas.Transpose, n int, y []T, incY int) []T {
	if tA != blas.NoTrans && incY == 1 && n > 0 && n < len(y) {
		return y[:n]
	}
	return y
}

// smallProduct is for gemm where only Go kernels run. gonum skips the zeros of A, reads the factors although alpha
// is 0, and does not copy what C overlaps.
func smallProduct[T float](tA, tB blas.Transpose, m, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, c []T, ldc int) bool {
	if size := terms(m, n, k); size <= tinyTerms || size >= smallest.product || alpha == 0 {
		return false
	}
	var args gonumargs.Call[T]
	left, right, result := args.Operand(tA, m, k, a, lda), args.Operand(tB, k, n, b, ldb), args.Matrix(m, n, c, ldc)
	args.Apart(&result, &left, &right)
	switch {
	case args.Declined:
		return false
	case tB != blas.NoTrans:
		return tA == blas.NoTrans // gonum's inner products skip nothing, and its loop for two transposes is slow
	case tA == blas.NoTrans && m < n:
		return noZero(m, k, a, lda) || allFinite(k, n, b, ldb) // the smaller factor is the quicker to look through
	default:
		return allFinite(k, n, b, ldb)
	}
}

// smallRankUpdate is for syrk and each factor of syr2k. With a transposed factor, gonum skips its zeros.
func smallRankUpdate[T float](tA blas.Transpose, n, k int, a []T, lda int) bool {
	if terms(n, n, k+dotOverhead) >= smallest.rankUpdate {
		return false
	}
	return tA == blas.NoTrans || k < smallest.transposedDepth && allFinite(k, n, a, lda)
}

// smallTriangular is for trmm and trsm. gonum multiplies by the diagonal's reciprocals,
// and skips the zeros of A on the left, and those of B with an untransposed A on the right.
func smallTriangular[T float](s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int,
	a []T, lda int, b []T, ldb int) bool {
	switch {
	case m*n >= smallest.triangular:
		return false
	case n <= m && m <= linalg.TinyOrder:
		return false // plain loops win, but not against gonum's vectors on a B that is wider than tall
	case s == blas.Left:
		return m < smallest.rowsLeft && invertibleDiagonal(d, m, a, lda) &&
			(!zeroBesideDiagonal(ul, m, a, lda) || allFinite(m, n, b, ldb))
	case m >= smallest.rowsRight || n >= smallest.orderRight:
		return false
	case tA != blas.NoTrans:
		return true
	default:
		return invertibleDiagonal(d, n, a, lda) && (noZero(m, n, b, ldb) || allFinite(n, n, a, lda))
	}
}

func terms(m, n, k int) float64 { return float64(m) * float64(n) * float64(k) }

// smallDots is for a product that [linalg.SuitsDots]. gonum takes the same way, but does not copy what C overlaps.
func smallDots[T float](m, n, k int, a, b, c []T) bool {
	return terms(m, n, k) < smallest.dots && !mem.Cross(c, a) && !mem.Cross(c, b)
}

// smallComplex asks for two long sides too, as else preparing a factor costs as much as the product.
func smallComplex(m, n, k int) bool {
	middle := max(min(m, n), min(max(m, n), k))
	return middle < smallest.complexSide || terms(m, n, k) < smallest.complexTerms
}

// smallComplexSquare is for a symmetric or triangular factor. On the right, a few rows would have it copied.
func smallComplexSquare(s blas.Side, m, n int) bool {
	if s == blas.Right {
		return n < smallest.complexOrder || m < 2*smallest.complexSide
	}
	return m < smallest.complexOrder
}

// The next three report false for a matrix that does not fit its slice, which then goes on to the argument checks.

func invertibleDiagonal[T float](d blas.Diag, n int, a []T, lda int) bool {
	if !gonumargs.Fits(n, n, lda, len(a)) {
		return false
	}
	if d == blas.Unit {
		return true
	}
	for i := range n {
		if !linalg.Invertible(a[i*lda+i]) {
			return false
		}
	}
	return true
}

func allFinite[T float](rows, cols int, a []T, lda int) bool {
	return gonumargs.Fits(rows, cols, lda, len(a)) && linalg.AllFinite(rows, cols, a, lda)
}

func noZero[T float](rows, cols int, a []T, lda int) bool {
	if !gonumargs.Fits(rows, cols, lda, len(a)) {
		return false
	}
	for i := range rows {
		if slices.Contains(a[i*lda:][:cols], 0) {
			return false
		}
	}
	return true
}

func zeroBesideDiagonal[T float](ul blas.Uplo, n int, a []T, lda int) bool {
	for i := range n - 1 {
		row := a[i*lda+i+1 : i*lda+n]
		if ul == blas.Lower {
			row = a[(i+1)*lda:][:i+1]
		}
		if slices.Contains(row, 0) {
			return true
		}
	}
	return false
}
