package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels"
)

// An operation applies a triangular matrix to vectors, in place.
type operation bool

const (
	multiply operation = false
	solve    operation = true
)

// A triangle is op(A) with what is to be done with it. Its other half is never touched, nor a unit diagonal.
type triangle[T float] struct {
	data             []T
	rowStep, colStep int
	order            int
	lower, unit      bool
	op               operation
}

const (
	// A triangle up to this order is applied to one strip of vectors at a time, within L2.
	stripOrder, stripVectors = 64, 128
	// Up to these orders, a triangle goes row by row, or element by element.
	rowOrder, elementOrder = 6, 16
	// So few columns or rows go element by element, because the calls for a strip would cost more than they save.
	fewColumns, fewRows = 15, 31
)

// describe fills in t, and reports whether the arguments are good.
func (t *triangle[T]) describe(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []T, lda int) (ok bool) {
	t.data, t.order = a, n
	t.rowStep, t.colStep, ok = steps(tA, n, n, lda, len(a))
	t.lower, t.unit = (ul == blas.Lower) == (tA == blas.NoTrans), d == blas.Unit
	return ok && (ul == blas.Lower || ul == blas.Upper) && (d == blas.Unit || d == blas.NonUnit)
}

func (t *triangle[T]) transpose() { t.rowStep, t.colStep, t.lower = t.colStep, t.rowStep, !t.lower }

// block returns a view of the elements in some rows and columns.
func (t *triangle[T]) block(rows, cols span) matrix[T] {
	data := t.data[rows.first*t.rowStep+cols.first*t.colStep:]
	if t.colStep == 1 {
		return matrix[T]{Rows: rows.length, Cols: cols.length, Stride: t.rowStep, Data: data}
	}
	return matrix[T]{Rows: cols.length, Cols: rows.length, Stride: t.colStep, Data: data}.T()
}

func (t *triangle[T]) whole() span       { return span{0, t.order} }
func (t *triangle[T]) square() matrix[T] { return t.block(t.whole(), t.whole()) }

// A span is a range of a triangle's rows.
type span struct{ first, length int }

// divide applies t to the span by halves. It calls leaf on diagonal blocks up to the given order,
// and couple to add sign·block times the vectors' part from to their part to.
func (t *triangle[T]) divide(s span, order int, leaf func(span), couple func(sign T, block matrix[T], from, to span)) {
	if s.length <= order {
		leaf(s)
		return
	}
	h := halve(s.length)
	from, to := span{s.first, h}, span{s.first + h, s.length - h}
	if !t.lower {
		from, to = to, from
	}
	// Solving needs the finished values of from, and multiplying its original ones.
	before, after, sign := to, from, T(1)
	if t.op == solve {
		before, after, sign = from, to, -1
	}
	t.divide(before, order, leaf, couple)
	couple(sign, t.block(to, from), from, to)
	t.divide(after, order, leaf, couple)
}

// applyToColumns works on each column of b.
func (t *triangle[T]) applyToColumns(b matrix[T]) {
	order, leaf := stripOrder, func(s span) { strips[T]{*t, s, b}.run() }
	if b.Cols <= fewColumns {
		order, leaf = orderFor(b.Cols), func(s span) { t.byElements(s, &vectors[T]{b.Data, b.Stride, 1, b.Cols}) }
	}
	rows := func(s span) matrix[T] { return b.RowRange(s.first, s.first+s.length) }
	t.divide(t.whole(), order, leaf, func(sign T, block matrix[T], from, to span) {
		kernels.Gemm(sign, block, rows(from), 1, rows(to))
	})
}

// applyToRows works on each row of b.
func (t *triangle[T]) applyToRows(b matrix[T]) {
	order, leaf := stripOrder, func(s span) { strips[T]{*t, s, b.T()}.run() }
	if b.Rows <= fewRows {
		order, leaf = orderFor(b.Rows), func(s span) { t.byElements(s, &vectors[T]{b.Data, 1, b.Stride, b.Rows}) }
	}
	cols := func(s span) matrix[T] { return b.Block(0, s.first, b.Rows, s.length) }
	t.divide(t.whole(), order, leaf, func(sign T, block matrix[T], from, to span) {
		kernels.Gemm(sign, cols(from), block.T(), 1, cols(to))
	})
}

// orderFor returns the largest triangle that is applied to so many vectors element by element.
func orderFor(count int) int {
	if count > 4 {
		return elementOrder / 2
	}
	return elementOrder
}
