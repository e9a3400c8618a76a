package linalg

import (
	"slices"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/vec"
)

// An LU is a plain matrix that holds L, without its unit diagonal, and U.
// Their product is the original with each row i in turn exchanged for row Pivots[i].
type LU[T float] struct {
	kernels.Matrix[T]
	Pivots []int
}

// Factorize replaces the matrix by its factors, with partial pivoting, and reports whether U is regular.
func (f LU[T]) Factorize(e kernels.Engine[T]) bool {
	steps := len(f.Pivots)
	f.byHalves(e, span{0, steps})
	square, rest := cutCols(f.RowRange(0, steps), steps)
	if rest.Cols > 0 {
		unitLowerOf(square).Apply(e, rest)
	}
	u := TriangleOf(square)
	return !u.IsSingular()
}

// byHalves factorises some columns, which leaves nearly all of the work to large products (Toledo, 1997).
func (f *LU[T]) byHalves(e engine[T], cols span) {
	block := f.Block(cols.first, cols.first, f.Rows-cols.first, cols.length)
	if cols.length <= luPanel || block.Rows <= luElements/block.Cols {
		f.byCrout(cols.first, block)
		return
	}
	h := halveInUnits(cols.length, luPanel)
	left, right := cutCols(block, h)
	l1, l2 := cutRows(left, h)
	u2, rest := cutRows(right, h)
	f.byHalves(e, span{cols.first, h})
	unitLowerOf(l1).Apply(e, u2)
	Gemm(e, -1, l2, u2, 1, rest)
	f.byHalves(e, span{cols.first + h, cols.length - h})
}

// byCrout factorises the block that starts on row and column first, and exchanges whole rows of the matrix.
// It finishes a column of L and a row of U in turn. So that both lie as rows, L is made in a transposed copy.
func (f *LU[T]) byCrout(first int, u matrix[T]) {
	var w Workspace[T]
	defer w.Release()
	vectors := Vectors[T]()
	l := w.Matrix(u.Cols, u.Rows)
	kernels.Copy(l, u.T())
	for j := range u.Cols {
		column, row := l.Row(j), u.Row(j)[j+1:]
		below := column[j:]
		vectors.AddRows(below, l.Data[j:], l.Stride, vec.Factors[T]{First: &u.Data[j], Step: u.Stride, Count: j}, -1, 1)

		pivot := j + vectors.ArgLargest(below)
		f.Pivots[first+j] = first + pivot
		swapRows(vectors, &f.Matrix, first+j, first+pivot)
		for at := 0; at < len(l.Data); at += l.Stride {
			l.Data[at+j], l.Data[at+pivot] = l.Data[at+pivot], l.Data[at+j]
		}
		if below[0] != 0 {
			divideAll(vectors, below[1:], below[0])
		}

		if len(row) > 0 {
			ofL := vec.Factors[T]{First: &l.Data[j], Step: l.Stride, Count: j}
			vectors.AddRows(row, u.Data[j+1:], u.Stride, ofL, -1, 1)
		}
		for i := range j {
			column[i] = u.Data[i*u.Stride+j]
		}
	}
	kernels.Copy(u, l.T())
}

// Chain returns the solves with L and U.
func (f LU[T]) Chain() Chain[T] { return Chain[T]{unitLowerOf(f.Matrix), TriangleOf(f.Matrix)} }

// Solve multiplies a plain b by the inverse of the original, or of its transpose.
func (f LU[T]) Solve(e kernels.Engine[T], transposed bool, b kernels.Matrix[T]) {
	if transposed {
		f.Chain().solveTransposed(e, b)
		f.undoExchanges(b)
		return
	}
	vectors := Vectors[T]()
	for i, pivot := range f.Pivots {
		swapRows(vectors, &b, i, pivot)
	}
	f.Chain().Solve(e, b)
}

func (f *LU[T]) undoExchanges(b matrix[T]) {
	vectors := Vectors[T]()
	for i, pivot := range slices.Backward(f.Pivots) {
		swapRows(vectors, &b, i, pivot)
	}
}
