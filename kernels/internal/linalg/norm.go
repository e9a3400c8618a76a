package linalg

import (
	"slices"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/vec"
)

// A Norm is the largest sum of magnitudes in a column of a matrix, or in a row.
type Norm bool

// The norms.
const (
	ColumnSums Norm = false
	RowSums    Norm = true
)

// NormOf returns the norm of a plain matrix.
func NormOf[T float](norm Norm, a kernels.Matrix[T]) (top T) {
	vectors := Vectors[T]()
	if norm == RowSums {
		for i := range a.Rows {
			top = max(top, vectors.SumMagnitudes(a.Row(i)))
		}
		return top
	}
	var w Workspace[T]
	defer w.Release()
	sums := w.Vector(a.Cols)
	clear(sums)
	for i := range a.Rows {
		vectors.AddMagnitudes(sums, a.Row(i))
	}
	return slices.Max(sums)
}

// Norm returns that of a triangle whose rows lie as such.
func (t *Triangle[T]) Norm(norm Norm) T {
	return t.largestSum(norm == RowSums, norm == ColumnSums)
}

// Norm returns either norm, as they are the same.
func (s Symmetric[T]) Norm() T {
	t := TriangleOf(s.Matrix)
	t.Lower = s.Lower
	return t.largestSum(true, true)
}

// largestSum adds to each magnitude on the diagonal those beside it in its row, in its column, or both.
func (t *Triangle[T]) largestSum(rows, columns bool) T {
	var w Workspace[T]
	defer w.Release()
	vectors := Vectors[T]()
	rowSums, columnSums := w.Vector(t.Order), w.Vector(t.Order)
	clear(columnSums)
	for i := range t.Order {
		beside := besideIn(t.whole(), span{i, 1}, t.Lower)
		row := t.Data[i*t.RowStep:][beside.first:beside.end()]
		sum := vectors.AddMagnitudes(columnSums[beside.first:beside.end()], row)
		rowSums[i] = vec.Abs(t.diagonal(i))
		if rows {
			rowSums[i] += sum
		}
	}
	if columns {
		vectors.AddScaled(rowSums, rowSums, 1, columnSums)
	}
	return slices.Max(rowSums)
}
