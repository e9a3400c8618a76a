package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels/internal/gonumargs"
	"github.com/quern/quern/kernels/internal/linalg"
)

// inBands has threads share the rows of a thin matrix, for gonum's loops: rows that short leave
// the vector units nothing to gain. It declines unless the matrix and its two vectors are apart.
func inBands[T float](m, n int, a []T, lda int, down []T, incDown int, across []T, incAcross int,
	band func(rows int, a, down []T)) bool {
	var args gonumargs.Call[T]
	whole := args.Matrix(m, n, a, lda)
	long, short := args.Matrix(m, 1, down, incDown), args.Matrix(n, 1, across, incAcross)
	args.Apart(&whole, &long, &short)
	args.Apart(&long, &short)
	if args.Declined {
		return false
	}
	team := linalg.Team(gonumargs.Engine[T](), float64(m)*float64(n))
	linalg.Share(team, m, bandElements/n, func(first, end int) { band(end-first, a[first*lda:], down[first*incDown:]) })
	return true
}

func gemv[T float](tA blas.Transpose, m, n int, alpha T, a []T, lda int,
	x []T, incX int, beta T, y []T, incY int) bool {
	if tA != blas.NoTrans {
		m, n = n, m
	}
	var args gonumargs.Call[T]
	opA := args.Operand(tA, m, n, a, lda)
	xVector, yVector := args.Vector(n, x, incX), args.Vector(m, y, incY)
	args.Apart(&yVector.Matrix, &opA, &xVector.Matrix)
	if args.Declined {
		return false
	}
	linalg.TimesVector(gonumargs.Engine[T](), alpha, opA, &xVector, beta, &yVector)
	return true
}

func ger[T float](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	var args gonumargs.Call[T]
	xVector, yVector := args.Vector(m, x, incX), args.Vector(n, y, incY)
	result := args.Matrix(m, n, a, lda)
	if incX > 0 && incY > 0 { // gonum's is wrong otherwise
		args.Apart(&result, &xVector.Matrix, &yVector.Matrix)
	}
	if args.Declined {
		return false
	}
	linalg.AddOuter(gonumargs.Engine[T](), alpha, &xVector, &yVector, result)
	return true
}

func symv[T float](ul blas.Uplo, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	var args gonumargs.Call[T]
	s := args.Symmetric(ul, n, a, lda)
	xVector, yVector := args.Vector(n, x, incX), args.Vector(n, y, incY)
	args.Apart(&yVector.Matrix, &s.Matrix, &xVector.Matrix)
	if args.Declined || alpha == 0 {
		return false
	}
	s.TimesVector(gonumargs.Engine[T](), alpha, &xVector, beta, &yVector)
	return true
}

func syr2[T float](ul blas.Uplo, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	var args gonumargs.Call[T]
	s := args.Symmetric(ul, n, a, lda)
	xVector, yVector := args.Vector(n, x, incX), args.Vector(n, y, incY)
	args.Apart(&s.Matrix, &xVector.Matrix, &yVector.Matrix)
	if args.Declined || alpha == 0 {
		return false
	}
	s.AddOuters(gonumargs.Engine[T](), alpha, &xVector, &yVector)
	return true
}

// triangularVector is trmv and trsv.
func triangularVector[T float](op linalg.Operation, ul blas.Uplo, tA blas.Transpose, d blas.Diag,
	n int, a []T, lda int, x []T, incX int) bool {
	var args gonumargs.Call[T]
	t := linalg.Triangle[T]{Op: op}
	args.Triangle(&t, ul, tA, d, n, a, lda)
	if args.Declined {
		return false
	}
	xVector := args.Vector(n, x, incX)
	square := t.Square()
	args.Apart(&xVector.Matrix, &square)
	if args.Declined {
		return false
	}
	t.ApplyToVector(gonumargs.Engine[T](), &xVector)
	return true
}
