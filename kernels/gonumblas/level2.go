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
	opA, xVector, yVector := args.operand(tA, m, n, a, lda), args.vector(n, x, incX), args.vector(m, y, incY)
	args.apart(&yVector.matrix, &opA, &xVector.matrix)
	if args.declined {
		return false
	}
	contiguously(xVector, read, func(x []T) {
		if tA == blas.NoTrans {
			asColumn(yVector, resultAccess(beta), func(y matrix[T]) { kernels.Gemm(alpha, opA, asRow(x).T(), beta, y) })
		} else {
			contiguously(yVector, resultAccess(beta), func(y []T) { kernels.Gemm(alpha, asRow(x), opA.T(), beta, asRow(y)) })
		}
	})
	return true
}

func ger[T float](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	var args arguments[T]
	xVector, yVector, result := args.vector(m, x, incX), args.vector(n, y, incY), args.matrix(m, n, a, lda)
	if incX > 0 && incY > 0 { // gonum's is wrong otherwise
		args.apart(&result, &xVector.matrix, &yVector.matrix)
	}
	if args.declined {
		return false
	}
	asColumn(xVector, read, func(x matrix[T]) {
		contiguously(yVector, read, func(y []T) {
			kernels.Gemm(alpha, detached(x, result), detached(asRow(y), result), 1, result)
		})
	})
	return true
}

func symv[T float](ul blas.Uplo, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	var args arguments[T]
	s := symmetric[T]{args.matrix(n, n, a, lda), args.isLower(ul)}
	xVector, yVector := args.vector(n, x, incX), args.vector(n, y, incY)
	args.apart(&yVector.matrix, &s.matrix, &xVector.matrix)
	if args.declined || alpha == 0 {
		return false
	}
	contiguously(xVector, read, func(x []T) {
		contiguously(yVector, resultAccess(beta), func(y []T) { s.times(false, alpha, asRow(x), beta, asRow(y)) })
	})
	return true
}

func syr2[T float](ul blas.Uplo, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	var args arguments[T]
	s := symmetric[T]{args.matrix(n, n, a, lda), args.isLower(ul)}
	xVector, yVector := args.vector(n, x, incX), args.vector(n, y, incY)
	args.apart(&s.matrix, &xVector.matrix, &yVector.matrix)
	if args.declined || alpha == 0 {
		return false
	}
	// With the rows x, y, x, the update is [x y]·[y x]ᵀ.
	rows := borrow[T](3, n)
	xVector.gather(rows.Row(0))
	yVector.gather(rows.Row(1))
	copy(rows.Row(2), rows.Row(0))
	s.update(alpha, rows.RowRange(0, 2).T(), rows.RowRange(1, 3), 1)
	rows.giveBack()
	return true
}

func triangularVector[T float](op operation, ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []T, lda int, x []T, incX int) bool {
	var args arguments[T]
	t, xVector := triangle[T]{op: op}, args.vector(n, x, incX)
	if !t.describe(ul, tA, d, n, a, lda) {
		return false
	}
	square := t.square()
	args.apart(&xVector.matrix, &square)
	if !args.declined {
		contiguously(xVector, read|write, func(x []T) { t.applyToRows(asRow(x)) })
	}
	return !args.declined
}
