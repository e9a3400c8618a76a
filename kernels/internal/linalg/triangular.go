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

// Square returns the matrix that the triangle is half of.
func (t *Triangle[T]) Square() kernels.Matrix[T] { return t.block(t.whole(), t.whole()) }

// Apply multiplies b by alpha, and then from one side by the triangle or its inverse.
func (t *Triangle[T]) Apply(e kernels.Engine[T], side Side, alpha T, b *kernels.Matrix[T]) {
	if alpha != 1 {
		for i := range b.Rows {
			kernels.Scale(alpha, b.Row(i))
		}
	}
	tiny := max(b.Rows, b.Cols) <= TinyOrder
	switch {
	case side == Left && tiny:
		t.byElements(t.whole(), columnsOf(b))
	case side == Left:
		t.applyToColumns(e, b)
	case tiny:
		t.transposed().byElements(t.whole(), rowsOf(b)) // B·A is (Aᵀ·Bᵀ)ᵀ
	default:
		t.transposed().applyToRows(e, b)
	}
}

// ApplyToVector multiplies x by the triangle or its inverse.
func (t *Triangle[T]) ApplyToVector(e kernels.Engine[T], x *Vector[T]) {
	x.contiguously(read|write, func(x []T) {
		row := asRow(x)
		t.applyToRows(e, &row)
	})
}

func (t *Triangle[T]) transposed() *Triangle[T] {
	turned := *t
	turned.RowStep, turned.ColStep = t.ColStep, t.RowStep
	turned.Lower = !t.Lower
	return &turned
}

// A span is a range of a triangle's rows.
type span struct{ first, length int }

func (t *Triangle[T]) whole() span { return span{0, t.Order} }

// block returns a view of the elements in some rows and columns.
func (t *Triangle[T]) block(rows, cols span) matrix[T] {
	data := t.Data[rows.first*t.RowStep+cols.first*t.ColStep:]
	if t.ColStep == 1 {
		return matrix[T]{Rows: rows.length, Cols: cols.length, Stride: t.RowStep, Data: data}
	}
	return matrix[T]{Rows: cols.length, Cols: rows.length, Stride: t.ColStep, Data: data}.T()
}

// A coupling adds sign·block times the vectors' part from to their part to.
type coupling[T float] func(sign T, block matrix[T], from, to span)

// divide applies t to the span by halves. It calls leaf on diagonal blocks up to the given order.
func (t *Triangle[T]) divide(s span, order int, leaf func(span), couple coupling[T]) {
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
	couple(t.sign(), t.block(to, from), from, to)
	t.divide(after, order, leaf, couple)
}

// sign is that of the terms beside the diagonal.
func (t *Triangle[T]) sign() T {
	if t.Op == Solve {
		return -1
	}
	return 1
}

// applyToColumns works on each column of b.
func (t *Triangle[T]) applyToColumns(e engine[T], b *matrix[T]) {
	rows := func(s span) matrix[T] { return b.RowRange(s.first, s.first+s.length) }
	couple := func(sign T, block matrix[T], from, to span) { e.Gemm(sign, block, rows(from), 1, rows(to)) }
	if b.Cols <= fewColumns {
		t.divide(t.whole(), orderFor(b.Cols), func(s span) { t.byElements(s, columnsOf(b)) }, couple)
	} else {
		t.divide(t.whole(), stripOrder, func(s span) { strips[T]{*t, e, s, *b}.run() }, couple)
	}
}

// applyToRows works on each row of b.
func (t *Triangle[T]) applyToRows(e engine[T], b *matrix[T]) {
	cols := func(s span) matrix[T] { return b.Block(0, s.first, b.Rows, s.length) }
	couple := func(sign T, block matrix[T], from, to span) { e.Gemm(sign, cols(from), block.T(), 1, cols(to)) }
	if b.Rows <= fewRows {
		t.divide(t.whole(), orderFor(b.Rows), func(s span) { t.byElements(s, rowsOf(b)) }, couple)
	} else {
		t.divide(t.whole(), stripOrder, func(s span) { strips[T]{*t, e, s, b.T()}.run() }, couple)
	}
}

// orderFor returns the largest triangle that is applied to so many vectors element by element.
func orderFor(count int) int {
	if count > elementVectors {
		return elementOrder / 2
	}
	return elementOrder
}
