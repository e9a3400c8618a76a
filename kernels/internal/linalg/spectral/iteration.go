package spectral

import (
	"cmp"
	"math"
	"slices"
)

// An iteration takes a band to diagonal form by implicit QR sweeps, as LAPACK's dsteqr and dbdsqr do. Each sweep runs
// from the large end of a block to the small one, which keeps the digits of a graded matrix's small values.
type iteration struct {
	band
	singular bool     // whether the band is bidiagonal
	history  *history // gets the rotations, or is nil where no vectors are wanted

	// leavesBlocks has the iteration stop work on a large block once none of its values is small. Divide and conquer,
	// whose errors follow the largest value, is then about as accurate in each of them, and faster.
	leavesBlocks bool
	unsolved     []part
	searches     int // sweeps that may still be spent on bringing a small value to the end of its block

	stalled    int     // sweeps since the last split
	negligible float64 // an off-diagonal element up to this size is zero beside anything
	doubtful   float64 // and one up to this size may be so beside its neighbours on the diagonal
}

// A course is the way of a sweep through an unreduced block. Values converge at its last row.
type course struct{ first, last, step int }

func (c course) rotations() int { return (c.last - c.first) * c.step }

// after returns the index of the off-diagonal element between row i and the next row of the course.
func (c course) after(i int) int { return i + min(c.step, 0) }

// run reports false if the sweeps do not converge. The values replace the diagonal, in no order.
func (q *iteration) run() bool {
	n := len(q.diagonal)
	q.searches = fewestSearches + n/rowsPerSearch
	q.negligible = nearUnderflow
	if q.singular {
		q.negligible = max(nearUnderflow, singularTolerance*q.leastValueEstimate())
	} else {
		q.doubtful = 3 * roundoff * q.largest() // no diagonal element ever exceeds a row's three together
	}
	previous, step := part{first: n, end: n}, 0
	for end, sweeps := n, 0; end > 0; sweeps++ {
		block := q.unreducedUpTo(end)
		if block.size() <= 2 {
			q.finish(block)
			end = block.first
			continue
		}
		if sweeps > sweepsPerRow*n {
			return false
		}
		if end <= previous.first {
			step = q.towardsSmallEnd(block)
		}
		if block != previous {
			previous, q.stalled = block, 0
		}
		if !q.advance(block, step) {
			q.unsolved = append(q.unsolved, block)
			end = block.first
		}
	}
	return true
}

// unreducedUpTo returns the last block before a row that has no negligible off-diagonal element.
func (q *iteration) unreducedUpTo(end int) part {
	d, e := q.diagonal[:end], q.beside[:end]
	for i := end - 2; i >= 0; i-- {
		size := math.Abs(e[i])
		if size <= q.negligible || size <= q.doubtful && isNegligibleBetween(size, d[i], d[i+1]) {
			e[i] = 0
			return part{first: i + 1, end: end}
		}
	}
	return part{end: end}
}

// towardsSmallEnd returns the step for a block's sweeps. Ties fall as in LAPACK.
func (q *iteration) towardsSmallEnd(block part) (step int) {
	top, bottom := math.Abs(q.diagonal[block.first]), math.Abs(q.diagonal[block.end-1])
	if top > bottom || q.singular && top == bottom {
		return 1
	}
	return -1
}

// finish solves a block of one or two rows.
func (q *iteration) finish(block part) {
	if block.size() == 1 {
		return
	}
	c := course{block.first, block.first + 1, 1}
	d, e := q.diagonal[block.first:], &q.beside[block.first]
	left, right := q.history.add(c)
	var cosLeft, sinLeft, cos, sin float64
	if q.singular {
		d[1], d[0], sin, cos, sinLeft, cosLeft = helpers.Dlasv2(d[0], *e, d[1])
	} else {
		d[0], d[1], cos, sin = helpers.Dlaev2(d[0], *e, d[1])
	}
	*e = 0
	left.note(cosLeft, sinLeft)
	right.note(cos, sin)
}

// advance makes a sweep through a block, or splits it, or reports false to leave it unsolved.
func (q *iteration) advance(block part, step int) bool {
	c := course{block.first, block.end - 1, step}
	if step < 0 {
		c.first, c.last = c.last, c.first
	}
	b := band{q.diagonal[block.first:block.end], q.beside[block.first : block.end-1]}
	norm := b.largest()
	if q.stalled >= stalledSweeps && b.dropLeast(roundoff*norm) {
		return true
	}
	var shift float64
	if q.singular {
		least, split := q.splitAlong(c)
		if split {
			return true
		}
		shift = q.singularShift(c, least/norm)
	} else {
		shift = q.wilkinsonShift(c)
	}

	// While the shift is small, a small value is on its way, and nothing need be counted.
	if small := norm / dividedCondition; q.leavesBlocks && block.size() > leafOrder && math.Abs(shift) > 2*small {
		if !q.hasValueUnder(b, small) {
			return false
		}
		if q.searches > 0 {
			q.searches--
			shift, q.stalled = 0, 0
		}
	}
	if !q.singular || shift != 0 { // a zero-shift sweep is slow, but cannot be stuck
		q.stalled++
	}

	switch {
	case q.singular && shift == 0:
		q.zeroShiftSweep(c)
	case q.singular:
		q.bidiagonalSweep(c, shift)
	case q.history == nil && b.hasSafeSquares(norm):
		q.rootFreeSweep(c, shift)
	default:
		q.tridiagonalSweep(c, shift)
	}
	return true
}

func (q *iteration) hasValueUnder(b band, bound float64) bool {
	if q.singular {
		return b.hasSingularValueUnder(bound)
	}
	return b.hasEigenvalueWithin(bound)
}

// dropLeast clears the least off-diagonal element, if that is within the limit. It frees a block that is stuck because
// the bulge underflows there, so that the shift never reaches the far end.
func (b band) dropLeast(limit float64) bool {
	least := slices.MinFunc(b.beside, func(x, y float64) int { return cmp.Compare(math.Abs(x), math.Abs(y)) })
	if math.Abs(least) > limit {
		return false
	}
	b.beside[slices.Index(b.beside, least)] = 0
	return true
}
