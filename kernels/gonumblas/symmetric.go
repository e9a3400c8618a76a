package gonumblas

import "github.com/quern/quern/kernels"

// A symmetric matrix is known by one triangle. The other is never touched.
type symmetric[T float] struct {
	matrix[T]
	lower bool
}

// split cuts s after row and column h. corner is the stored block beside the diagonal.
func (s symmetric[T]) split(h int) (first, second symmetric[T], corner matrix[T]) {
	rest := s.Rows - h
	if corner = s.Block(0, h, h, rest); s.lower {
		corner = s.Block(h, 0, rest, h)
	}
	return symmetric[T]{s.Block(0, 0, h, h), s.lower}, symmetric[T]{s.Block(h, h, rest, rest), s.lower}, corner
}

// stored returns the part of m's row i that lies in s's triangle.
func (s symmetric[T]) stored(m *matrix[T], i int) []T {
	if s.lower {
		return m.Data[i*m.Stride:][:i+1]
	}
	return m.Data[i*m.Stride+i:][:m.Cols-i]
}

// update sets the triangle to alpha·a·b + beta·s.
func (s symmetric[T]) update(alpha T, a, b matrix[T], beta T) {
	const smallestSplit = 64
	n, k := s.Rows, a.Cols
	if n <= smallestSplit {
		s.updateThroughScratch(alpha, a, b, beta)
		return
	}
	h := halve(n)
	first, second, corner := s.split(h)
	a1, a2, b1, b2 := a.RowRange(0, h), a.RowRange(h, n), b.Block(0, 0, k, h), b.Block(0, h, k, n-h)
	first.update(alpha, a1, b1, beta)
	if s.lower {
		kernels.Gemm(alpha, a2, b1, beta, corner)
	} else {
		kernels.Gemm(alpha, a1, b2, beta, corner)
	}
	second.update(alpha, a2, b2, beta)
}

func (s symmetric[T]) updateThroughScratch(alpha T, a, b matrix[T], beta T) {
	square := borrow[T](s.Rows, s.Rows)
	kernels.Gemm(alpha, a, b, 0, square.matrix)
	for i := range s.Rows {
		row, product := s.stored(&s.matrix, i), s.stored(&square.matrix, i)
		if beta == 0 {
			copy(row, product)
		} else {
			kernels.Engine[T]{}.AddScaled(row, product, beta, row)
		}
	}
	square.giveBack()
}

// halvingPays reports whether mirroring an element of an n×n product is quicker than summing its k terms.
func halvingPays(n, k int) bool { return n >= 96 && k >= 64 }

// timesOwnTranspose sets c = alpha·a·aᵀ. It computes the blocks on and below the diagonal, and mirrors those below.
func timesOwnTranspose[T float](alpha T, a, c matrix[T]) {
	n := a.Rows
	if !halvingPays(n, a.Cols) {
		kernels.Gemm(alpha, a, a.T(), 0, c) // which is exactly symmetric too
		return
	}
	h := halve(n)
	first, second, below := symmetric[T]{c, true}.split(h)
	a1, a2 := cut(a, h, true)
	timesOwnTranspose(alpha, a1, first.matrix)
	timesOwnTranspose(alpha, a2, second.matrix)
	kernels.Gemm(alpha, a2, a1.T(), 0, below)
	kernels.Copy(c.Block(0, h, h, n-h), below.T())
}

// times sets c = alpha·s·b + beta·c, or with s on the right unless left.
func (s symmetric[T]) times(left bool, alpha T, b matrix[T], beta T, c matrix[T]) {
	multiply := func(block, b matrix[T], beta T, c matrix[T]) {
		if left {
			kernels.Gemm(alpha, block, b, beta, c)
		} else {
			kernels.Gemm(alpha, b, block.T(), beta, c)
		}
	}
	// Filling in a diagonal block costs more than using it once, so a vector gets small ones.
	if s.Rows <= min(256, 32*min(b.Rows, b.Cols)) {
		whole := s.filledIn()
		multiply(whole.matrix, b, beta, c)
		whole.giveBack()
		return
	}
	h := halve(s.Rows)
	first, second, below := s.split(h)
	if !s.lower {
		below = below.T()
	}
	b1, b2 := cut(b, h, left)
	c1, c2 := cut(c, h, left)
	first.times(left, alpha, b1, beta, c1)
	second.times(left, alpha, b2, beta, c2)
	multiply(below, b1, 1, c2)
	multiply(below.T(), b2, 1, c1)
}

// cut parts m after row h, or unless betweenRows, after column h.
func cut[T float](m matrix[T], h int, betweenRows bool) (first, second matrix[T]) {
	if betweenRows {
		return m.RowRange(0, h), m.RowRange(h, m.Rows)
	}
	return m.Block(0, 0, m.Rows, h), m.Block(0, h, m.Rows, m.Cols-h)
}

// filledIn returns s with both triangles.
func (s symmetric[T]) filledIn() *scratch[T] {
	half, whole := borrow[T](s.Rows, s.Rows), borrow[T](s.Rows, s.Rows)
	copyTriangle := func(dst *matrix[T]) {
		for i := range s.Rows {
			copy(s.stored(dst, i), s.stored(&s.matrix, i))
		}
	}
	copyTriangle(&half.matrix)
	kernels.Copy(whole.matrix, half.T())
	copyTriangle(&whole.matrix)
	half.giveBack()
	return whole
}
