package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels"
)

// Level 2 is level 3 with a single row or column.

// resultAccess spares a vector that beta = 0 overwrites from being read.
func resultAccess[T float](beta T) access {
	if beta == 0 {
		return write
	}
	return read | write
}

func gemv[T float](tA blas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	var args arguments[T]
	if tA != blas.NoTrans {
		m, n = n, m
	}
	opA, xColumn, yColumn := args.operand(tA, m, n, a, lda), args.column(n, x, incX), args.column(m, y, incY)
	switch {
	case args.declined:
		return false
	case tA == blas.NoTrans:
		contiguously(xColumn, read, func(x []T) { kernels.Gemm(alpha, opA, asRow(x).T(), beta, yColumn) })
	default:
		contiguously(xColumn, read, func(x []T) {
			contiguously(yColumn, resultAccess(beta), func(y []T) { kernels.Gemm(alpha, asRow(x), opA.T(), beta, asRow(y)) })
		})
	}
	return true
}

func ger[T float](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	var args arguments[T]
	xColumn, yColumn, result := args.column(m, x, incX), args.column(n, y, incY), args.matrix(m, n, a, lda)
	if !args.declined {
		contiguously(yColumn, read, func(y []T) { kernels.Gemm(alpha, xColumn, asRow(y), 1, result) })
	}
	return !args.declined
}

func symv[T float](ul blas.Uplo, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	var args arguments[T]
	s, xColumn, yColumn := symmetric[T]{args.matrix(n, n, a, lda), args.isLower(ul)}, args.column(n, x, incX), args.column(n, y, incY)
	if args.declined || alpha == 0 {
		return false
	}
	contiguously(xColumn, read, func(x []T) {
		contiguously(yColumn, resultAccess(beta), func(y []T) { s.times(false, alpha, asRow(x), beta, asRow(y)) })
	})
	return true
}

func syr2[T float](ul blas.Uplo, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	var args arguments[T]
	s, xColumn, yColumn := symmetric[T]{args.matrix(n, n, a, lda), args.isLower(ul)}, args.column(n, x, incX), args.column(n, y, incY)
	if args.declined || alpha == 0 {
		return false
	}
	// With the rows x, y, x, the update is [x y]·[y x]ᵀ.
	rows := borrow[T](3, n)
	gather(rows.Row(0), xColumn)
	gather(rows.Row(1), yColumn)
	copy(rows.Row(2), rows.Row(0))
	s.update(alpha, rows.RowRange(0, 2).T(), rows.RowRange(1, 3), 1)
	rows.giveBack()
	return true
}

func triangularVector[T float](op operation, ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []T, lda int, x []T, incX int) bool {
	var args arguments[T]
	t, column := args.triangle(op, ul, tA, d, n, a, lda), args.column(n, x, incX)
	if !args.declined {
		contiguously(column, read|write, t.applyToVector)
	}
	return !args.declined
}
