package linalg

import "github.com/quern/quern/kernels"

// This file has plain loops, for operands too small to repay a call of the kernels.

// Strided is a matrix whose element (i, j) is Data[i*RowStep+j*ColStep]. One of the steps is 1.
type Strided[T float] struct {
	Data             []T
	RowStep, ColStep int
}

// stridedOf returns m's elements, which may be those of a transposed view.
func stridedOf[T float](m kernels.Matrix[T]) Strided[T] {
	if m.IsTransposed() {
		return Strided[T]{m.Data, 1, m.Stride}
	}
	return Strided[T]{m.Data, m.Stride, 1}
}

// At returns where element (i, j) is.
func (s *Strided[T]) At(i, j int) *T { return &s.Data[i*s.RowStep+j*s.ColStep] }

// StridedDot returns the sum of n products, of which the first is x[i]·y[j].
func StridedDot[T float](n int, x []T, i, xStep int, y []T, j, yStep int) (sum T) {
	for range n {
		sum += x[i] * y[j]
		i += xStep
		j += yStep
	}
	return sum
}

// StridedScale multiplies n elements of x by alpha.
func StridedScale[T float](n int, alpha T, x []T, step int) {
	for i := range n {
		x[i*step] *= alpha
	}
}

// AllFinite reports whether a matrix has neither NaN nor Inf.
func AllFinite[T float](rows, cols int, a []T, stride int) bool {
	for i := range rows {
		for _, x := range a[i*stride:][:cols] {
			if x*0 != 0 {
				return false
			}
		}
	}
	return true
}
