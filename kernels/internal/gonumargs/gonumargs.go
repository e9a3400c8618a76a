// Package gonumargs turns the arguments of gonum's BLAS and LAPACK into views. It never panics: a call
// with a bad or empty argument is declined, so that gonum can answer it in its own way.
package gonumargs

import (
	"math/bits"

	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/mem"
)

// A Call notes whether any of its arguments is bad or empty.
type Call[T kernels.Float] struct{ Declined bool }

// Require declines the call unless ok.
func (c *Call[T]) Require(ok bool) { c.Declined = c.Declined || !ok }

// Fits reports whether a matrix is not empty, and lies within a slice of the given length.
func Fits(rows, cols, stride, length int) bool {
	overflow, lastRow := bits.Mul(uint(rows-1), uint(stride))
	return rows > 0 && cols > 0 && stride >= cols && length >= cols && overflow == 0 && lastRow <= uint(length-cols)
}

// Matrix returns a plain view.
func (c *Call[T]) Matrix(rows, cols int, data []T, stride int) kernels.Matrix[T] {
	c.Require(Fits(rows, cols, stride, len(data)))
	return kernels.Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: data}
}

// Transposes reports whether t asks for a transpose.
func (c *Call[T]) Transposes(t blas.Transpose) bool {
	c.Require(t == blas.NoTrans || t == blas.Trans || t == blas.ConjTrans)
	return t != blas.NoTrans
}

// IsLower reports whether ul names the lower triangle.
func (c *Call[T]) IsLower(ul blas.Uplo) bool {
	c.Require(ul == blas.Lower || ul == blas.Upper)
	return ul == blas.Lower
}

// IsUnit reports whether d stands for a diagonal of ones.
func (c *Call[T]) IsUnit(d blas.Diag) bool {
	c.Require(d == blas.Unit || d == blas.NonUnit)
	return d == blas.Unit
}

// Operand returns op(data), which is rows×cols.
func (c *Call[T]) Operand(t blas.Transpose, rows, cols int, data []T, stride int) kernels.Matrix[T] {
	if c.Transposes(t) {
		return c.Matrix(cols, rows, data, stride).T()
	}
	return c.Matrix(rows, cols, data, stride)
}

// Triangle sets all of t but its operation to op(data). Small solves cannot afford to have it returned.
func (c *Call[T]) Triangle(t *linalg.Triangle[T], ul blas.Uplo, tA blas.Transpose, d blas.Diag,
	n int, data []T, stride int) {
	c.Require(Fits(n, n, stride, len(data)))
	transposed := c.Transposes(tA)
	t.Data, t.Order = data, n
	t.RowStep, t.ColStep = stride, 1
	if transposed {
		t.RowStep, t.ColStep = 1, stride
	}
	t.Lower = c.IsLower(ul) != transposed
	t.Unit = c.IsUnit(d)
}

// Vector returns one with any increment but 0.
func (c *Call[T]) Vector(n int, data []T, increment int) linalg.Vector[T] {
	column := c.Matrix(n, 1, data, max(increment, -increment))
	return linalg.Vector[T]{Matrix: column, Backwards: increment < 0}
}

// Symmetric returns a matrix that is known by one triangle.
func (c *Call[T]) Symmetric(ul blas.Uplo, n int, data []T, stride int) linalg.Symmetric[T] {
	return linalg.Symmetric[T]{Matrix: c.Matrix(n, n, data, stride), Lower: c.IsLower(ul)}
}

// Side returns where a square matrix stands beside an m×n one, and its order.
func (c *Call[T]) Side(s blas.Side, m, n int) (side linalg.Side, order int) {
	c.Require(s == blas.Left || s == blas.Right)
	if s == blas.Left {
		return linalg.Left, m
	}
	return linalg.Right, n
}

// Complex returns op(data), which is rows×cols. data has the two parts of each element, but stride counts elements.
func (c *Call[T]) Complex(t blas.Transpose, rows, cols int, data []T, stride int) linalg.Complex[T] {
	transposed := c.Transposes(t)
	if transposed {
		rows, cols = cols, rows
	}
	c.Require(Fits(rows, cols, stride, len(data)/2))
	if rows == 1 {
		stride = cols // any other might overflow
	}
	parts := kernels.Matrix[T]{Rows: rows, Cols: 2 * cols, Stride: 2 * stride, Data: data}
	return linalg.Complex[T]{Parts: parts, Transposed: transposed, Conjugated: t == blas.ConjTrans}
}

// Apart declines a call whose result overlaps an operand.
// BLAS forbids that, and a program may rely on what gonum makes of it.
func (c *Call[T]) Apart(result *kernels.Matrix[T], operands ...*kernels.Matrix[T]) {
	for _, operand := range operands {
		// Cross is the quicker test, and spares most calls the exact one.
		if !c.Declined && mem.Cross(result.Data, operand.Data) {
			c.Declined = result.Overlaps(*operand)
		}
	}
}
