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
	var w Workspace[T]
	defer w.Release()
	f.byHalves(e, span{0, steps}, w.Matrix(min(steps, luPanel), f.Rows))
	square, rest := cutCols(f.RowRange(0, steps), steps)
	if rest.Cols > 0 {
		unitLowerOf(square).Apply(e, rest)
	}
	u := TriangleOf(square)
	return !u.IsSingular()
}

// byHalves factorises some columns, which leaves nearly all of the work to large products (Toledo, 1997).
func (f *LU[T]) byHalves(e engine[T], cols span, scratch matrix[T]) {
	block := f.Block(cols.first, cols.first, f.Rows-cols.first, cols.length)
	if cols.length <= luPanel {
		turned := scratch.Block(0, 0, block.Cols, block.Rows)
		kernels.Copy(turned, block.T())
		f.factorizeTurned(cols.first, turned)
		kernels.Copy(block, turned.T())
		return
	}
	h := halveInUnits(cols.length, luPanel)
	left, right := cutCols(block, h)
	l1, l2 := cutRows(left, h)
	u2, rest := cutRows(right, h)
	f.byHalves(e, span{cols.first, h}, scratch)
	unitLowerOf(l1).Apply(e, u2)
	Gemm(e, -1, l2, u2, 1, rest)
	f.byHalves(e, span{cols.first + h, cols.length - h}, scratch)
}

// factorizeTurned works on a panel whose rows are the columns from first on. It exchanges whole rows of the matrix too.
func (f *LU[T]) factorizeTurned(first int, panel matrix[T]) {
	vectors := Vectors[T]()
	data, stride := panel.Data, panel.Stride
	for j := range panel.Rows {
		column := panel.Row(j)
		ofU, below := column[:j], column[j:]
		for i, known := range ofU {
			for r, l := range data[i*stride+i+1 : i*stride+j] {
				ofU[i+1+r] -= l * known
			}
		}
		vectors.AddRows(below, data[j:], stride, vec.Run(ofU), -1, 1)

		pivot := j + vectors.ArgLargest(below)
		f.Pivots[first+j] = first + pivot
		for at := 0; at < panel.Rows*stride; at += stride {
			data[at+j], data[at+pivot] = data[at+pivot], data[at+j]
		}
		if below[0] != 0 {
			divideAll(vectors, below[1:], below[0])
		}
		SwapRows(vectors, &f.Matrix, first+j, first+pivot)
	}
}

// Chain returns the solves with L and U.
func (f LU[T]) Chain() Chain[T] { return Chain[T]{unitLowerOf(f.Matrix), TriangleOf(f.Matrix)} }

// Solve multiplies a plain b by the inverse of the original.
func (f LU[T]) Solve(e kernels.Engine[T], b kernels.Matrix[T]) {
	vectors := Vectors[T]()
	for i, pivot := range f.Pivots {
		SwapRows(vectors, &b, i, pivot)
	}
	f.Chain().Solve(e, b)
}

// SolveTransposed multiplies a plain b by the inverse of the original's transpose.
func (f LU[T]) SolveTransposed(e kernels.Engine[T], b kernels.Matrix[T]) {
	f.Chain().SolveTransposed(e, b)
	f.undoExchanges(b)
}

func (f *LU[T]) undoExchanges(b matrix[T]) {
	vectors := Vectors[T]()
	for i, pivot := range slices.Backward(f.Pivots) {
		SwapRows(vectors, &b, i, pivot)
	}
}
