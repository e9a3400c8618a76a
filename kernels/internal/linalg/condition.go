package linalg

import (
	"slices"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/vec"
)

// A Chain is a product of triangles, from left to right.
type Chain[T float] []Triangle[T]

// Solve multiplies b by the inverse of the product.
func (c Chain[T]) Solve(e kernels.Engine[T], b kernels.Matrix[T]) {
	for i := range c {
		c[i].Apply(e, b)
	}
}

// solveTransposed multiplies b by the inverse of the product's transpose.
func (c Chain[T]) solveTransposed(e kernels.Engine[T], b kernels.Matrix[T]) {
	for i := range slices.Backward(c) {
		c[i].Transposed().Apply(e, b)
	}
}

// mostGuesses is how many columns an estimate may try.
const mostGuesses = 4

// InverseNorm estimates the norm of the product's inverse from below, by a few solves (Hager, 1984; Higham, 1988).
// It is not finite if one of them overflows.
func (c Chain[T]) InverseNorm(e kernels.Engine[T], norm Norm) T {
	solve := func(x matrix[T], transposed bool) {
		if transposed != (norm == RowSums) {
			c.solveTransposed(e, x.T())
		} else {
			c.Solve(e, x.T())
		}
	}
	n, vectors := c[0].Order, Vectors[T]()
	var w Workspace[T]
	defer w.Release()
	pair, signs := w.Matrix(2, n), w.Vector(n)
	single, x, zigzag := pair.RowRange(0, 1), pair.Row(0), pair.Row(1)

	// The zigzag catches the matrices that mislead the search.
	mean, rise, sign := 1/T(n), 1/T(max(n-1, 1)), T(1)
	for i := range x {
		x[i] = mean
		zigzag[i] = sign * (1 + T(i)*rise)
		sign = -sign
	}
	solve(pair, false)
	estimate := vectors.SumMagnitudes(x)
	floor := vectors.SumMagnitudes(zigzag) / (1.5 * T(n))

	clear(signs)
	column := -1
	for guess := 0; guess < mostGuesses && IsFinite(estimate); guess++ {
		if !takeSigns(signs, x) {
			break
		}
		solve(single, true)
		steepest := vectors.ArgLargest(x)
		if !IsFinite(x[steepest]) {
			return x[steepest]
		}
		if column >= 0 && x[column] == vec.Abs(x[steepest]) {
			break
		}
		column = steepest
		clear(x)
		x[column] = 1
		solve(single, false)
		sum := vectors.SumMagnitudes(x)
		if sum <= estimate {
			break
		}
		estimate = sum
	}
	return max(estimate, floor)
}

// takeSigns sets both vectors to the signs of x, and reports whether those are new.
func takeSigns[T float](signs, x []T) bool {
	var change T
	for i, v := range x {
		sign := withSign(1, v)
		change += vec.Abs(sign - signs[i])
		signs[i], x[i] = sign, sign
	}
	return change != 0
}
