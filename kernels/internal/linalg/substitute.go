package linalg

import (
	"math"
	"time"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
)

// This file applies a triangle's small diagonal blocks. A solve subtracts before it divides, so that
// nothing overflows unless the answer does, and no zero is skipped, so that NaN and Inf get through.

// rowAt returns the row of a block that t's operation takes at a step,
// the span of its other elements, and its diagonal.
func (t *Triangle[T]) rowAt(block span, step int) (i int, others span, diagonal T) {
	last := block.first + block.length - 1
	i = block.first + step
	if t.Lower != (t.Op == Solve) {
		i = last - step
	}
	others = span{i + 1, last - i}
	if t.Lower {
		others = span{block.first, i - block.first}
	}
	if t.Unit {
		return i, others, 1
	}
	return i, others, t.Data[i*(t.RowStep+t.ColStep)]
}

// vectors has element i of vector v at data[i*along+v*across].
type vectors[T float] struct {
	data                 []T
	along, across, count int
}

func columnsOf[T float](b *matrix[T]) *vectors[T] { return &vectors[T]{b.Data, b.Stride, 1, b.Cols} }
func rowsOf[T float](b *matrix[T]) *vectors[T]    { return &vectors[T]{b.Data, 1, b.Stride, b.Rows} }

// byElements applies a block to that span of each vector, four vectors at a time while there are four.
func (t *Triangle[T]) byElements(block span, x *vectors[T]) {
	a, rowStep, colStep := t.Data, t.RowStep, t.ColStep
	data, along, across := x.data, x.along, x.across
	op := t.Op
	for step := range block.length {
		i, others, diagonal := t.rowAt(block, step)
		finish := func(at int, sum T) {
			if op == Solve {
				data[at] = (data[at] - sum) / diagonal
			} else {
				data[at] = data[at]*diagonal + sum
			}
		}
		firstFactor := i*rowStep + others.first*colStep
		v := 0
		for ; v+4 <= x.count; v += 4 {
			firstOther := others.first*along + v*across
			s0, s1, s2, s3 := fourSums(a, firstFactor, colStep, data, firstOther, along, across, others.length)
			at := i*along + v*across
			finish(at, s0)
			finish(at+across, s1)
			finish(at+2*across, s2)
			finish(at+3*across, s3)
		}
		for ; v < x.count; v++ {
			firstOther := others.first*along + v*across
			sum := StridedDot(others.length, a, firstFactor, colStep, data, firstOther, along)
			finish(i*along+v*across, sum)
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

// strips is the job of applying a diagonal block to that part of each column of b, which may be a transposed view.
type strips[T float] struct {
	Triangle[T]
	engine engine[T]
	part   span
	b      matrix[T]
}

func (s strips[T]) run() {
	threads := s.engine.Threads
	s.engine.Threads = 1 // for each strip
	if s.b.Cols <= stripVectors {
		s.Do(0)
		return
	}
	tasks := (s.b.Cols + stripVectors - 1) / stripVectors
	terms := time.Duration(s.part.length) * time.Duration(s.part.length) * time.Duration(s.b.Cols) / 2
	pool.Run(new(s), tasks, pool.Team(terms/stripTermsPerNanosecond, threads))
}

// Do works on one strip of columns. If they lie as rows it turns them over,
// so that the vector units can work across them.
func (s *strips[T]) Do(task int) {
	first := task * stripVectors
	strip := s.b.Block(s.part.first, first, s.part.length, min(stripVectors, s.b.Cols-first))
	if !strip.IsTransposed() {
		s.byRows(strip)
		return
	}
	turned, loan := borrow[T](strip.Rows, strip.Cols)
	kernels.Copy(turned, strip)
	s.byRows(turned)
	kernels.Copy(strip, turned)
	loan.Return()
}

// byRows works on a strip that holds just the block's rows.
func (s *strips[T]) byRows(strip matrix[T]) {
	row := func(i int) []T { return strip.Data[(i-s.part.first)*strip.Stride:][:strip.Cols] }
	rows := func(r span) matrix[T] { return strip.Block(r.first-s.part.first, 0, r.length, strip.Cols) }
	couple := func(sign T, block matrix[T], from, to span) { s.engine.Gemm(sign, block, rows(from), 1, rows(to)) }
	sign := s.sign()
	leaf := func(block span) {
		for step := range block.length {
			i, others, diagonal := s.rowAt(block, step)
			x := row(i)
			if s.Op == Multiply && diagonal != 1 {
				kernels.Scale(diagonal, x)
			}
			for j := others.first; j < others.first+others.length; j++ {
				s.engine.AddScaled(x, x, sign*s.Data[i*s.RowStep+j*s.ColStep], row(j))
			}
			if s.Op == Solve && diagonal != 1 {
				divideAll(x, diagonal)
			}
		}
	}
	s.divide(s.part, rowOrder, leaf, couple)
}

// Invertible reports whether 1/x has all its digits, in either precision.
func Invertible[T float](x T) bool {
	size := math.Abs(float64(x))
	return size >= 0x1p-126 && size <= 0x1p126
}

// divideAll multiplies by the reciprocal wherever that has all its digits.
func divideAll[T float](x []T, divisor T) {
	if Invertible(divisor) {
		kernels.Scale(1/divisor, x)
		return
	}
	for i := range x {
		x[i] /= divisor
	}
}
