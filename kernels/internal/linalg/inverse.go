package linalg

import "github.com/quern/quern/kernels"

// inverseOfLower returns that of a lower triangle, with zeros above its diagonal.
func (t *Triangle[T]) inverseOfLower(e engine[T], w *Workspace[T]) matrix[T] {
	n := t.Order
	inverse := w.Matrix(n, n)
	alone := e
	alone.Threads = 1
	width := invertedCols
	if n < wantedStrips*width {
		width /= 2
	}
	// Each strip of columns is a solve that starts where its zeros end.
	ShareUneven(TeamForTerms(e, n, n, n/3), ceilDiv(n, width), func(strip int) {
		first := strip * width
		above, below := cutRows(inverse.Block(0, first, n, min(width, n-first)), first)
		Clear(above)
		SetIdentity(below)
		t.from(first).Apply(alone, below)
	})
	return inverse
}

// Invert replaces a regular triangle by its inverse.
func (t Triangle[T]) Invert(e kernels.Engine[T]) {
	if !t.Lower {
		t = t.Transposed()
	}
	var w Workspace[T]
	defer w.Release()
	dst, src := t.Square(), t.inverseOfLower(e, &w)
	if t.Unit {
		dst, src = dst.Block(1, 0, t.Order-1, t.Order-1), src.Block(1, 0, t.Order-1, t.Order-1)
	}
	copyUpper(dst.T(), src.T())
}

// InvertFactored replaces a regular Cholesky factor by the inverse of the original.
func (s Symmetric[T]) InvertFactored(e kernels.Engine[T]) {
	var w Workspace[T]
	defer w.Release()
	l := s.Factor().Transposed()
	s.setToGramOfLower(e, l.inverseOfLower(e, &w))
}

// setToGramOfLower sets s = lᵀ·l, where l has zeros above its diagonal.
func (s *Symmetric[T]) setToGramOfLower(e engine[T], l matrix[T]) {
	if s.Rows <= wholeUpdateOrder {
		s.Update(e, 1, l.T(), l, 0)
		return
	}
	h := halve(s.Rows)
	first, second, corner := s.split(h)
	if s.Lower {
		corner = corner.T()
	}
	lower := l.RowRange(h, l.Rows)
	left, right := cutCols(lower, h)
	first.setToGramOfLower(e, l.Block(0, 0, l.Rows, h))
	Gemm(e, 1, left.T(), right, 0, corner)
	second.setToGramOfLower(e, right)
}

// Invert replaces regular factors by the inverse of the original. It solves for the inverse's rows,
// so that inverse·original is as near to the identity as LAPACK's (Du Croz and Higham, 1992).
func (f LU[T]) Invert(e kernels.Engine[T]) {
	var w Workspace[T]
	defer w.Release()
	u := TriangleOf(f.Matrix).Transposed()
	turned := u.inverseOfLower(e, &w)
	unitLowerOf(f.Matrix).Transposed().Apply(e, turned)
	f.undoExchanges(turned)
	Copy(e, f.Matrix, turned.T())
}
