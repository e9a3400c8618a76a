package linalg

import (
	"math"
	"slices"

	"github.com/quern/quern/kernels"
)

// A Householder reflector gathers a vector into its first element. If that is far smaller than another, as when their
// rows are in different units, the reflector all but exchanges the two rows, and leaves the rounding errors of the
// large one in the small one. So the eigenproblems exchange such rows first, which is exact (Powell and Reid, 1969).

// An Exchange swaps two rows, or two columns.
type Exchange struct{ Early, Late int }

// PivotFor returns the exchange that a vector needs before it is reflected. It starts at the given row or column.
func PivotFor(x []float64, first int) (pivot Exchange, needed bool) {
	largest := Vectors[float64]().LargestMagnitude(x)
	if !(largest > pivotRatio*math.Abs(x[0])) {
		return pivot, false
	}
	return Exchange{first, first + slices.IndexFunc(x, func(x float64) bool { return math.Abs(x) == largest })}, true
}

// Plus returns the same exchange in a matrix that has so many more rows at its top.
func (x Exchange) Plus(rows int) Exchange { return Exchange{x.Early + rows, x.Late + rows} }

// OfRows swaps those of m, which may be a transposed view.
func (x Exchange) OfRows(m kernels.Matrix[float64]) {
	if !m.IsTransposed() {
		Vectors[float64]().Swap(m.Row(x.Early), m.Row(x.Late))
		return
	}
	for j := range m.Cols {
		column := m.Data[j*m.Stride:]
		column[x.Early], column[x.Late] = column[x.Late], column[x.Early]
	}
}

// OfColumns swaps those of m, which may be a transposed view.
func (x Exchange) OfColumns(m kernels.Matrix[float64]) { x.OfRows(m.T()) }

// OfTriangle swaps rows and columns of a symmetric matrix that a plain upper triangle holds.
func (x Exchange) OfTriangle(a kernels.Matrix[float64]) {
	x.OfColumns(a.RowRange(0, x.Early))
	early, late := a.Row(x.Early), a.Row(x.Late)
	early[x.Early], late[x.Late] = late[x.Late], early[x.Early]
	for i := x.Early + 1; i < x.Late; i++ {
		between := &a.Data[i*a.Stride+x.Late]
		early[i], *between = *between, early[i]
	}
	Vectors[float64]().Swap(early[x.Late+1:], late[x.Late+1:])
}

// Exchanges are in the order in which they were made.
type Exchanges []Exchange

// Undo takes the rows of m back to where they were before the exchanges.
func (all Exchanges) Undo(m kernels.Matrix[float64]) {
	for _, x := range slices.Backward(all) {
		x.OfRows(m)
	}
}
