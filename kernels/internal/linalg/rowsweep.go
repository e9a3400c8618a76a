package linalg

import (
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/vec"
)

// A RowSweep has threads go through the rows of a matrix, again and again, and add up what those give to a vector.
//
// Bands of rows are dealt out in turn to parts that each have a sum of their own, and the size alone decides how many.
// Bands are counted from the last row, so a thread keeps its rows while the matrix loses its first ones.
// Every other sweep runs backwards, and so begins with what is still in the cache.
type RowSweep[T float] struct {
	engine    engine[T]
	sums      matrix[T]
	backwards bool

	band        func(first, end int, sum []T)
	rows, parts int
	total       []T
}

// NewRowSweep returns one for up to so many rows, and sums up to the given length.
func NewRowSweep[T float](e kernels.Engine[T], w *Workspace[T], rows, length int) *RowSweep[T] {
	return &RowSweep[T]{engine: e, sums: w.Matrix(partsFor(rows)-1, length)}
}

func partsFor(rows int) int {
	parts := 1
	for parts < mostSweptParts && rows >= 2*sweptPartRows*parts {
		parts *= 2
	}
	return parts
}

// Run sets total to the sum of what band adds for all rows, which have so many elements in all.
func (s *RowSweep[T]) Run(total []T, rows, elements int, band func(first, end int, sum []T)) {
	s.backwards = !s.backwards
	s.parts = partsFor(rows)
	if s.parts == 1 {
		clear(total)
		band(0, rows, total)
		return
	}
	s.total, s.rows, s.band = total, rows, band
	pool.Run(s, s.parts, Team(s.engine, float64(elements)))
	vectors := Vectors[T]()
	for part := range s.parts - 1 {
		vectors.AddScaled(total, total, 1, s.sums.Row(part))
	}
}

// Do goes through the bands of one part.
func (s *RowSweep[T]) Do(part int) {
	sum := s.total
	if part > 0 {
		sum = s.sums.Row(part - 1)[:len(sum)]
	}
	clear(sum)
	turns := ceilDiv(ceilDiv(s.rows, SweptBandRows)-part, s.parts)
	for turn := range turns {
		if s.backwards {
			turn = turns - 1 - turn
		}
		end := s.rows - (turn*s.parts+part)*SweptBandRows
		s.band(max(0, end-SweptBandRows), end, sum)
	}
}

// AddBand adds to y what some stored rows give to s·x, as rows and as columns. It reads them once.
func (s *Symmetric[T]) AddBand(vectors *vec.Kernels[T], first, end int, x, y []T) {
	const group = vec.GroupRows
	whole := span{0, s.Rows}
	for ; (end-first)%group != 0; first++ {
		beside := besideIn(whole, span{first, 1}, s.Lower)
		row := s.Row(first)[beside.first:beside.end()]
		y[first] += s.Row(first)[first]*x[first] + T(vectors.Dot(row, x[beside.first:]))
		vectors.AddScaled(y[beside.first:beside.end()], y[beside.first:], x[first], row)
	}
	down, right := s.Stride, 1
	if s.Lower {
		down, right = right, down
	}
	for i := first; i < end; i += group {
		own, sums := (*[group]T)(x[i:]), (*[group]T)(y[i:])
		var dots [group]T
		if b := besideIn(whole, span{i, group}, s.Lower); b.length > 0 {
			vectors.DotAndAddRows(x[b.first:b.end()], y[b.first:], s.Data[i*s.Stride+b.first:], s.Stride, own, &dots)
		}
		a := s.Data[i*(s.Stride+1):]
		a00, a01, a02, a03 := a[0], a[right], a[2*right], a[3*right]
		a11, a12, a13 := a[down+right], a[down+2*right], a[down+3*right]
		a22, a23, a33 := a[2*down+2*right], a[2*down+3*right], a[3*down+3*right]
		sums[0] += a00*own[0] + a01*own[1] + a02*own[2] + a03*own[3] + dots[0]
		sums[1] += a01*own[0] + a11*own[1] + a12*own[2] + a13*own[3] + dots[1]
		sums[2] += a02*own[0] + a12*own[1] + a22*own[2] + a23*own[3] + dots[2]
		sums[3] += a03*own[0] + a13*own[1] + a23*own[2] + a33*own[3] + dots[3]
	}
}
