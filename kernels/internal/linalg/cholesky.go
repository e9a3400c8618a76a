package linalg

import (
	"math"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/vec"
)

// upper returns s so that its stored triangle is the upper one.
func (s *Symmetric[T]) upper() matrix[T] {
	if s.Lower {
		return s.T()
	}
	return s.Matrix
}

// Factor returns the U that Cholesky has left in s, for solving.
func (s Symmetric[T]) Factor() Triangle[T] { return TriangleOf(s.upper()) }

// Cholesky replaces s by U or Uᵀ, where s = Uᵀ·U. It gives up, and reports false, if s is not positive definite.
func (s Symmetric[T]) Cholesky(e kernels.Engine[T]) bool {
	if s.Rows <= choleskyOrder {
		return s.choleskyOfBlock()
	}
	first, second, corner := s.split(halve(s.Rows))
	if !first.Cholesky(e) {
		return false
	}
	if s.Lower {
		corner = corner.T()
	}
	first.Factor().Transposed().Apply(e, corner)
	second.Update(e, -1, corner.T(), corner, 1)
	return second.Cholesky(e)
}

func (s *Symmetric[T]) choleskyOfBlock() bool {
	if !s.Lower {
		return choleskyByRows(s.Matrix)
	}
	var w Workspace[T]
	defer w.Release()
	turned := w.Matrix(s.Rows, s.Rows)
	copyUpper(turned, s.T())
	ok := choleskyByRows(turned)
	copyUpper(s.T(), turned)
	return ok
}

// choleskyByRows finishes one row of U after another, from those above it.
func choleskyByRows[T float](u matrix[T]) bool {
	vectors := Vectors[T]()
	for i := range u.Rows {
		row := u.Row(i)[i:]
		above := vec.Factors[T]{First: &u.Data[i], Step: u.Stride, Count: i}
		vectors.AddRows(row, u.Data[i:], u.Stride, above, -1, 1)
		if !(row[0] > 0) {
			return false
		}
		root := T(math.Sqrt(float64(row[0])))
		vectors.Scale(row, 1/root)
		row[0] = root
	}
	return true
}

// copyUpper copies the upper triangle between square views, and touches nothing else.
func copyUpper[T float](dst, src matrix[T]) {
	if n := dst.Rows; n > elementOrder {
		h := halve(n)
		copyUpper(dst.Block(0, 0, h, h), src.Block(0, 0, h, h))
		kernels.Copy(dst.Block(0, h, h, n-h), src.Block(0, h, h, n-h))
		copyUpper(dst.Block(h, h, n-h, n-h), src.Block(h, h, n-h, n-h))
		return
	}
	to, from := stridedOf(dst), stridedOf(src)
	for i := range dst.Rows {
		for j := i; j < dst.Cols; j++ {
			*to.At(i, j) = *from.At(i, j)
		}
	}
}

// CholeskyChain returns the solves that make up one with s, which holds its factor.
func (s Symmetric[T]) CholeskyChain() Chain[T] {
	u := s.Factor()
	return Chain[T]{u.Transposed(), u}
}
