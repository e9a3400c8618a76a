// Package linalg is the linear algebra that is built on GEMM: triangular, symmetric and complex matrices, strided
// vectors, and the Cholesky, LU and QR factorisations. The eigenproblems are in the packages under it.
//
// It works on the Engine that it is given, and checks nothing. Operands are not empty, and a result overlaps none of
// them, unless a function says that it may. Whatever fixes the order of a sum follows from the shapes, not the threads.
package linalg

import (
	"iter"
	"math"
	"time"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/vec"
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

// Vectors returns the vector kernels that dispatch chose.
func Vectors[T float]() *vec.Kernels[T] { return vec.For[T](cpu.Chosen) }

// A Workspace is scratch memory for vectors and matrices, until it is released. The zero value is ready.
type Workspace[T float] struct{ mem.Arena[T] }

// Matrix returns one with arbitrary contents.
func (w *Workspace[T]) Matrix(rows, cols int) kernels.Matrix[T] {
	stride := kernels.Stride[T](cols)
	return matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: w.Vector(rows * stride)}
}

// MatrixLike returns a Matrix that is a transposed view if the model is one.
func (w *Workspace[T]) MatrixLike(model kernels.Matrix[T], rows, cols int) kernels.Matrix[T] {
	if model.IsTransposed() {
		return w.Matrix(cols, rows).T()
	}
	return w.Matrix(rows, cols)
}

// Team returns how many threads suit a pass over so many elements.
func Team[T float](e kernels.Engine[T], elements float64) int {
	return pool.Team(time.Duration(elements/elementsPerNanosecond), e.Threads)
}

// TeamForTerms is Team for a product of these sides.
func TeamForTerms[T float](e kernels.Engine[T], m, n, k int) int {
	return Team(e, float64(m)*float64(n)*float64(k)/termsPerElement)
}

// Share cuts n items into pieces of the given length, and has a team call do for each.
func Share(team, n, length int, do func(first, end int)) {
	piece := func(task int) { do(task*length, min((task+1)*length, n)) }
	pool.Run(pool.Func(piece), ceilDiv(n, length), team)
}

// ShareUneven has a team do tasks whose lengths rise or fall. Long and short ones alternate, for even shares.
func ShareUneven(team, tasks int, do func(task int)) {
	Share(team, tasks, 1, func(turn, _ int) {
		if turn%2 == 0 {
			do(turn / 2)
		} else {
			do(tasks - 1 - turn/2)
		}
	})
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Detached returns the operand, or a copy if it overlaps the result.
func Detached[T float](operand, result kernels.Matrix[T]) kernels.Matrix[T] {
	if !operand.Overlaps(result) {
		return operand
	}
	clone := kernels.NewMatrix[T](operand.Rows, operand.Cols)
	kernels.Copy(clone, operand)
	return clone
}

// A span is a range of rows or columns.
type span struct{ first, length int }

func (s span) end() int { return s.first + s.length }

// spans cuts n into pieces of up to the given length.
func spans(n, length int) iter.Seq[span] {
	return func(yield func(span) bool) {
		for first := 0; first < n; first += length {
			if !yield(span{first, min(length, n-first)}) {
				return
			}
		}
	}
}

// halve returns where to cut n in two: near the middle, on a whole number of vectors if n allows.
func halve(n int) int {
	if n <= 2*halvingUnit {
		return n / 2
	}
	return (n/2 + halvingUnit/2) / halvingUnit * halvingUnit
}

// halveInUnits cuts n, which is more than a unit, after about half of its units.
func halveInUnits(n, unit int) int { return ceilDiv(n, unit) / 2 * unit }

func withSign[T float](size, sign T) T { return T(math.Copysign(float64(size), float64(sign))) }

func part[T float](m matrix[T], rows, cols span) matrix[T] {
	return m.Block(rows.first, cols.first, rows.length, cols.length)
}

func cutRows[T float](m matrix[T], h int) (upper, lower matrix[T]) {
	return m.RowRange(0, h), m.RowRange(h, m.Rows)
}

func cutCols[T float](m matrix[T], h int) (left, right matrix[T]) {
	return m.Block(0, 0, m.Rows, h), m.Block(0, h, m.Rows, m.Cols-h)
}
