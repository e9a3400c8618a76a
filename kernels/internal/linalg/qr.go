package linalg

import (
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/vec"
)

// QR replaces a by R and the reflectors, of which there is one for each element of tau: as many as a's shorter side.
// On a transposed view, it is the LQ factorisation.
func QR[T float](e kernels.Engine[T], a kernels.Matrix[T], tau []T) Reflectors[T] {
	var w Workspace[T]
	defer w.Release()
	width := min(len(tau), reflectorsPerBlock(a.Cols))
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
	s := StridedOf(a)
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

// A leaf factorises a few columns with one pass for each, which threads share in chunks. A column is not touched
// until its turn. The pass then brings it up to date, and finds its inner products with all columns: with the earlier
// ones for S, with itself for its reflector, and with the later ones for their shares of that.
type leaf[T float] struct {
	engine  engine[T]
	vectors *vec.Kernels[T]
	dots    matrix[T] // a row for each chunk
	shares  matrix[T] // (i, j) is how much of vector i is to be taken from column j

	v, r  matrix[T] // as in the panel, from the leaf's first row and column
	step  int
	gain  T // that the last vector has yet to get
	alpha T // the column's element on the diagonal
}

func newLeaf[T float](e engine[T], w *Workspace[T], length int) *leaf[T] {
	dots := w.Matrix(ceilDiv(length, qrChunk), qrLeaf)
	return &leaf[T]{engine: e, vectors: Vectors[T](), dots: dots, shares: w.Matrix(qrLeaf, qrLeaf)}
}

func (l *leaf[T]) factorize(p *panel[T], s span) {
	l.v = p.rows(s, s.first)
	l.r = p.r.Block(s.first, s.first, s.length, s.length)
	for j := range s.length {
		copy(p.r.Row(s.first+j), p.v.Row(s.first + j)[:s.first])
		clear(p.v.Row(s.first + j)[:s.first])
		l.pass(j)
		dots, reflector := l.reflector()
		for i := range dots {
			dots[i] = l.v.Data[i*l.v.Stride+j] + reflector.Gain*dots[i]
		}
		for i, dot := range dots[:j] {
			p.s.Row(s.first + i)[s.first+j] = dot
		}
		p.s.Row(s.first + j)[s.first+j] = 1 / reflector.Tau
		p.tau[s.first+j] = reflector.Tau
		l.r.Row(j)[j] = reflector.Beta
		l.gain = reflector.Gain
		if j+1 < s.length {
			shares := l.shares.Row(j)[j+1 : s.length]
			copy(shares, dots[j+1:])
			l.vectors.AddRows(shares, l.shares.Data[j+1:], l.shares.Stride, vec.Run(dots[:j]), -1, reflector.Tau)
		}
	}
	l.pass(s.length)
}

func (l *leaf[T]) chunks() int { return ceilDiv(l.v.Cols, qrChunk) }

func (l *leaf[T]) pass(step int) {
	l.step = step
	if l.chunks() == 1 {
		l.Do(0)
		return
	}
	pool.Run(l, l.chunks(), Team(l.engine, float64(l.v.Rows*l.v.Cols)))
}

// Do takes one chunk through the pass.
func (l *leaf[T]) Do(chunk int) {
	j, stride := l.step, l.v.Stride
	rows := l.v.Data[chunk*qrChunk:]
	length := min(qrChunk, l.v.Cols-chunk*qrChunk)
	if j > 0 {
		last := rows[(j-1)*stride:][:length]
		l.vectors.Scale(last, l.gain)
		if chunk == 0 {
			clear(last[:j-1]) // in case the gain is NaN
			last[j-1] = 1
		}
	}
	if j == l.v.Rows {
		return
	}
	column := rows[j*stride:][:length]
	if j > 0 {
		shares := vec.Factors[T]{First: &l.shares.Data[j], Step: l.shares.Stride, Count: j}
		l.vectors.AddRows(column, rows, stride, shares, -1, 1)
	}
	if chunk == 0 {
		copy(l.r.Row(j), column[:j])
		l.alpha = column[j]
		clear(column[:j+1])
	}
	l.vectors.DotRows(l.dots.Row(chunk)[:l.v.Rows], rows, stride, column)
}

// reflector returns the inner products that the pass has found, and the column's reflector.
func (l *leaf[T]) reflector() ([]T, Reflector[T]) {
	dots := l.dots.Row(0)[:l.v.Rows]
	for chunk := 1; chunk < l.chunks(); chunk++ {
		l.vectors.AddScaledPiece(dots, dots, 1, l.dots.Row(chunk))
	}
	var sum T
	for _, dot := range dots {
		sum += dot
	}
	if Plain(l.alpha, dots[l.step]) && IsFinite(sum) {
		return dots, ReflectorOf(l.alpha, dots[l.step])
	}
	column := l.v.Row(l.step)
	scale := rescale(l.vectors, l.alpha, column)
	if scale == 0 {
		return dots, Reflector[T]{Beta: l.alpha}
	}
	l.vectors.DotRows(dots, l.v.Data, l.v.Stride, column)
	reflector := ReflectorOf(l.alpha*scale, dots[l.step])
	reflector.Beta /= scale
	return dots, reflector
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
