package linalg

import (
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/vec"
)

// Where columns are independent, each thread can take whole strips of them through all the work. A strip then stays
// in one core's cache, whereas a series of shared products would each cut the matrix in their own way.

// suitsStrips reports whether there are enough columns to share.
func suitsStrips[T float](c matrix[T]) bool {
	return c.Cols >= leastStripped && c.Rows <= strippedAspect*c.Cols
}

// stripWidth cuts so many columns into an even number of strips, in whole units.
// It fixes the order of sums, so it ignores the threads.
func stripWidth(cols, unit int) int {
	pairs := ceilDiv(cols, 2*min(widestStrip, max(narrowestStrip, cols/wantedStrips)))
	return ceilDiv(cols, 2*pairs*unit) * unit
}

// aside hands work a plain copy of a strip, and copies the result back. In place, the hardware
// would prefetch past the end of each row, and keep taking lines from the neighbour's core.
func aside[T float](strip matrix[T], work func(copied matrix[T])) {
	var w Workspace[T]
	copied := w.Matrix(strip.Rows, strip.Cols)
	kernels.Copy(copied, strip)
	work(copied)
	kernels.Copy(strip, copied)
	w.Release()
}

// strips is the job of applying a diagonal block to that part of each column of b, which may be a transposed view.
type strips[T float] struct {
	Triangle[T]
	engine engine[T]
	part   span
	b      matrix[T]
	width  int
}

func (s strips[T]) run() {
	whole := s.engine
	s.engine.Threads = 1 // for each strip
	if s.b.Cols <= s.width {
		s.Do(0)
		return
	}
	elements := float64(s.part.length) * float64(s.b.Cols)
	team := 1
	if s.part.length >= termsPerElement || elements > cachedElements {
		team = Team(whole, elements*(1+float64(s.part.length)/termsPerElement))
	}
	pool.Run(new(s), ceilDiv(s.b.Cols, s.width), team)
}

// Do works on one strip of columns. If they lie as rows it turns them over,
// so that the vector units can work across them.
func (s *strips[T]) Do(task int) {
	first := task * s.width
	strip := s.b.Block(s.part.first, first, s.part.length, min(s.width, s.b.Cols-first))
	if strip.IsTransposed() || strip.Rows > stripOrder {
		aside(strip, s.byRows)
	} else {
		s.byRows(strip)
	}
}

// byRows works on a strip that holds just the block's rows.
func (s *strips[T]) byRows(strip matrix[T]) {
	vectors, sign := Vectors[T](), s.sign()
	from := func(i int) []T { return strip.Data[(i-s.part.first)*strip.Stride:] }
	leaf := func(block span) {
		for step := range block.length {
			row, others := s.rowsAt(block, step, 1)
			x, diagonal := from(row.first)[:strip.Cols], s.diagonal(row.first)
			mem.NoteWrite(x)
			gain := T(1)
			switch {
			case s.Op == Multiply:
				vectors.Scale(x, diagonal)
			case Invertible(diagonal):
				gain = 1 / diagonal
			}
			if others.length > 0 {
				factors := vec.Factors[T]{First: s.At(row.first, others.first), Step: s.ColStep, Count: others.length}
				vectors.AddRows(x, from(others.first), strip.Stride, factors, sign, gain)
			}
			if s.Op == Solve && (others.length == 0 || !Invertible(diagonal)) {
				divideAll(vectors, x, diagonal)
			}
		}
	}
	order := rowOrder
	if strip.Cols < narrowStrip {
		order = narrowRowOrder
	}
	s.divide(s.part, order, leaf, s.couplingIn(s.engine, strip, s.part.first))
}
