// Package gonumblas puts Quern's kernels behind gonum's BLAS interfaces.
package gonumblas

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/quern/quern/kernels"
)

// Implementation is a BLAS for blas64.Use, blas32.Use and gorgonia.Use.
type Implementation struct{ gonum.Implementation }

// Sgemm sets C = alpha·op(A)·op(B) + beta·C.
func (impl Implementation) Sgemm(tA, tB blas.Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if !gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Sgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dgemm sets C = alpha·op(A)·op(B) + beta·C.
func (impl Implementation) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if !gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

func gemm[T kernels.Float](tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	left, okA := operand(tA, m, k, a, lda)
	right, okB := operand(tB, k, n, b, ldb)
	result, okC := operand(blas.NoTrans, m, n, c, ldc)
	if !okA || !okB || !okC {
		return false
	}
	kernels.Gemm(alpha, left, right, beta, result)
	return true
}

func operand[T kernels.Float](t blas.Transpose, rows, cols int, data []T, stride int) (m kernels.Matrix[T], ok bool) {
	if t != blas.NoTrans {
		rows, cols = cols, rows
	}
	m = kernels.Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: data}
	ok = rows > 0 && cols > 0 && stride >= cols && len(data) >= (rows-1)*stride+cols
	if t != blas.NoTrans {
		return m.T(), ok && (t == blas.Trans || t == blas.ConjTrans)
	}
	return m, ok
}
