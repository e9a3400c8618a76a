package kernels

import (
	"fmt"
	"math/bits"
)

// check panics unless every element of m lies inside its slice.
func (m *Matrix[T]) check(name string) {
	rows, cols := m.stored()
	switch {
	case rows < 0 || cols < 0:
		panic(fmt.Sprintf("kernels: %s has a negative dimension, %d×%d", name, m.Rows, m.Cols))
	case m.Stride < cols:
		panic(fmt.Sprintf("kernels: %s has stride %d, less than its rows of %d", name, m.Stride, cols))
	case rows == 0 || cols == 0:
		return
	}
	overflow, lastRow := bits.Mul(uint(rows-1), uint(m.Stride))
	if overflow != 0 || cols > len(m.Data) || lastRow > uint(len(m.Data)-cols) {
		panic(fmt.Sprintf("kernels: %s has %d elements, too few for %d rows of %d at stride %d", name, len(m.Data), rows, cols, m.Stride))
	}
}

// checkPlain is check for a matrix that must have this shape and must not be a transposed view.
func (m *Matrix[T]) checkPlain(name string, rows, cols int) {
	m.check(name)
	if m.transposed {
		panic(fmt.Sprintf("kernels: %s must not be a transposed view", name))
	}
	if m.Rows != rows || m.Cols != cols {
		panic(fmt.Sprintf("kernels: %s is %d×%d, not %d×%d", name, m.Rows, m.Cols, rows, cols))
	}
}

func checkProduct[T Float](a, b, c *Matrix[T]) {
	a.check("a")
	b.check("b")
	if a.Cols != b.Rows {
		panic(fmt.Sprintf("kernels: a has %d columns, but b has %d rows", a.Cols, b.Rows))
	}
	c.checkPlain("c", a.Rows, b.Cols)
}

func checkLength(name string, length, want int) {
	if length != want {
		wrongLength(name, length, want)
	}
}

// wrongLength stands apart so that checkLength is inlined.
func wrongLength(name string, length, want int) {
	panic(fmt.Sprintf("kernels: %s has %d elements, not %d", name, length, want))
}
