package linalg

import "github.com/quern/quern/kernels"

// An Operation applies a triangular matrix to vectors, in place.
type Operation bool

// The operations.
const (
	Multiply Operation = false
	Solve    Operation = true
)

// A Triangle is a triangular matrix with what is to be done with it.
// Its other half is never touched, nor a unit diagonal.
type Triangle[T float] struct {
	Strided[T]
	Order       int
	Lower, Unit bool
	Op          Operation
}

// TriangleOf returns the upper triangle of a square matrix, which may be a transposed view, for solving.
func TriangleOf[T float](m kernels.Matrix[T]) Triangle[T] {
	return Triangle[T]{Strided: stridedOf(m), Order: m.Rows, Op: Solve}
}

// unitLowerOf returns the L of an LU factorisation, for solving.
func unitLowerOf[T float](m matrix[T]) Triangle[T] {
	t := TriangleOf(m)
	t.Lower, t.Unit = true, true
	return t
}

// Square returns the matrix that the triangle is half of.
func (t *Triangle[T]) Square() kernels.Matrix[T] { return t.block(t.whole(), t.whole()) }

// IsSingular reports whether the diagonal has a zero.
func (t Triangle[T]) IsSingular() bool {
	for i := range t.Order {
		if t.diagonal(i) == 0 {
			return true
		}
	}
	return false
}

func (t *Triangle[T]) diagonal(i int) T {
	if t.Unit {
		return 1
	}
	return t.Data[i*(t.RowStep+t.ColStep)]
}

// Apply multiplies b by the triangle or its inverse, from the left. For the right, pass both transposed.
func (t Triangle[T]) Apply(e kernels.Engine[T], b kernels.Matrix[T]) {
	switch {
	case max(b.Rows, b.Cols) <= TinyOrder:
		t.ApplyToTiny(stridedOf(b), b.Cols)
	case b.Cols == 1 || b.Cols <= fewVectors && b.IsTransposed():
		t.applyToFew(e, b)
	case t.Order > stripOrder && suitsStrips(b):
		strips[T]{t, e, t.whole(), b, stripWidth(b.Cols, stripUnit)}.run()
	default:
		// A low strip is wider, so that its calls count for little.
		leaf := func(s span) { strips[T]{t, e, s, b, stripVectors * (stripOrder / s.length)}.run() }
		t.divide(t.whole(), stripOrder, leaf, t.couplingIn(e, b, 0))
	}
}

// ApplyToTiny is Apply by plain loops, for the first columns of b.
func (t *Triangle[T]) ApplyToTiny(b Strided[T], cols int) { t.byElements(t.whole(), b, cols) }

// ApplyToVector multiplies x by the triangle or its inverse.
func (t *Triangle[T]) ApplyToVector(e kernels.Engine[T], x *Vector[T]) {
	x.contiguously(read|write, func(x []T) { t.applyToFew(e, asRow(x).T()) })
}

// applyToFew takes the columns of b through the diagonal blocks one by one.
func (t *Triangle[T]) applyToFew(e engine[T], b matrix[T]) {
	if !b.IsTransposed() {
		t.ApplyToVector(e, &Vector[T]{Matrix: b})
		return
	}
	leaf := func(s span) {
		for j := range b.Cols {
			t.byGroups(s, b.Data[j*b.Stride:])
		}
	}
	t.divide(t.whole(), groupedOrder, leaf, t.couplingIn(e, b, 0))
}

// Transposed returns the transpose, with the same operation.
func (t Triangle[T]) Transposed() Triangle[T] {
	t.RowStep, t.ColStep = t.ColStep, t.RowStep
	t.Lower = !t.Lower
	return t
}

// from returns the triangle without so many first rows and columns.
func (t Triangle[T]) from(i int) Triangle[T] {
	t.Data = t.Data[i*(t.RowStep+t.ColStep):]
	t.Order -= i
	return t
}

func (t *Triangle[T]) whole() span { return span{0, t.Order} }

// block returns a view of the elements in some rows and columns.
func (t *Triangle[T]) block(rows, cols span) matrix[T] {
	data := t.Data[rows.first*t.RowStep+cols.first*t.ColStep:]
	if t.ColStep == 1 {
		return matrix[T]{Rows: rows.length, Cols: cols.length, Stride: t.RowStep, Data: data}
	}
	return matrix[T]{Rows: cols.length, Cols: rows.length, Stride: t.ColStep, Data: data}.T()
}

// A coupling adds the terms of the vectors' part from to their part to.
type coupling func(from, to span)

// couplingIn returns the coupling for vectors that are the columns of b, which starts at row top of them.
func (t *Triangle[T]) couplingIn(e engine[T], b matrix[T], top int) coupling {
	return func(from, to span) {
		known, changed := b.Block(from.first-top, 0, from.length, b.Cols), b.Block(to.first-top, 0, to.length, b.Cols)
		Gemm(e, t.sign(), t.block(to, from), known, 1, changed)
	}
}

// divide applies t to the span by halves. It calls leaf on diagonal blocks up to the given order.
func (t *Triangle[T]) divide(s span, order int, leaf func(span), couple coupling) {
	if s.length <= order {
		leaf(s)
		return
	}
	h := halve(s.length)
	from, to := span{s.first, h}, span{s.first + h, s.length - h}
	if !t.Lower {
		from, to = to, from
	}
	// Solving needs the finished values of from, and multiplying its original ones.
	before, after := to, from
	if t.Op == Solve {
		before, after = from, to
	}
	t.divide(before, order, leaf, couple)
	couple(from, to)
	t.divide(after, order, leaf, couple)
}

// sign is that of the terms beside the diagonal.
func (t *Triangle[T]) sign() T {
	if t.Op == Solve {
		return -1
	}
	return 1
}
