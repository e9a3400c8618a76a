package spectral

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/linalg"
)

// A problem is a band whose values and vectors are to be found by divide and conquer (Cuppen, 1981;
// Gu and Eisenstat, 1995). The values replace the diagonal, in no order, and each has that row of the vectors.
type problem struct {
	band
	singular bool   // whether the band is bidiagonal
	turned   bool   // whether LAPACK would have its transpose
	right    matrix // eigenvectors, or right singular vectors
	left     matrix // left singular vectors, or empty
	failed   atomic.Bool
}

// A part is the rows from first up to end.
type part struct {
	first, end int
	// wide is whether a bidiagonal part has an element in the next column too.
	// Its right vectors are then one longer, and the row after them has its null vector.
	wide bool
}

func (s part) size() int { return s.end - s.first }

// halves cuts a part in two. A bidiagonal matrix leaves a row between them.
func (p *problem) halves(s part) (upper, lower part) {
	middle := s.first + s.size()/2
	if p.singular {
		return part{s.first, middle, true}, part{middle + 1, s.end, s.wide}
	}
	return part{first: s.first, end: middle}, part{first: middle, end: s.end}
}

// independentParts cuts the band wherever an element beside the diagonal is negligible.
func (p *problem) independentParts() (parts []part) {
	d, first := p.diagonal, 0
	for i := range d {
		if i+1 == len(d) || math.Abs(p.beside[i]) <= roundoff*min(math.Abs(d[i]), math.Abs(d[i+1])) {
			parts = append(parts, part{first: first, end: i + 1})
			first = i + 1
		}
	}
	return parts
}

func (p *problem) solve(e engine) bool {
	n := len(p.diagonal)
	linalg.SetIdentity(p.right)
	linalg.SetIdentity(p.left)
	if n <= leafOrder {
		p.solveLeaf(part{end: n})
		return !p.failed.Load()
	}
	parts, order := p.independentParts(), max(leafOrder, min(taskOrder, (n+1)/2))
	tasks := make([]part, 0, 2*len(parts))
	for _, s := range parts {
		if !p.singular {
			p.walk(s, leafOrder, nothing, p.tear)
		}
		p.walk(s, order, func(s part) { tasks = append(tasks, s) }, nothing)
	}
	alone := e
	alone.Threads = 1
	linalg.Share(linalg.Team(e, float64(n-len(parts))*elementsPerLeafRow), len(tasks), 1, func(task, _ int) {
		p.walk(tasks[task], leafOrder, p.solveLeaf, func(s part) { p.merge(alone, s) })
	})
	for _, s := range parts {
		p.walk(s, order, nothing, func(s part) { p.merge(e, s) })
	}
	return !p.failed.Load()
}

func nothing(part) {}

// tear takes a matrix of rank one out of a tridiagonal part, so that its halves no longer meet.
func (p *problem) tear(s part) {
	_, lower := p.halves(s)
	size := math.Abs(p.beside[lower.first-1])
	p.diagonal[lower.first-1] -= size
	p.diagonal[lower.first] -= size
}

// walk halves a part until it is no larger than the order, and calls join for each part after its halves.
func (p *problem) walk(s part, order int, leaf, join func(part)) {
	if s.size() <= order {
		leaf(s)
		return
	}
	upper, lower := p.halves(s)
	p.walk(upper, order, leaf, join)
	p.walk(lower, order, leaf, join)
	join(s)
}

// blocks returns a part's vectors.
func (p *problem) blocks(s part) (left, right matrix) {
	if p.left.Rows > 0 {
		left = p.left.Block(s.first, s.first, s.size(), s.size())
	}
	width := s.size()
	if s.wide {
		width++
	}
	return left, p.right.Block(s.first, s.first, width, width)
}

func (p *problem) solveLeaf(s part) {
	n := s.size()
	if n == 1 && (!p.singular || p.diagonal[s.first] > 0) {
		return
	}
	var w workspace
	defer w.Release()
	d, beside, work := p.diagonal[s.first:s.end], p.beside[s.first:s.end], w.Vector(4*n)
	left, right := p.blocks(s)
	var ok bool
	if p.singular {
		if s.wide {
			dropLastColumn(band{d, beside}, right)
		}
		triangle := blas.Upper
		if p.turned && n == len(p.diagonal) {
			triangle, left, right = blas.Lower, right, left
		}
		ok = iterations.Dbdsqr(triangle, n, right.Cols, 0, left.Cols, d, beside,
			right.Data, max(1, right.Stride), nil, 1, left.Data, max(1, left.Stride), work)
	} else {
		columns := w.Matrix(n, n)
		ok = iterations.Dsteqr(lapack.EVTridiag, n, d, beside, columns.Data, columns.Stride, work)
		kernels.Copy(right, columns.T())
	}
	if !ok {
		p.failed.Store(true)
	}
}

// dropLastColumn makes a bidiagonal matrix square, by rotating that column's element up and out.
func dropLastColumn(b band, right matrix) {
	n := len(b.diagonal)
	stray := b.beside[n-1]
	for i := n - 1; i >= 0; i-- {
		cos, sin, length := iterations.Dlartg(b.diagonal[i], stray)
		b.diagonal[i] = length
		vectors.Rotate(right.Row(i), right.Row(n), cos, sin)
		if i > 0 {
			stray = -sin * b.beside[i-1]
			b.beside[i-1] *= cos
		}
	}
}

// rising returns the positions of the values, from the least to the greatest. Equal ones keep their order.
func rising(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(values[i], values[j]), i-j) })
	return order
}
