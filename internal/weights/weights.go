// Package weights looks after a model's matrices for its trainers and files. Any of them may be a transposed view.
package weights

import (
	"errors"
	"math"
	"slices"

	"github.com/quern/quern/kernels"
)

type matrix = kernels.Matrix[float32]

// ErrNotFinite refuses a model that holds NaN or an infinity.
var ErrNotFinite = errors.New("some weights are NaN or infinite")

// A Set is all of a model's matrices, with each bias as one row, in a fixed order.
type Set []matrix

// Within reports whether all elements are from −limit to limit.
func (s Set) Within(limit float32) bool {
	for _, m := range s {
		if row, _ := FirstOutside(m, -limit, limit); row >= 0 {
			return false
		}
	}
	return true
}

// CheckFinite returns [ErrNotFinite] or nil.
func (s Set) CheckFinite() error {
	if !s.Within(math.MaxFloat32) {
		return ErrNotFinite
	}
	return nil
}

// CopyFrom sets each matrix to its counterpart.
func (s Set) CopyFrom(other Set) {
	for i, m := range s {
		kernels.Copy(m, other[i])
	}
}

// AreZero reports whether the matrices hold nothing but zeros.
func AreZero(matrices ...matrix) bool { return Set(matrices).Within(0) }

// FirstOutside returns the place of the first element in memory that is NaN or not from low to high, or −1 and −1.
func FirstOutside(m matrix, low, high float32) (row, col int) {
	if m.IsTransposed() {
		col, row = FirstOutside(m.T(), low, high)
		return row, col
	}
	for i := range m.Rows {
		if j := kernels.FirstOutside(m.Row(i), low, high); j >= 0 {
			return i, j
		}
	}
	return -1, -1
}

// Clone returns a copy of m that is not a transposed view.
func Clone(m matrix) kernels.Matrix[float32] {
	clone := kernels.NewMatrix[float32](m.Rows, m.Cols)
	kernels.Copy(clone, m)
	return clone
}

// Ones returns a row of n ones. Times a matrix, it sums the rows.
func Ones(n int) kernels.Matrix[float32] { return kernels.View(1, n, slices.Repeat([]float32{1}, n)) }
