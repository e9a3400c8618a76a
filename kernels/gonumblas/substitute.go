package gonumblas

import (
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
)

// This file applies a triangle's small diagonal blocks. A solve subtracts before it divides, so that
// nothing overflows unless the answer does, and no zero is skipped, so that NaN and Inf get through.

// rowAt returns the row of a block that t's operation takes at a step, the span of its other elements, and its diagonal.
func (t *triangle[T]) rowAt(block span, step int) (i int, others span, diagonal T) {
	last := block.first + block.length - 1
	i, diagonal = block.first+step, 1
	if t.lower != (t.op == solve) {
		i = last - step
	}
	others = span{i + 1, last - i}
	if t.lower {
		others = span{block.first, i - block.first}
	}
	if !t.unit {
		diagonal = t.data[i*(t.rowStep+t.colStep)]
	}
	return i, others, diagonal
}

// vectors has element i of vector v at data[i*along+v*across].
type vectors[T float] struct {
	data                 []T
	along, across, count int
}

// byElements applies a block to that span of each vector, four vectors at a time while there are four.
func (t *triangle[T]) byElements(block span, x *vectors[T]) {
	a, rowStep, colStep, op := t.data, t.rowStep, t.colStep, t.op
	data, along, across := x.data, x.along, x.across
	for step := range block.length {
		i, others, diagonal := t.rowAt(block, step)
		finish := func(at int, sum T) {
			if op == solve {
				data[at] = (data[at] - sum) / diagonal
			} else {
				data[at] = data[at]*diagonal + sum
			}
		}
		firstFactor, v := i*rowStep+others.first*colStep, 0
		for ; v+4 <= x.count; v += 4 {
			s0, s1, s2, s3 := fourSums(a, firstFactor, colStep, data, others.first*along+v*across, along, across, others.length)
			at := i*along + v*across
			finish(at, s0)
			finish(at+across, s1)
			finish(at+2*across, s2)
			finish(at+3*across, s3)
		}
		for ; v < x.count; v++ {
			finish(i*along+v*across, stridedDot(others.length, a, firstFactor, colStep, data, others.first*along+v*across, along))
		}
	}
}

func fourSums[T float](a []T, i, step int, x []T, j, along, across, n int) (s0, s1, s2, s3 T) {
	for range n {
		factor := a[i]
		s0 += factor * x[j]
		s1 += factor * x[j+across]
		s2 += factor * x[j+2*across]
		s3 += factor * x[j+3*across]
		i += step
		j += along
	}
	return s0, s1, s2, s3
}

func stridedDot[T float](n int, x []T, i, incX int, y []T, j, incY int) (sum T) {
	for range n {
		sum += x[i] * y[j]
		i += incX
		j += incY
	}
	return sum
}

// strips is the job of applying a diagonal block to that part of each column of b, which may be a transposed view.
type strips[T float] struct {
	triangle[T]
	part span
	b    matrix[T]
}

func (s strips[T]) run() {
	if s.b.Cols <= stripVectors {
		s.Do(0)
		return
	}
	pool.Run(new(s), (s.b.Cols+stripVectors-1)/stripVectors, pool.Threads(0))
}

// Do works on one strip of columns. If they lie as rows it turns them over, so that the vector units can work across them.
func (s *strips[T]) Do(task int) {
	first := task * stripVectors
	strip := s.b.Block(s.part.first, first, s.part.length, min(stripVectors, s.b.Cols-first))
	if !strip.IsTransposed() {
		s.byRows(strip)
		return
	}
	turned := borrow[T](strip.Rows, strip.Cols)
	kernels.Copy(turned.matrix, strip)
	s.byRows(turned.matrix)
	kernels.Copy(strip, turned.matrix)
	turned.giveBack()
}

// byRows works on one thread, and on a strip that holds just the block's rows.
func (s *strips[T]) byRows(strip matrix[T]) {
	engine := kernels.Engine[T]{Threads: 1}
	row := func(i int) []T { return strip.Data[(i-s.part.first)*strip.Stride:][:strip.Cols] }
	rows := func(r span) matrix[T] { return strip.Block(r.first-s.part.first, 0, r.length, strip.Cols) }
	s.divide(s.part, rowOrder, func(leaf span) {
		for step := range leaf.length {
			i, others, diagonal := s.rowAt(leaf, step)
			x, sign := row(i), T(1)
			if s.op == solve {
				sign = -1
			} else if diagonal != 1 {
				kernels.Scale(diagonal, x)
			}
			for j := others.first; j < others.first+others.length; j++ {
				engine.AddScaled(x, x, sign*s.data[i*s.rowStep+j*s.colStep], row(j))
			}
			if s.op == solve && diagonal != 1 {
				divideAll(x, diagonal)
			}
		}
	}, func(sign T, block matrix[T], from, to span) { engine.Gemm(sign, block, rows(from), 1, rows(to)) })
}

// divideAll multiplies by the reciprocal wherever that has all its digits.
func divideAll[T float](x []T, divisor T) {
	if invertible(divisor) {
		kernels.Scale(1/divisor, x)
		return
	}
	for i := range x {
		x[i] /= divisor
	}
}
