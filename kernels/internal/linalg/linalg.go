// Package linalg is the linear algebra that is built on GEMM: triangular and symmetric matrices, and strided vectors.
//
// It works on the Engine that it is given, and checks nothing. Operands are not empty, and a result
// overlaps none of them unless a function says that it may.
package linalg

import (
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/mem"
)

type (
	float           = kernels.Float
	matrix[T float] = kernels.Matrix[T]
	engine[T float] = kernels.Engine[T]
)

// A Side is where a square matrix stands in a product.
type Side bool

// The sides.
const (
	Left  Side = true
	Right Side = false
)

// borrow returns a matrix with arbitrary contents, and the loan of its memory.
func borrow[T float](rows, cols int) (matrix[T], *mem.Scratch[T]) {
	stride := kernels.Stride[T](cols)
	loan := mem.Borrow[T](rows * stride)
	return matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: loan.Data}, loan
}

// Detached returns the operand, or a copy if it overlaps the result.
func Detached[T float](operand, result kernels.Matrix[T]) kernels.Matrix[T] {
	if !operand.Overlaps(result) {
		return operand
	}
	clone := kernels.NewMatrix[T](operand.Rows, operand.Cols)
	kernels.Copy(clone, operand)
	return clone
}

// halve returns where to cut n in two: near the middle, on a whole number of vectors if n allows.
func halve(n int) int {
	if n <= 2*halvingUnit {
		return n / 2
	}
	return (n/2 + halvingUnit/2) / halvingUnit * halvingUnit
}

func cutRows[T float](m matrix[T], h int) (upper, lower matrix[T]) {
	return m.RowRange(0, h), m.RowRange(h, m.Rows)
}

func cutCols[T float](m matrix[T], h int) (left, right matrix[T]) {
	return m.Block(0, 0, m.Rows, h), m.Block(0, h, m.Rows, m.Cols-h)
}
