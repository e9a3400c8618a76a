package spectral

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/quern/quern/kernels/internal/linalg"
)

// A problem is a band whose values and vectors are to be found, by QR sweeps and by divide and conquer (Cuppen, 1981;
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

// solve reports false if an iteration fails. QR sweeps come first, for as long as a block has small values.
func (p *problem) solve(e engine) bool {
	n := len(p.diagonal)
	linalg.SetIdentity(p.right)
	linalg.SetIdentity(p.left)
	if n <= leafOrder {
		p.solveLeaf(part{end: n})
		return !p.failed.Load()
	}
	var w workspace
	defer w.Release()
	q := iteration{band: p.band, singular: p.singular, history: newHistory(&w, p.left, p.right), leavesBlocks: true}
	if !q.run() {
		return false
	}
	p.divideAndConquer(e, q.unsolved)
	q.history.undo(e, p.left, p.right)
	if p.singular {
		makePositive(p.diagonal, p.right)
	}
	return !p.failed.Load()
}

func (p *problem) divideAndConquer(e engine, parts []part) {
	order := max(leafOrder, min(taskOrder, (len(p.diagonal)+1)/2))
	var tasks []part
	rows := 0
	for _, s := range parts {
		if !p.singular {
			p.walk(s, leafOrder, nothing, p.tear)
		}
		p.walk(s, order, func(s part) { tasks = append(tasks, s) }, nothing)
		rows += s.size()
	}
	alone := e
	alone.Threads = 1
	linalg.Share(linalg.Team(e, float64(rows)*elementsPerLeafRow), len(tasks), 1, func(task, _ int) {
		p.walk(tasks[task], leafOrder, p.solveLeaf, func(s part) { p.merge(alone, s) })
	})
	for _, s := range parts {
		p.walk(s, order, nothing, func(s part) { p.merge(e, s) })
	}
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
	var w workspace
	defer w.Release()
	left, right := p.blocks(s)
	q := iteration{band: band{p.diagonal[s.first:s.end], p.beside[s.first:s.end]}, singular: p.singular}
	if s.wide || p.turned && s.size() == len(p.diagonal) {
		left, right = right, left
		q.history = newHistory(&w, left, right, q.transpose(&w, left.Cols))
	} else {
		q.history = newHistory(&w, left, right)
	}
	if !q.run() {
		p.failed.Store(true)
	}
	q.history.undo(engine{Threads: 1}, left, right)
	if p.singular {
		makePositive(q.diagonal, right)
	}
}

// makePositive moves the signs of singular values to their vectors of one side, which may be empty.
func makePositive(values []float64, side matrix) {
	for i, value := range values {
		values[i] = math.Abs(value)
		if value < 0 && side.Rows > 0 {
			vectors.Scale(side.Row(i), -1)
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
