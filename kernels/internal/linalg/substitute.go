package linalg

import (
	"math"

	"github.com/quern/quern/kernels/internal/vec"
)

// This file applies a triangle's small diagonal blocks. A solve subtracts before it divides, so that
// nothing overflows unless the answer does, and no zero is skipped, so that NaN and Inf get through.

// rowsAt returns the rows of a block that t's operation takes after so many others,
// and the span of their elements beside the diagonal.
func (t *Triangle[T]) rowsAt(block span, done, count int) (rows, beside span) {
	rows = span{block.first + done, count}
	if t.Lower != (t.Op == Solve) {
		rows.first = block.end() - done - count
	}
	return rows, besideIn(block, rows, t.Lower)
}

// besideIn returns what a block has before some of its rows, or after them.
func besideIn(block, rows span, before bool) span {
	if before {
		return span{block.first, rows.first - block.first}
	}
	return span{rows.end(), block.end() - rows.end()}
}

// byElements applies a block to that span of x's first columns, four at a time while there are four.
func (t *Triangle[T]) byElements(block span, x Strided[T], count int) {
	a, rowStep, colStep := t.Data, t.RowStep, t.ColStep
	data, along, across := x.Data, x.RowStep, x.ColStep
	solves := t.Op == Solve
	for step := range block.length {
		row, others := t.rowsAt(block, step, 1)
		diagonal, firstFactor := t.diagonal(row.first), row.first*rowStep+others.first*colStep
		at, firstOther := row.first*along, others.first*along
		left := count
		for ; left >= 4; left -= 4 {
			s0, s1, s2, s3 := fourSums(a, firstFactor, colStep, data, firstOther, along, across, others.length)
			finish(&data[at], s0, diagonal, solves)
			finish(&data[at+across], s1, diagonal, solves)
			finish(&data[at+2*across], s2, diagonal, solves)
			finish(&data[at+3*across], s3, diagonal, solves)
			at += 4 * across
			firstOther += 4 * across
		}
		for range left {
			sum := StridedDot(others.length, a, firstFactor, colStep, data, firstOther, along)
			finish(&data[at], sum, diagonal, solves)
			at += across
			firstOther += across
		}
	}
}

func finish[T float](x *T, sum, diagonal T, solves bool) {
	if solves {
		*x = (*x - sum) / diagonal
	} else {
		*x = *x*diagonal + sum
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

// byGroups applies a block to that span of one vector, reading a few of its rows or columns at a time as they lie.
func (t *Triangle[T]) byGroups(block span, x []T) {
	vectors, sign := Vectors[T](), t.sign()
	var dots [groupOrder]T
	byRows := t.ColStep == 1
	// A solve takes the others' terms before its diagonal and gives its own afterwards. A product does the opposite.
	diagonalFirst := byRows != (t.Op == Solve)
	for done := 0; done < block.length; done += groupOrder {
		group, others := t.rowsAt(block, done, min(groupOrder, block.length-done))
		own := x[group.first:group.end()]
		if !byRows {
			others = besideIn(block, group, !t.Lower)
		}
		if diagonalFirst {
			t.applyGroup(group, x)
		}
		switch rest := x[others.first:others.end()]; {
		case others.length == 0:
		case byRows:
			vectors.DotRows(dots[:len(own)], t.Data[group.first*t.RowStep+others.first:], t.RowStep, rest)
			for i := range own {
				own[i] += sign * dots[i]
			}
		default:
			vectors.AddRows(rest, t.Data[group.first*t.ColStep+others.first:], t.ColStep, vec.Run(own), sign, 1)
		}
		if !diagonalFirst {
			t.applyGroup(group, x)
		}
	}
}

// applyGroup is byElements for one vector. A whole group's solve is spelled out, since each step waits for the last.
func (t *Triangle[T]) applyGroup(group span, x []T) {
	if t.Op == Multiply || group.length < groupOrder {
		t.byElements(group, Strided[T]{x, 1, 1}, 1)
		return
	}
	i, step := group.first, 1
	if !t.Lower {
		i, step = group.end()-1, -1
	}
	a, down, right := t.Data, step*t.RowStep, step*t.ColStep
	r0 := i * (t.RowStep + t.ColStep)
	r1, r2, r3 := r0+down, r0+2*down, r0+3*down
	x0, x1, x2, x3 := x[i], x[i+step], x[i+2*step], x[i+3*step]
	if t.Unit {
		x1 -= a[r1] * x0
		x2 = x2 - a[r2]*x0 - a[r2+right]*x1
		x3 = x3 - a[r3]*x0 - a[r3+right]*x1 - a[r3+2*right]*x2
	} else {
		x0 /= a[r0]
		x1 = (x1 - a[r1]*x0) / a[r1+right]
		x2 = (x2 - a[r2]*x0 - a[r2+right]*x1) / a[r2+2*right]
		x3 = (x3 - a[r3]*x0 - a[r3+right]*x1 - a[r3+2*right]*x2) / a[r3+3*right]
	}
	x[i], x[i+step], x[i+2*step], x[i+3*step] = x0, x1, x2, x3
}

// Invertible reports whether 1/x has all its digits, in either precision.
func Invertible[T float](x T) bool {
	size := math.Abs(float64(x))
	return size >= 0x1p-126 && size <= 0x1p126
}

// divideAll multiplies by the reciprocal wherever that has all its digits.
func divideAll[T float](vectors *vec.Kernels[T], x []T, divisor T) {
	if Invertible(divisor) {
		vectors.Scale(x, 1/divisor)
		return
	}
	for i := range x {
		x[i] /= divisor
	}
}
