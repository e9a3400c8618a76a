package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels/internal/linalg"
)

// These methods are like those of double.go. go generate writes complex64.go from this file.

func float64Parts(x []complex128) []float64 { return partsOf[float64](x) }

// Zgemm sets C = alpha·op(A)·op(B) + beta·C.
func (impl Implementation) Zgemm(tA, tB blas.Transpose, m, n, k int,
	alpha complex128, a []complex128, lda int, b []complex128, ldb int, beta complex128, c []complex128, ldc int) {
	if smallComplex(m, n, k) || !complexGemm(tA, tB, m, n, k,
		widen(alpha), float64Parts(a), lda, float64Parts(b), ldb, widen(beta), float64Parts(c), ldc) {
		impl.Implementation.Zgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Zsymm sets C = alpha·A·B + beta·C for a symmetric A, or with A on the right.
func (impl Implementation) Zsymm(s blas.Side, ul blas.Uplo, m, n int,
	alpha complex128, a []complex128, lda int, b []complex128, ldb int, beta complex128, c []complex128, ldc int) {
	if smallComplexSquare(s, m, n) || !complexSymm(symmetric, s, ul, m, n,
		widen(alpha), float64Parts(a), lda, float64Parts(b), ldb, widen(beta), float64Parts(c), ldc) {
		impl.Implementation.Zsymm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Zhemm sets C = alpha·A·B + beta·C for a Hermitian A, or with A on the right.
func (impl Implementation) Zhemm(s blas.Side, ul blas.Uplo, m, n int,
	alpha complex128, a []complex128, lda int, b []complex128, ldb int, beta complex128, c []complex128, ldc int) {
	if smallComplexSquare(s, m, n) || !complexSymm(hermitian, s, ul, m, n,
		widen(alpha), float64Parts(a), lda, float64Parts(b), ldb, widen(beta), float64Parts(c), ldc) {
		impl.Implementation.Zhemm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Zsyrk sets a triangle of C = alpha·op(A)·op(A)ᵀ + beta·C.
func (impl Implementation) Zsyrk(ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha complex128, a []complex128, lda int, beta complex128, c []complex128, ldc int) {
	factor := float64Parts(a)
	if n < smallest.complexOrder || !complexRankUpdate(symmetric, false, ul, tA, n, k,
		widen(alpha), factor, lda, factor, lda, widen(beta), float64Parts(c), ldc) {
		impl.Implementation.Zsyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Zherk sets a triangle of C = alpha·op(A)·op(A)ᴴ + beta·C.
func (impl Implementation) Zherk(ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha float64, a []complex128, lda int, beta float64, c []complex128, ldc int) {
	factor := float64Parts(a)
	if n < smallest.complexOrder || !complexRankUpdate(hermitian, false, ul, tA, n, k,
		widen(complex(alpha, 0)), factor, lda, factor, lda, widen(complex(beta, 0)), float64Parts(c), ldc) {
		impl.Implementation.Zherk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Zsyr2k sets a triangle of C = X + Xᵀ + beta·C, where X = alpha·op(A)·op(B)ᵀ.
func (impl Implementation) Zsyr2k(ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha complex128, a []complex128, lda int, b []complex128, ldb int, beta complex128, c []complex128, ldc int) {
	if n < smallest.complexOrder || !complexRankUpdate(symmetric, true, ul, tA, n, k,
		widen(alpha), float64Parts(a), lda, float64Parts(b), ldb, widen(beta), float64Parts(c), ldc) {
		impl.Implementation.Zsyr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Zher2k sets a triangle of C = X + Xᴴ + beta·C, where X = alpha·op(A)·op(B)ᴴ.
func (impl Implementation) Zher2k(ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha complex128, a []complex128, lda int, b []complex128, ldb int, beta float64, c []complex128, ldc int) {
	if n < smallest.complexOrder || !complexRankUpdate(hermitian, true, ul, tA, n, k,
		widen(alpha), float64Parts(a), lda, float64Parts(b), ldb, widen(complex(beta, 0)), float64Parts(c), ldc) {
		impl.Implementation.Zher2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Ztrmm sets B = alpha·op(A)·B for a triangular A, or with A on the right.
func (impl Implementation) Ztrmm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int,
	alpha complex128, a []complex128, lda int, b []complex128, ldb int) {
	if smallComplexSquare(s, m, n) || !complexTriangular(linalg.Multiply, s, ul, tA, d, m, n,
		widen(alpha), float64Parts(a), lda, float64Parts(b), ldb) {
		impl.Implementation.Ztrmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Ztrsm sets B = alpha·op(A)⁻¹·B for a triangular A, or with A on the right.
func (impl Implementation) Ztrsm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int,
	alpha complex128, a []complex128, lda int, b []complex128, ldb int) {
	if smallComplexSquare(s, m, n) || !complexTriangular(linalg.Solve, s, ul, tA, d, m, n,
		widen(alpha), float64Parts(a), lda, float64Parts(b), ldb) {
		impl.Implementation.Ztrsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}
