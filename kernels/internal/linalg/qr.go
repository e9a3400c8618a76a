package linalg

import "github.com/quern/quern/kernels"

// QR replaces a by R and the reflectors, of which there is one for each element of tau: as many as a's shorter side.
// On a transposed view, it is the LQ factorisation.
func QR[T float](e kernels.Engine[T], a kernels.Matrix[T], tau []T) Reflectors[T] {
	var w Workspace[T]
	defer w.Release()
	width := min(len(tau), reflectorsPerBlock(a.Rows, a.Cols))
	v, r, s := w.Matrix(width, a.Rows), w.Matrix(width, width), w.Matrix(width, width)
	leaf := newLeaf(e, &w, a.Rows)
	for first := 0; first < len(tau); first += width {
		count := min(width, len(tau)-first)
		columns, later := cutCols(a.Block(first, first, a.Rows-first, a.Cols-first), count)
		p := panel[T]{e, leaf, v.Block(0, 0, count, columns.Rows), r, s, tau[first:]}
		if isTriangular(columns) {
			clear(p.tau[:count])
			continue
		}
		Copy(e, p.v, columns.T())
		p.byHalves(span{0, count}, later.Cols > 0)
		b := p.block(span{0, count})
		b.Apply(e, true, later)
		for j := range count {
			copy(p.v.Row(j), r.Row(j)[:j+1])
		}
		Copy(e, columns, p.v.T())
	}
	return Reflectors[T]{a.Block(0, 0, a.Rows, len(tau)), tau}
}

// isTriangular reports whether all is zero below the diagonal. Mostly the first element that it looks at tells.
func isTriangular[T float](a matrix[T]) bool {
	s := stridedOf(a)
	for i := 1; i < a.Rows; i++ {
		for j := range min(i, a.Cols) {
			if *s.At(i, j) != 0 {
				return false
			}
		}
	}
	return true
}

// A panel is some columns turned into the rows of v. Each becomes its reflector's vector, with the zeros and
// the 1 written out, and leaves its part of R in that row of r.
type panel[T float] struct {
	engine  engine[T]
	leaf    *leaf[T]
	v, r, s matrix[T]
	tau     []T
}

// rows returns some rows of v, from a column on.
func (p *panel[T]) rows(s span, col int) matrix[T] {
	return p.v.Block(s.first, col, s.length, p.v.Cols-col)
}

func (p *panel[T]) block(s span) Block[T] {
	return Block[T]{V: p.rows(s, s.first).T(), S: p.s.Block(s.first, s.first, s.length, s.length)}
}

// byHalves factorises some of the columns (Elmroth and Gustavson, 2000), and makes them a block if that is needed.
func (p *panel[T]) byHalves(s span, needsBlock bool) {
	if s.length <= qrLeaf {
		p.leaf.factorize(p, s)
		return
	}
	h := halveInUnits(s.length, qrLeaf)
	left, right := span{s.first, h}, span{s.first + h, s.length - h}
	p.byHalves(left, true)
	b := p.block(left)
	b.Apply(p.engine, true, p.rows(right, left.first).T())
	p.byHalves(right, needsBlock)
	if needsBlock {
		corner := p.s.Block(left.first, right.first, left.length, right.length)
		Gemm(p.engine, 1, p.rows(left, right.first), p.rows(right, right.first).T(), 0, corner)
	}
}

// LeastSquares factorises a, which is no wider than tall and may be a transposed view. If that has full rank, it
// solves a·x = b as nearly as can be, or aᵀ·x = b by the shortest x. b has a's rows, and begins with x afterwards.
func LeastSquares[T float](e kernels.Engine[T], a kernels.Matrix[T], transposed bool, b kernels.Matrix[T]) bool {
	var w Workspace[T]
	defer w.Release()
	q := QR(e, a, w.Vector(a.Cols))
	r := TriangleOf(a.RowRange(0, a.Cols))
	if r.IsSingular() {
		return false
	}
	upper, lower := cutRows(b, a.Cols)
	if transposed {
		r.Transposed().Apply(e, upper)
		Clear(lower)
		q.Apply(e, false, b)
	} else {
		q.Apply(e, true, b)
		r.Apply(e, upper)
	}
	return true
}
