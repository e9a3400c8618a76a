// Package spectral solves the symmetric eigenproblem and finds singular values, in float64.
//
// Householder reflectors reduce the matrix to a tridiagonal or bidiagonal one. QR sweeps find its small values, to the
// digits that a matrix in mixed units gives them, and divide and conquer finds the rest. gonum solves 2×2 blocks, and
// finds singular values where no vectors are wanted.
// Within the package, vectors are the rows of a matrix.
package spectral

import (
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/vec"
)

type (
	engine     = kernels.Engine[float64]
	matrix     = kernels.Matrix[float64]
	workspace  = linalg.Workspace[float64]
	reflectors = linalg.Reflectors[float64]
)

const (
	// roundoff is the largest relative error of one operation.
	roundoff = 0x1p-53
	// nearUnderflow is as good as zero, in a matrix that has had its linalg.SafeScale.
	nearUnderflow = 0x1p-1000
)

var (
	vectors = linalg.Vectors[float64]()
	helpers gonum.Implementation
)

// A band is a tridiagonal or upper bidiagonal matrix. Its beside is as long as its diagonal, and ends in a spare.
type band struct{ diagonal, beside []float64 }

func newBand(w *workspace, n int) band {
	b := band{w.Vector(n), w.Vector(n)}
	b.beside[n-1] = 0
	return b
}

func (b band) largest() float64 {
	return max(vectors.LargestMagnitude(b.diagonal), vectors.LargestMagnitude(b.beside[:len(b.diagonal)-1]))
}

// A basis is the orthogonal matrix of one side of a reduction: exchanges, and then reflectors.
type basis struct {
	reflectors
	skipped   int // rows at the top, which the reflectors leave alone
	exchanges linalg.Exchanges
	// wentWithout is whether the last reflector lacks the exchange that it needed. Its update cannot wait then,
	// since the large row that it moves would spoil each product until it had gone.
	wentWithout bool
}

// apply turns the columns of m from vectors of the band into those of the matrix.
func (b *basis) apply(e engine, m matrix) {
	b.Apply(e, false, m.RowRange(b.skipped, m.Rows))
	b.exchanges.Undo(m)
}

// pivotFor notes and returns the exchange that a vector needs.
// A small problem goes without, so that its vectors keep gonum's signs.
func (b *basis) pivotFor(x []float64, first int) (pivot linalg.Exchange, made bool) {
	pivot, needed := linalg.PivotFor(x, first)
	b.wentWithout = needed && b.skipped+len(b.Tau) <= leafOrder
	if !needed || b.wentWithout {
		return pivot, false
	}
	b.exchanges = append(b.exchanges, pivot)
	return pivot, true
}

// pending holds updates that a matrix has yet to get: it stands for itself less the sum of left[t]ᵀ·right[t].
// The rows of left and right are indexed as the matrix's rows and columns are.
type pending struct {
	left, right matrix
	count       int
	dots        []float64
}

func newPending(w *workspace, terms, rows, cols int) pending {
	return pending{left: w.Matrix(terms, rows), right: w.Matrix(terms, cols), dots: w.Vector(terms)}
}

// add notes a term, whose vectors reach to the last row and column.
func (p *pending) add(left, right []float64) {
	copy(p.left.Row(p.count)[p.left.Cols-len(left):], left)
	copy(p.right.Row(p.count)[p.right.Cols-len(right):], right)
	p.count++
}

// correctLine brings the end of a row up to date if own is right, or of a column if it is left.
func (p *pending) correctLine(line []float64, index int, own, other *matrix) {
	factors := vec.Factors[float64]{First: &other.Data[index], Step: other.Stride, Count: p.count}
	vectors.AddRows(line, own.Data[own.Cols-len(line):], own.Stride, factors, -1, 1)
}

// correctProduct does so for the matrix times x if own is left, or its transpose's if it is right, and scales that.
func (p *pending) correctProduct(product, x []float64, gain float64, own, other *matrix) {
	dots := p.dots[:p.count]
	vectors.DotRows(dots, other.Data[other.Cols-len(x):], other.Stride, x)
	vectors.AddRows(product, own.Data[own.Cols-len(product):], own.Stride, vec.Run(dots), -1, gain)
}

// apply updates the last rows and columns of a, or of its upper triangle and a little more, and forgets the terms.
// Each thread takes the rows that it has in the sweeps, and so in its cache.
func (p *pending) apply(e engine, sweep *linalg.RowSweep[float64], a matrix, rows, cols int, triangular bool) {
	if p.count == 0 {
		return
	}
	e.Threads = 1
	top := a.Rows - rows
	sweep.Run(nil, rows, rows*cols*p.count/8, func(first, end int, _ []float64) {
		for i := top + first; i < top+end; i += linalg.SweptBandRows {
			height, j := min(linalg.SweptBandRows, top+end-i), a.Cols-cols
			if triangular {
				j = i
			}
			left, right := p.left.Block(0, i, p.count, height), p.right.Block(0, j, p.count, a.Cols-j)
			e.Gemm(-1, left.T(), right, 1, a.Block(i, j, height, a.Cols-j))
		}
	})
	p.count = 0
}
