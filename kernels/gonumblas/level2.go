package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels/internal/linalg"
)

func gemv[T float](tA blas.Transpose, m, n int, alpha T, a []T, lda int,
	x []T, incX int, beta T, y []T, incY int) bool {
	if tA != blas.NoTrans {
		m, n = n, m
	}
	var args arguments[T]
	opA := args.operand(tA, m, n, a, lda)
	xVector, yVector := args.vector(n, x, incX), args.vector(m, y, incY)
	args.apart(&yVector.Matrix, &opA, &xVector.Matrix)
	if args.declined {
		return false
	}
	linalg.TimesVector(engine[T]{}, alpha, opA, &xVector, beta, &yVector)
	return true
}

func ger[T float](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	var args arguments[T]
	xVector, yVector := args.vector(m, x, incX), args.vector(n, y, incY)
	result := args.matrix(m, n, a, lda)
	if incX > 0 && incY > 0 { // gonum's is wrong otherwise
		args.apart(&result, &xVector.Matrix, &yVector.Matrix)
	}
	if args.declined {
		return false
	}
	linalg.AddOuter(engine[T]{}, alpha, &xVector, &yVector, result)
	return true
}

func symv[T float](ul blas.Uplo, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	var args arguments[T]
	s := args.symmetric(ul, n, a, lda)
	xVector, yVector := args.vector(n, x, incX), args.vector(n, y, incY)
	args.apart(&yVector.Matrix, &s.Matrix, &xVector.Matrix)
	if args.declined || alpha == 0 {
		return false
	}
	s.TimesVector(engine[T]{}, alpha, &xVector, beta, &yVector)
	return true
}

func syr2[T float](ul blas.Uplo, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	var args arguments[T]
	s := args.symmetric(ul, n, a, lda)
	xVector, yVector := args.vector(n, x, incX), args.vector(n, y, incY)
	args.apart(&s.Matrix, &xVector.Matrix, &yVector.Matrix)
	if args.declined || alpha == 0 {
		return false
	}
	s.AddOuters(engine[T]{}, alpha, &xVector, &yVector)
	return true
}

// triangularVector is trmv and trsv.
func triangularVector[T float](op linalg.Operation, ul blas.Uplo, tA blas.Transpose, d blas.Diag,
	n int, a []T, lda int, x []T, incX int) bool {
	t := linalg.Triangle[T]{Op: op}
	if !describeTriangle(&t, ul, tA, d, n, a, lda) {
		return false
	}
	var args arguments[T]
	xVector := args.vector(n, x, incX)
	square := t.Square()
	args.apart(&xVector.Matrix, &square)
	if args.declined {
		return false
	}
	t.ApplyToVector(engine[T]{}, &xVector)
	return true
}
