package kernels

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/quern/quern/kernels/internal/mem"
)

// Check returns an error unless every element of m lies inside Data. The kernels panic on such a matrix.
func (m Matrix[T]) Check() error {
	if !m.sound() {
		return errors.New(m.fault("the matrix"))
	}
	return nil
}

func (m *Matrix[T]) check(name string) {
	if !m.sound() {
		panic("kernels: " + m.fault(name))
	}
}

func (m *Matrix[T]) sound() bool {
	rows, cols := m.stored()
	if rows < 0 || cols < 0 || m.Stride < cols {
		return false
	}
	if rows == 0 || cols == 0 {
		return true
	}
	overflow, lastRow := bits.Mul(uint(rows-1), uint(m.Stride))
	return overflow == 0 && cols <= len(m.Data) && lastRow <= uint(len(m.Data)-cols)
}

// fault says why m is not sound.
func (m *Matrix[T]) fault(name string) string {
	rows, cols := m.stored()
	switch {
	case rows < 0 || cols < 0:
		return fmt.Sprintf("%s has a negative dimension, %d×%d", name, m.Rows, m.Cols)
	case m.Stride < cols:
		return fmt.Sprintf("%s has stride %d, less than its rows of %d", name, m.Stride, cols)
	default:
		return fmt.Sprintf("%s has %d elements, too few for %d rows of %d at stride %d",
			name, len(m.Data), rows, cols, m.Stride)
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
	checkShapes(a, b.Rows, b.Cols, c)
}

// checkShapes is the rest of checkProduct, for a b of so many rows and columns.
func checkShapes[T Float](a *Matrix[T], rows, cols int, c *Matrix[T]) {
	if a.Cols != rows {
		panic(fmt.Sprintf("kernels: a has %d columns, but b has %d rows", a.Cols, rows))
	}
	c.checkPlain("c", a.Rows, cols)
}

// checkElementwise is for work that sets each element of dst from that of src, which has been checked.
func checkElementwise[T Float](dst, src *Matrix[T]) {
	dst.checkPlain("dst", src.Rows, src.Cols)
	checkSameOrApart("dst", dst, "src", src)
	src.noteRead()
	dst.noteWrite()
}

// checkShare panics unless share is from 0 to 1.
func checkShare(name string, share float32) {
	if !(share >= 0 && share <= 1) {
		panic(fmt.Sprintf("kernels: %s is %g, not from 0 to 1", name, share))
	}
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

// noteRead and noteWrite tell the race detector what assembly does to m.

func (m *Matrix[T]) noteRead() {
	if mem.RaceEnabled {
		m.eachStoredRow(mem.NoteRead)
	}
}

func (m *Matrix[T]) noteWrite() {
	if mem.RaceEnabled {
		m.eachStoredRow(mem.NoteWrite)
	}
}

func (m *Matrix[T]) eachStoredRow(visit func([]T)) {
	rows, cols := m.stored()
	if cols == 0 {
		return
	}
	for i := range rows {
		visit(m.Data[i*m.Stride:][:cols])
	}
}
