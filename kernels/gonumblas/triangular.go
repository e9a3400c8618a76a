package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/internal/pool"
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
	matrix[T]
	lower, unit bool
	turned      bool // matrix is a transposed view
	op          operation
}

const (
	// A triangle up to this order is applied to one strip of vectors at a time, within L2.
	stripOrder, stripVectors = 64, 128
	// Up to these orders, a triangle goes row by row, or for a single vector element by element.
	rowOrder, elementOrder = 6, 16
)

func (a *arguments[T]) triangle(op operation, ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, data []T, stride int) triangle[T] {
	a.require(d == blas.Unit || d == blas.NonUnit)
	turned := tA != blas.NoTrans
	return triangle[T]{a.operand(tA, n, n, data, stride), a.isLower(ul) != turned, d == blas.Unit, turned, op}
}

func (t triangle[T]) transposed() triangle[T] {
	t.matrix, t.lower, t.turned = t.T(), !t.lower, !t.turned
	return t
}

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
	couple(sign, t.Block(to.first, from.first, to.length, from.length), from, to)
	t.divide(after, order, leaf, couple)
}

// eachRow visits a leaf's rows in the order that t's operation needs, each with the span of its other elements and its diagonal.
func (t *triangle[T]) eachRow(s span, visit func(i int, others span, diagonal T)) {
	for step := range s.length {
		i := s.first + step
		if t.lower != (t.op == solve) {
			i = s.first + s.length - 1 - step
		}
		others, diagonal := span{i + 1, s.first + s.length - i - 1}, T(1)
		if t.lower {
			others = span{s.first, i - s.first}
		}
		if !t.unit {
			diagonal = t.Data[i*t.Stride+i]
		}
		visit(i, others, diagonal)
	}
}

func (t triangle[T]) applyToVector(x []T) { t.applyToElements(span{0, t.Rows}, x) }

// applyToElements works on one span of x.
func (t *triangle[T]) applyToElements(s span, x []T) {
	rowStep, colStep := t.Stride, 1
	if t.turned {
		rowStep, colStep = 1, t.Stride
	}
	t.divide(s, elementOrder, func(leaf span) {
		t.eachRow(leaf, func(i int, others span, diagonal T) {
			var sum T
			for j := others.first; j < others.first+others.length; j++ {
				sum += t.Data[i*rowStep+j*colStep] * x[j]
			}
			if t.op == solve {
				x[i] = (x[i] - sum) / diagonal
			} else {
				x[i] = x[i]*diagonal + sum
			}
		})
	}, func(sign T, block matrix[T], from, to span) {
		kernels.Gemm(sign, asRow(x[from.first:][:from.length]), block.T(), 1, asRow(x[to.first:][:to.length]))
	})
}

// applyToStrip works on one span of each column of b, on one thread. b holds just the span's rows.
func (t *triangle[T]) applyToStrip(s span, b matrix[T]) {
	engine := kernels.Engine[T]{Threads: 1}
	rows := func(part span) matrix[T] { return b.Block(part.first-s.first, 0, part.length, b.Cols) }
	t.divide(s, rowOrder, func(leaf span) {
		t.eachRow(leaf, func(i int, others span, diagonal T) {
			alpha, beta := T(1), diagonal
			if t.op == solve {
				alpha, beta = -1/diagonal, 1/diagonal
			}
			if others.length > 0 {
				engine.Gemm(alpha, t.Block(i, others.first, 1, others.length), rows(others), beta, rows(span{i, 1}))
			} else if beta != 1 {
				kernels.Scale(beta, b.Row(i-s.first))
			}
		})
	}, func(sign T, block matrix[T], from, to span) { engine.Gemm(sign, block, rows(from), 1, rows(to)) })
}

// eachStrip shares count vectors among the threads.
func eachStrip(count int, work func(first, width int)) {
	if count <= stripVectors {
		work(0, count)
		return
	}
	pool.Run(pool.Func(func(strip int) {
		work(strip*stripVectors, min(stripVectors, count-strip*stripVectors))
	}), (count+stripVectors-1)/stripVectors, pool.Threads(0))
}

// fewVectors are not enough to fill a strip's vector registers, and are taken one by one.
const fewVectors = 4

func (t triangle[T]) applyToColumns(b matrix[T]) {
	if b.Cols <= fewVectors {
		for j := range b.Cols {
			contiguously(b.Block(0, j, b.Rows, 1), read|write, t.applyToVector)
		}
		return
	}
	rows := func(s span) matrix[T] { return b.Block(s.first, 0, s.length, b.Cols) }
	t.divide(span{0, t.Rows}, stripOrder, func(s span) {
		eachStrip(b.Cols, func(first, width int) { t.applyToStrip(s, b.Block(s.first, first, s.length, width)) })
	}, func(sign T, block matrix[T], from, to span) { kernels.Gemm(sign, block, rows(from), 1, rows(to)) })
}

// applyToRows turns each strip over, so that the vector units can work across it.
func (t triangle[T]) applyToRows(b matrix[T]) {
	if b.Rows <= fewVectors {
		for i := range b.Rows {
			t.applyToVector(b.Row(i))
		}
		return
	}
	cols := func(s span) matrix[T] { return b.Block(0, s.first, b.Rows, s.length) }
	t.divide(span{0, t.Rows}, stripOrder, func(s span) {
		eachStrip(b.Rows, func(first, width int) {
			strip, turned := b.Block(first, s.first, width, s.length), borrow[T](s.length, width)
			kernels.Copy(turned.matrix, strip.T())
			t.applyToStrip(s, turned.matrix)
			kernels.Copy(strip, turned.T())
			turned.giveBack()
		})
	}, func(sign T, block matrix[T], from, to span) { kernels.Gemm(sign, cols(from), block.T(), 1, cols(to)) })
}
