package linalg

import (
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/vec"
)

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
