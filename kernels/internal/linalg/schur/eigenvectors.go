package schur

import (
	"math"
	"slices"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/vec"
)

// With a matrix of size 1, no divisor under leastDivisor and no element over greatestElement, nothing overflows.
const leastDivisor, greatestElement = 0x1p-600, 0x1p300

// eigenvectors finds those that are wanted from the Schur form, which it spoils.
func (f *form) eigenvectors(b balancing, left, right matrix) {
	n := f.h.Rows
	linalg.Scale(linalg.UnitScale(linalg.Largest(f.engine, f.h)), f.h)
	if right.Rows > 0 {
		f.solveStrips(b, right, false)
	}
	if left.Rows == 0 {
		return
	}
	// Left vectors are the right ones of the transpose, which is triangular again when it is taken from its last row.
	var w workspace
	defer w.Release()
	mirrored := w.Matrix(n, n)
	linalg.Copy(f.engine, mirrored, f.h.T())
	for i := range n {
		copy(f.h.Row(i), mirrored.Row(n-1-i))
		slices.Reverse(f.h.Row(i))
	}
	for i := range n / 2 {
		vectors.Swap(f.basis.Row(i), f.basis.Row(n-1-i))
	}
	f.solveStrips(b, left, true)
}

// edge returns a row, or the next if a block spans the two.
func (f *form) edge(i int) int {
	if i >= f.h.Rows {
		return f.h.Rows
	}
	if i > 0 && f.at(i, i-1) != 0 {
		return i + 1
	}
	return i
}

// solveStrips has each thread take a strip of vectors all the way to dst.
func (f *form) solveStrips(b balancing, dst matrix, mirrored bool) {
	n := f.h.Rows
	alone := f.engine
	alone.Threads = 1
	strips := (n + stripVectors - 1) / stripVectors
	linalg.ShareUneven(linalg.TeamForTerms(f.engine, n, n, n), strips, func(index int) {
		var w workspace
		defer w.Release()
		first, end := f.edge(index*stripVectors), f.edge((index+1)*stripVectors)
		s := strip{form: f, first: first, x: w.Matrix(end, end-first)}
		s.solve(alone)
		rows := w.Matrix(end-first, n)
		linalg.Gemm(alone, 1, s.x.T(), f.basis.RowRange(0, end), 0, rows)
		if mirrored {
			for i := range rows.Rows / 2 {
				vectors.Swap(rows.Row(i), rows.Row(rows.Rows-1-i))
			}
		}
		for j := first; j < end; j += f.blockFrom(j) {
			count, row := f.blockFrom(j), j-first
			if mirrored {
				row = end - j - count
			}
			normalize(rows.RowRange(row, row+count), b, mirrored)
		}
		if mirrored {
			first = n - end
		}
		kernels.Copy(dst.Block(0, first, n, rows.Rows), rows.T())
	})
}

// A strip is the Schur form's own vectors for the values from first on, as the columns of x.
// A pair has the real and the imaginary part of its first vector.
type strip struct {
	*form
	first  int
	x      matrix
	values []complex128
}

// solve substitutes from the last row up. Each block of rows gets the terms of those below it from one product.
func (s *strip) solve(e engine) {
	linalg.Clear(s.x)
	end := s.x.Rows
	for j := s.first; j < end; j++ {
		s.values = append(s.values, s.value(j))
	}
	for bottom := end; bottom > 0; {
		top := s.edge(max(0, bottom-blockRows))
		beside := s.h.Block(top, bottom, bottom-top, end-bottom)
		e.Gemm(-1, beside, s.x.RowRange(bottom, end), 0, s.x.RowRange(top, bottom))
		for known := bottom; known > top; {
			i := known - s.blockUpTo(known)
			if known < bottom {
				for row := i; row < known; row++ {
					factors := vec.Run(s.h.Row(row)[known:bottom])
					vectors.AddRows(s.x.Row(row), s.x.Data[known*s.x.Stride:], s.x.Stride, factors, -1, 1)
				}
			}
			s.finishRows(i, known-i)
			known = i
		}
		bottom = top
	}
}

// finishRows solves with the diagonal block at row i, for each vector that reaches below it, and starts its own.
func (s *strip) finishRows(i, order int) {
	upper, lower := s.x.Row(i), s.x.Row(i+order-1)
	if i >= s.first {
		s.start(i, order)
	}
	for j := max(0, i+order-s.first); j < s.x.Cols; {
		value := s.values[j]
		width := 1
		x, y := complex(upper[j], 0), complex(lower[j], 0)
		if imag(value) != 0 {
			width = 2
			x, y = complex(upper[j], upper[j+1]), complex(lower[j], lower[j+1])
		}
		// A divisor that is all rounding errors is raised to their size.
		least := max(ulp*size(value), leastDivisor)
		diagonal := complex(s.at(i, i), 0) - value
		if order == 1 {
			x *= reciprocal(diagonal, least)
			y = x
		} else {
			x, y = solveBlock(diagonal, s.at(i, i+1), s.at(i+1, i), x, y, least)
		}
		upper[j], lower[j] = real(x), real(y)
		if width == 2 {
			upper[j+1], lower[j+1] = imag(x), imag(y)
		}
		if grown := size(x) + size(y); grown > greatestElement {
			linalg.Scale(1/grown, s.x.Block(0, j, s.x.Rows, width))
		}
		j += width
	}
}

// start writes the vector of a diagonal block by itself, with no element over 1.
func (s *strip) start(i, order int) {
	j := i - s.first
	if order == 1 {
		s.x.Row(i)[j] = 1
		return
	}
	above, below, im := s.at(i, i+1), s.at(i+1, i), imag(s.values[j])
	if math.Abs(above) >= math.Abs(below) {
		s.x.Row(i)[j], s.x.Row(i + 1)[j+1] = 1, im/above
	} else {
		s.x.Row(i)[j], s.x.Row(i + 1)[j+1] = -im/below, 1
	}
}

// reciprocal takes a divisor under least for that. Go's own division is several times slower.
func reciprocal(x complex128, least float64) complex128 {
	length := size(x)
	if length < least {
		return complex(1/least, 0)
	}
	scale := 1 / length
	re, im := real(x)*scale, imag(x)*scale
	scale /= re*re + im*im
	return complex(re*scale, -im*scale)
}

// solveBlock solves with the matrix (diagonal, above; below, diagonal), whose largest element is the first pivot.
func solveBlock(diagonal complex128, above, below float64, x, y complex128, least float64) (complex128, complex128) {
	b, c := complex(above, 0), complex(below, 0)
	switch largest := max(math.Abs(above), math.Abs(below)); {
	case size(diagonal) >= largest:
		return eliminate(diagonal, b, c, diagonal, x, y, least)
	case math.Abs(below) == largest:
		return eliminate(c, diagonal, diagonal, b, y, x, least)
	default:
		y, x = eliminate(b, diagonal, diagonal, c, x, y, least)
		return x, y
	}
}

// eliminate solves with the matrix (a, b; c, d), without pivoting.
func eliminate(a, b, c, d, x, y complex128, least float64) (complex128, complex128) {
	inverse := reciprocal(a, least)
	multiplier := c * inverse
	y = (y - multiplier*x) * reciprocal(d-multiplier*b, least)
	return x*inverse - b*inverse*y, y
}

// normalize undoes the balancing of a vector in one row or two, and gives it the length 1 and a real largest element.
func normalize(parts matrix, b balancing, left bool) {
	bringNearOne := func() { linalg.Scale(linalg.UnitScale(linalg.Largest(engine{Threads: 1}, parts)), parts) }
	bringNearOne()
	for i := range parts.Rows {
		b.undo(parts.Row(i), left)
	}
	bringNearOne()
	var squares float64
	for i := range parts.Rows {
		squares += vectors.Dot(parts.Row(i), parts.Row(i))
	}
	linalg.Scale(1/math.Sqrt(squares), parts)
	if parts.Rows == 1 {
		return
	}
	re, im := parts.Row(0), parts.Row(1)
	largest, top := 0, 0.0
	for i := range re {
		if square := re[i]*re[i] + im[i]*im[i]; square > top {
			largest, top = i, square
		}
	}
	cos, sin, _ := helpers.Dlartg(re[largest], im[largest])
	vectors.Rotate(re, im, cos, sin)
	im[largest] = 0
}
