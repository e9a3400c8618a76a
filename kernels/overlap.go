package kernels

import "github.com/quern/quern/kernels/internal/mem"

// Overlaps reports whether two matrices have an element in common. Disjoint blocks of one matrix do not.
func (m Matrix[T]) Overlaps(other Matrix[T]) bool { return overlap(&m, &other) }

func overlap[T Float](a, b *Matrix[T]) bool {
	if offset := mem.Distance(a.Data, b.Data); offset < uintptr(len(a.Data)) {
		return a.meets(b, int(offset))
	}
	if offset := mem.Distance(b.Data, a.Data); offset < uintptr(len(b.Data)) {
		return b.meets(a, int(offset))
	}
	return false
}

// meets is Overlaps for a matrix that starts at m.Data[offset].
func (m *Matrix[T]) meets(later *Matrix[T], offset int) bool {
	rows, cols := m.stored()
	laterRows, laterCols := later.stored()
	if min(rows, cols, laterRows, laterCols, m.Stride) < 1 {
		return false
	}
	if later.Stride == m.Stride {
		laterRows = 1 // the others fall into the same columns, further down
	}
	for i := range laterRows {
		start := offset + i*later.Stride
		row, col := start/m.Stride, start%m.Stride
		if row >= rows {
			break
		}
		reachesNextRow := col+laterCols > m.Stride && row+1 < rows
		if col < cols || reachesNextRow {
			return true
		}
	}
	return false
}

// sameView reports whether a and b are the same elements in the same arrangement.
func sameView[T Float](a, b *Matrix[T]) bool {
	sameShape := a.Rows == b.Rows && a.Cols == b.Cols && a.transposed == b.transposed
	rows, _ := a.stored()
	return sameShape && mem.Distance(a.Data, b.Data) == 0 && (a.Stride == b.Stride || rows == 1)
}

// checkApartFromVector is checkApart for an operand such as a bias.
func checkApartFromVector[T Float](name string, result *Matrix[T], operandName string, operand []T) {
	row := View(1, len(operand), operand)
	checkApart(name, result, operandName, &row)
}

// checkApart panics if writing the result would change an operand.
func checkApart[T Float](name string, result *Matrix[T], operandName string, operand *Matrix[T]) {
	if overlap(result, operand) {
		panic(overlapError{name, operandName})
	}
}

// checkSameOrApart is checkApart for work that goes element by element, and so may be done in place.
func checkSameOrApart[T Float](name string, result *Matrix[T], operandName string, operand *Matrix[T]) {
	if !sameView(result, operand) {
		checkApart(name, result, operandName, operand)
	}
}

// checkUnshifted is checkSameOrApart for slices of one length. It is small enough to be inlined.
func checkUnshifted[T Float](dst []T, name string, src []T) {
	shift := min(mem.Distance(dst, src), mem.Distance(src, dst))
	if shift != 0 && shift < uintptr(len(dst)) {
		panic(overlapError{"dst", name})
	}
}

type overlapError struct{ result, operand string }

func (e overlapError) Error() string { return "kernels: " + e.result + " overlaps " + e.operand }
