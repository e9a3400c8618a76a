package gonumblas

import (
	"math/bits"

	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/mem"
)

type (
	float           = kernels.Float
	matrix[T float] = kernels.Matrix[T]
	engine[T float] = kernels.Engine[T]
)

// arguments turns BLAS arguments into views, and notes whether any is bad or empty.
type arguments[T float] struct{ declined bool }

func (a *arguments[T]) require(ok bool) { a.declined = a.declined || !ok }

func fits(rows, cols, stride, length int) bool {
	overflow, lastRow := bits.Mul(uint(rows-1), uint(stride))
	return rows > 0 && cols > 0 && stride >= cols && length >= cols && overflow == 0 && lastRow <= uint(length-cols)
}

func (a *arguments[T]) matrix(rows, cols int, data []T, stride int) matrix[T] {
	a.require(fits(rows, cols, stride, len(data)))
	return matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: data}
}

// operand returns op(data), which is rows×cols.
func (a *arguments[T]) operand(t blas.Transpose, rows, cols int, data []T, stride int) matrix[T] {
	if t == blas.NoTrans {
		return a.matrix(rows, cols, data, stride)
	}
	a.require(t == blas.Trans || t == blas.ConjTrans)
	return a.matrix(cols, rows, data, stride).T()
}

// describe is operand for plain loops, which cannot afford to copy views about. It reports whether all is well.
func describe[T float](s *linalg.Strided[T], t blas.Transpose, rows, cols int, data []T, stride int) bool {
	s.Data = data
	if t == blas.NoTrans {
		s.RowStep, s.ColStep = stride, 1
		return fits(rows, cols, stride, len(data))
	}
	s.RowStep, s.ColStep = 1, stride
	return (t == blas.Trans || t == blas.ConjTrans) && fits(cols, rows, stride, len(data))
}

// describeTriangle is describe for op(A), where A is triangular.
func describeTriangle[T float](t *linalg.Triangle[T], ul blas.Uplo, tA blas.Transpose, d blas.Diag,
	n int, a []T, lda int) bool {
	t.Order = n
	t.Lower = (ul == blas.Lower) == (tA == blas.NoTrans)
	t.Unit = d == blas.Unit
	known := (ul == blas.Lower || ul == blas.Upper) && (d == blas.Unit || d == blas.NonUnit)
	return known && describe(&t.Strided, tA, n, n, a, lda)
}

func (a *arguments[T]) vector(n int, data []T, increment int) linalg.Vector[T] {
	column := a.matrix(n, 1, data, max(increment, -increment))
	return linalg.Vector[T]{Matrix: column, Backwards: increment < 0}
}

func (a *arguments[T]) symmetric(ul blas.Uplo, n int, data []T, stride int) linalg.Symmetric[T] {
	a.require(ul == blas.Lower || ul == blas.Upper)
	return linalg.Symmetric[T]{Matrix: a.matrix(n, n, data, stride), Lower: ul == blas.Lower}
}

// side returns where a square matrix stands beside an m×n one, and its order.
func (a *arguments[T]) side(s blas.Side, m, n int) (side linalg.Side, order int) {
	a.require(s == blas.Left || s == blas.Right)
	if s == blas.Left {
		return linalg.Left, m
	}
	return linalg.Right, n
}

// apart declines a call whose result overlaps an operand.
// BLAS forbids that, and a program may rely on what gonum makes of it.
func (a *arguments[T]) apart(result *matrix[T], operands ...*matrix[T]) {
	for _, operand := range operands {
		// Cross is the quicker test, and spares most calls the exact one.
		if !a.declined && mem.Cross(result.Data, operand.Data) {
			a.declined = result.Overlaps(*operand)
		}
	}
}
