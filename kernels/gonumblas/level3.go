package gonumblas

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels/internal/gonumargs"
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/tiny"
)

// tinySteps returns the distances between the rows of a tiny op(X) and between its columns,
// and how many elements it spans. For bad arguments that is more than any slice has.
func tinySteps(t blas.Transpose, rows, cols, stride int) (row, col int, size uint64) {
	row, col = stride, 1
	if t == blas.Trans {
		rows, cols = cols, rows
		row, col = 1, stride
	}
	if stride < cols || stride > math.MaxInt32 {
		return 0, 0, math.MaxUint64
	}
	return row, col, uint64(rows-1)*uint64(stride) + uint64(cols)
}

func isPlainOrTransposed(t blas.Transpose) bool { return t == blas.NoTrans || t == blas.Trans }

// blocksAreApart reports whether C overlaps neither factor. They may be blocks of one matrix, as LAPACK's are.
func blocksAreApart[T float](p *tiny.Product[T], tA, tB blas.Transpose) bool {
	a, b, c := p.Operands(0)
	result := matrix[T]{Rows: p.M, Cols: p.N, Stride: p.CRow, Data: c}
	overlaps := func(t blas.Transpose, rows, cols, row, col int, data []T) bool {
		if t != blas.NoTrans {
			rows, cols, row = cols, rows, col
		}
		return mem.Cross(c, data) && result.Overlaps(matrix[T]{Rows: rows, Cols: cols, Stride: row, Data: data})
	}
	return !overlaps(tA, p.M, p.K, p.ARow, p.ACol, a) && !overlaps(tB, p.K, p.N, p.BRow, p.BCol, b)
}

func gemm[T float](tA, tB blas.Transpose, m, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	var args gonumargs.Call[T]
	left, right := args.Operand(tA, m, k, a, lda), args.Operand(tB, k, n, b, ldb)
	result := args.Matrix(m, n, c, ldc)
	if args.Declined {
		return false
	}
	if mem.Cross(c, a) || mem.Cross(c, b) {
		left, right = linalg.Detached(left, result), linalg.Detached(right, result)
	}
	ownTranspose := m == n && &a[0] == &b[0] && lda == ldb && (tA == blas.NoTrans) != (tB == blas.NoTrans)
	if ownTranspose && beta == 0 {
		linalg.TimesOwnTranspose(gonumargs.Engine[T](), alpha, left, result)
	} else {
		linalg.Gemm(gonumargs.Engine[T](), alpha, left, right, beta, result)
	}
	return true
}

func symm[T float](s blas.Side, ul blas.Uplo, m, n int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	var args gonumargs.Call[T]
	side, order := args.Side(s, m, n)
	square := args.Symmetric(ul, order, a, lda)
	other, result := args.Matrix(m, n, b, ldb), args.Matrix(m, n, c, ldc)
	args.Apart(&result, &square.Matrix, &other)
	if args.Declined || alpha == 0 {
		return false
	}
	square.Times(gonumargs.Engine[T](), side, alpha, other, beta, result)
	return true
}

func syrk[T float](ul blas.Uplo, tA blas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) bool {
	var args gonumargs.Call[T]
	result := args.Symmetric(ul, n, c, ldc)
	factor := args.Operand(tA, n, k, a, lda)
	args.Apart(&result.Matrix, &factor)
	if args.Declined {
		return false
	}
	result.Update(gonumargs.Engine[T](), alpha, factor, factor.T(), beta)
	return true
}

func syr2k[T float](ul blas.Uplo, tA blas.Transpose, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	var args gonumargs.Call[T]
	result := args.Symmetric(ul, n, c, ldc)
	one, other := args.Operand(tA, n, k, a, lda), args.Operand(tA, n, k, b, ldb)
	args.Apart(&result.Matrix, &one, &other)
	if args.Declined {
		return false
	}
	result.Update(gonumargs.Engine[T](), alpha, one, other.T(), beta)
	result.Update(gonumargs.Engine[T](), alpha, other, one.T(), 1)
	return true
}

// triangularMatrix is trmm and trsm.
func triangularMatrix[T float](op linalg.Operation, s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag,
	m, n int, alpha T, a []T, lda int, b []T, ldb int) bool {
	var args gonumargs.Call[T]
	side, order := args.Side(s, m, n)
	t := linalg.Triangle[T]{Op: op}
	args.Triangle(&t, ul, tA, d, order, a, lda)
	if !gonumargs.Fits(m, n, ldb, len(b)) || args.Declined || alpha == 0 {
		return false
	}
	result := matrix[T]{Rows: m, Cols: n, Stride: ldb, Data: b}
	if mem.Cross(a, b) && result.Overlaps(t.Square()) {
		return false
	}
	if alpha != 1 {
		linalg.Scale(alpha, result)
	}
	switch isTiny := max(m, n) <= linalg.TinyOrder; {
	case isTiny && side == linalg.Left:
		t.ApplyToTiny(linalg.Strided[T]{Data: b, RowStep: ldb, ColStep: 1}, n)
	case side == linalg.Left:
		t.Apply(gonumargs.Engine[T](), result)
	case isTiny:
		turned := t.Transposed()
		turned.ApplyToTiny(linalg.Strided[T]{Data: b, RowStep: 1, ColStep: ldb}, m)
	default:
		t.Transposed().Apply(gonumargs.Engine[T](), result.T())
	}
	return true
}
