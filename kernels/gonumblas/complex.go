package gonumblas

import (
	"math/cmplx"
	"unsafe"

	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels/internal/gonumargs"
	"github.com/quern/quern/kernels/internal/linalg"
)

// This file is complex level 3. Its matrices come as the parts of their elements, and its scalars in double precision.

// partsOf returns the real and the imaginary part of each element in turn. T is half as large as C.
func partsOf[T float, C complex64 | complex128](x []C) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(x))), 2*len(x))
}

func widen[C complex64 | complex128](x C) complex128 { return complex128(x) }

// A symmetry is the transpose that leaves a matrix as it is.
const (
	symmetric = blas.Trans
	hermitian = blas.ConjTrans
)

func complexGemm[T float](tA, tB blas.Transpose, m, n, k int,
	alpha complex128, a []T, lda int, b []T, ldb int, beta complex128, c []T, ldc int) bool {
	var args gonumargs.Call[T]
	left, right := args.Complex(tA, m, k, a, lda), args.Complex(tB, k, n, b, ldb)
	result := args.Complex(blas.NoTrans, m, n, c, ldc)
	args.Apart(&result.Parts, &left.Parts, &right.Parts)
	if args.Declined || alpha == 0 {
		return false
	}
	linalg.ComplexGemm(gonumargs.Engine[T](), alpha, left, right, beta, result)
	return true
}

func complexSymmetric[T float](args *gonumargs.Call[T], symmetry blas.Transpose, ul blas.Uplo,
	n int, data []T, stride int) linalg.ComplexSymmetric[T] {
	square := args.Complex(blas.NoTrans, n, n, data, stride)
	return linalg.ComplexSymmetric[T]{Complex: square, Lower: args.IsLower(ul), Hermitian: symmetry == hermitian}
}

// complexSymm is symm and hemm.
func complexSymm[T float](symmetry blas.Transpose, s blas.Side, ul blas.Uplo, m, n int,
	alpha complex128, a []T, lda int, b []T, ldb int, beta complex128, c []T, ldc int) bool {
	var args gonumargs.Call[T]
	side, order := args.Side(s, m, n)
	square := complexSymmetric(&args, symmetry, ul, order, a, lda)
	other, result := args.Complex(blas.NoTrans, m, n, b, ldb), args.Complex(blas.NoTrans, m, n, c, ldc)
	args.Apart(&result.Parts, &square.Parts, &other.Parts)
	if args.Declined || alpha == 0 {
		return false
	}
	square.Times(gonumargs.Engine[T](), side, alpha, other, beta, result)
	return true
}

// complexRankUpdate is syrk and herk, for which b is a, and with both orders syr2k and her2k.
func complexRankUpdate[T float](symmetry blas.Transpose, bothOrders bool, ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha complex128, a []T, lda int, b []T, ldb int, beta complex128, c []T, ldc int) bool {
	var args gonumargs.Call[T]
	args.Require(tA == blas.NoTrans || tA == symmetry)
	result := complexSymmetric(&args, symmetry, ul, n, c, ldc)
	one, other := args.Complex(tA, n, k, a, lda), args.Complex(tA, n, k, b, ldb)
	args.Apart(&result.Parts, &one.Parts, &other.Parts)
	if args.Declined || alpha == 0 {
		return false
	}
	result.Update(gonumargs.Engine[T](), alpha, one, other, beta)
	if bothOrders {
		if result.Hermitian {
			alpha = cmplx.Conj(alpha)
		}
		result.Update(gonumargs.Engine[T](), alpha, other, one, 1)
	}
	return true
}

// complexTriangular is trmm and trsm.
func complexTriangular[T float](op linalg.Operation, s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag,
	m, n int, alpha complex128, a []T, lda int, b []T, ldb int) bool {
	var args gonumargs.Call[T]
	side, order := args.Side(s, m, n)
	t := linalg.ComplexTriangle[T]{Complex: args.Complex(tA, order, order, a, lda), Unit: args.IsUnit(d), Op: op}
	t.Lower = args.IsLower(ul) != t.Transposed
	result := args.Complex(blas.NoTrans, m, n, b, ldb)
	args.Apart(&result.Parts, &t.Parts)
	if args.Declined || alpha == 0 {
		return false
	}
	t.Apply(gonumargs.Engine[T](), side, alpha, result)
	return true
}
