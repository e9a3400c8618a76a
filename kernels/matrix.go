package kernels

import (
	"fmt"

	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/nonzero"
)

// Float is the element types that the kernels work on.
type Float interface{ float32 | float64 }

// A Matrix is a row-major view of a slice: element (i, j) is Data[i*Stride+j].
// Copying a Matrix copies the view, not the elements.
type Matrix[T Float] struct {
	Rows, Cols int
	Stride     int
	Data       []T

	transposed bool           // element (i, j) is Data[j*Stride+i]
	nonzeros   *nonzero.Index // set in a view from Sparse
}

// NewMatrix returns a matrix of zeros, laid out as the kernels like it: see [Stride].
func NewMatrix[T Float](rows, cols int) Matrix[T] {
	stride := Stride[T](cols)
	return Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: NewVector[T](rows * stride)}
}

// View returns the matrix whose rows lie one after another in data.
func View[T Float](rows, cols int, data []T) Matrix[T] {
	return Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: data}
}

// NewVector returns n zeros that start on a cache line.
func NewVector[T Float](n int) []T { return mem.Aligned[T](n) }

// Stride returns a fast stride for rows of cols elements: an odd number of cache
// lines, so that rows start on a line and spread over all the sets of a cache.
func Stride[T Float](cols int) int {
	lines := ceilDiv(cols, mem.PerLine[T]()) | 1
	return lines * mem.PerLine[T]()
}

// T returns the transpose as a view, for use as a factor of a product.
func (m Matrix[T]) T() Matrix[T] {
	m.Rows, m.Cols = m.Cols, m.Rows
	m.transposed = !m.transposed
	return m
}

// IsTransposed reports whether m is a view from [Matrix.T], whose element (i, j) is Data[j*Stride+i].
func (m Matrix[T]) IsTransposed() bool { return m.transposed }

// At returns element (i, j).
func (m Matrix[T]) At(i, j int) T {
	if uint(i) >= uint(m.Rows) || uint(j) >= uint(m.Cols) {
		panic(badElement{i, j, m.Rows, m.Cols})
	}
	return m.from(i, j)[0]
}

// Row returns row i of a matrix that is not a transposed view.
func (m Matrix[T]) Row(i int) []T {
	if m.transposed {
		panic("kernels: Row of a transposed view")
	}
	if uint(i) >= uint(m.Rows) {
		panic(badRow{i, m.Rows})
	}
	// The capacity is cut first, because slicing alone would reach past the length of Data.
	return m.Data[i*m.Stride : len(m.Data) : len(m.Data)][:m.Cols:m.Cols]
}

// These word a panic only when it is printed, so that At and Row stay small enough to be inlined.
type (
	badElement struct{ i, j, rows, cols int }
	badRow     struct{ i, rows int }
)

func (b badElement) Error() string {
	return fmt.Sprintf("kernels: element (%d, %d) is outside a %d×%d matrix", b.i, b.j, b.rows, b.cols)
}

func (b badRow) Error() string {
	return fmt.Sprintf("kernels: row %d is outside a matrix of %d rows", b.i, b.rows)
}

// Block returns a view of the rows×cols elements that start at (i, j).
func (m Matrix[T]) Block(i, j, rows, cols int) Matrix[T] {
	if i|j|rows|cols < 0 || rows > m.Rows-i || cols > m.Cols-j {
		panic(fmt.Sprintf("kernels: a %d×%d block at (%d, %d) is outside a %d×%d matrix",
			rows, cols, i, j, m.Rows, m.Cols))
	}
	m.narrow(i, j, rows, cols)
	m.nonzeros = nil
	return m
}

// RowRange returns a view of rows first to end−1.
func (m Matrix[T]) RowRange(first, end int) Matrix[T] { return m.Block(first, 0, end-first, m.Cols) }

// narrow is Block in place and unchecked.
func (m *Matrix[T]) narrow(i, j, rows, cols int) {
	if rows > 0 && cols > 0 {
		m.Data = m.from(i, j)
	}
	m.Rows, m.Cols = rows, cols
}

// steps returns how far apart in Data the rows are, and the columns.
func (m *Matrix[T]) steps() (row, col int) {
	if m.transposed {
		return 1, m.Stride
	}
	return m.Stride, 1
}

// from returns the data that starts at element (i, j).
func (m *Matrix[T]) from(i, j int) []T {
	if m.transposed {
		i, j = j, i
	}
	return m.Data[i*m.Stride+j:]
}

// stored returns the dimensions of the matrix as it lies in memory.
func (m *Matrix[T]) stored() (rows, cols int) {
	if m.transposed {
		return m.Cols, m.Rows
	}
	return m.Rows, m.Cols
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
func roundUp(a, b int) int { return ceilDiv(a, b) * b }
