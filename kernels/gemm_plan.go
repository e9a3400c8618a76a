package kernels

import (
	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/tiny"
)

// A method is a way to compute a product.
type method uint8

const (
	packed    method = iota // outer products, on blocks of B copied into panels that stay in cache
	prepacked               // the same, on panels that the caller keeps
	streamed                // the same, on blocks of B where they lie
	inPlace                 // outer products, on one panel of B at a time, where it lies
	copied                  // the same, but the first stripe packs the panel for the others
	direct                  // outer products by package tiny, without prefetches
	swept                   // one row of C, to which B's rows are added in the order they lie
	flipped                 // from a transposed A: the transpose of C by another method, turned over
	thinDots                // inner products of A's rows with B's few columns
	flatDots                // inner products of a transposed B's rows with A's few rows
	sparse                  // a row of B for each nonzero of A
	integer                 // outer products of small integers, on blocks of both factors that are coded on the way
)

// A plan says how to compute a product. It depends on nothing but the shape, a sparse A's zeros and the
// instruction set, because the method, depth and parts fix the order in which terms are added.
type plan struct {
	method method
	turned method // by which a flipped product computes the transpose
	depth  int    // of a block, along k
	ragged int    // last columns that would leave most of a vector empty, and go by thinDots instead
	parts  int    // into which k is cut so that threads can share a small C
}

func (p *product[T]) choosePlan(precision Precision) {
	m, n, k := p.c.Rows, p.c.Cols, p.a.Cols
	if p.method == prepacked {
		p.planPrepacked()
		return
	}
	p.multiplier = p.multiplierFor(precision, m, n, k, p.a.transposed)
	switch {
	case p.sparsePays():
		p.planSparse()
	case p.multiplier != nil:
		p.plan = integerPlan(k, partsOf(m, n, k))
	default:
		p.plan = p.densePlan(m, n, k, partsOf(m, n, k))
		p.ragged = p.raggedCols()
	}
}

func (p *product[T]) planPrepacked() {
	if p.right != nil {
		p.multiplier = p.right.multiplier
		p.plan = integerPlan(p.a.Cols, 1)
		return
	}
	p.parts = 1
	p.depth = evenShare(p.a.Cols, usualDepthBytes/mem.Size[T](), mem.PerLine[T]())
}

func integerPlan(k, parts int) plan {
	return plan{method: integer, parts: parts, depth: evenShare(ceilDiv(k, parts), integerDepth, integerDepthUnit)}
}

// densePlan chooses the method and depth for these dimensions, with the factors lying as p's do.
func (p *product[T]) densePlan(m, n, k, parts int) plan {
	transA, transB := p.a.transposed, p.b.transposed
	chosen := plan{parts: parts}
	var deepest int
	chosen.method, deepest = p.chooseMethod(m, n, k, transA, transB)
	if chosen.method == flipped {
		chosen.turned, deepest = p.chooseTurned(m, n, k, transB)
	}
	chosen.depth = evenShare(ceilDiv(k, parts), deepest, mem.PerLine[T]())
	return chosen
}

func (p *product[T]) planSparse() {
	p.plan = plan{method: sparse, parts: 1, depth: p.sparseDepth()}
	p.masks = p.a.nonzeros.Masks(p.a.transposed)
}

// chooseMethod returns the fastest method for an m×k matrix times a k×n one, and its greatest depth.
// That of a flipped product is chooseTurned's.
func (r *routines[T]) chooseMethod(m, n, k int, transA, transB bool) (method, int) {
	size := mem.Size[T]()
	thin := n < thinVectors*r.lanes && m >= n
	streams := !transB && m <= streamedRows && n > r.tileCols

	switch {
	case tiny.Suits(m, n, k, transB):
		return direct, k
	case transA && transB && r.flippingBothPays(m, n, k):
		return flipped, 0
	case thin && !transA && r.dotsPay(n, k):
		return thinDots, r.depthOfDots(n)
	case transB && m <= flatRows && k >= m*r.lanes/flatRowsPerVector:
		return flatDots, r.depthOfDots(m)
	case transA && r.flippingPays(m, n, k):
		return flipped, 0
	case streams && m == 1 && n > r.rowCols:
		return swept, sweptRows
	case streams && m == 1:
		return streamed, usualDepthBytes / size
	case k <= shortDepth || k <= smallDepth && min(m, n/2) <= smallDepth:
		return direct, k
	case streams && n*k > cacheableBytes/size:
		return direct, max(streamedDepth, streamedElements/n)
	case streams:
		return direct, max(cachedStreamDepth, streamedElements/n)
	case r.widePanels:
		return r.chooseForWidePanels(m, n, k, transA, transB)
	default:
		return r.chooseForNarrowPanels(m, n, k, transA, transB)
	}
}

// chooseTurned is chooseMethod for the transpose that a flipped product computes.
func (r *routines[T]) chooseTurned(m, n, k int, transB bool) (method, int) {
	if r.widePanels {
		return inPlace, r.depthInPlace(n, k, m)
	}
	return r.chooseMethod(n, min(m, flippedRows), k, !transB, false)
}

// chooseForWidePanels is the rest of chooseMethod where a panel of B has to come from L2.
func (r *routines[T]) chooseForWidePanels(m, n, k int, transA, transB bool) (method, int) {
	switch {
	case !transB && !r.packingPays(m, n, k):
		return inPlace, r.depthInPlace(m, k, n)
	case !transA && n <= r.deepPanels*r.tileCols:
		return packed, longDepthBytes / mem.Size[T]()
	default:
		return packed, usualDepthBytes / mem.Size[T]()
	}
}

// chooseForNarrowPanels is the rest of chooseMethod where a whole panel of B fits L1.
func (r *routines[T]) chooseForNarrowPanels(m, n, k int, transA, transB bool) (method, int) {
	size := mem.Size[T]()
	small := m <= smallSide && n <= smallSide/2 && n > r.lanes
	crowded := !transB && n*size%crowdedLineBytes == 0
	smallFactors := k <= smallFactorBytes/size/max(m, n) && !crowded
	oneStripe := m <= len(r.tiles) && n*k <= cacheableBytes/size
	fewStripes := m <= r.uncopiedRows && n > r.tileCols && n*k <= r.plannedL2/size
	readsTransposedA := transA && n < turnedPanels*r.tileCols
	packedDepth := usualDepthBytes / size
	if readsTransposedA {
		packedDepth = transposedDepth
	}

	switch {
	case small && transA && k > directDepth/2:
		bothInL1 := r.plannedL1 * 3 / 4 / size / (m + n)
		return direct, max(smallDepth, min(directDepth, bothInL1))
	case small && k > directDepth, smallFactors:
		return direct, directDepth
	case transB:
		return packed, packedDepth
	case oneStripe, fewStripes:
		return direct, inPlaceDepth
	case transA && m >= pagedBytes/size && n <= narrowPanels*r.tileCols:
		return direct, cachedStreamDepth
	case m <= r.uncopiedRows, m <= copiedRows && n <= r.tileCols:
		return inPlace, r.depthInPlace(m, k, n)
	case m > copiedRows || m > copiedRows/2 && n < copiedCols:
		return packed, packedDepth
	case readsTransposedA && m <= shallowRows:
		return copied, shallowDepth
	case readsTransposedA:
		return copied, min(copiedDepth/2, r.plannedL2/inPlaceShareOfL2/size/m)
	default:
		return copied, min(copiedDepth, r.plannedL2/inPlaceShareOfL2/size/m)
	}
}

// flippingPays reports whether a transposed A is better taken as the right factor, whose long rows fill the vectors.
func (r *routines[T]) flippingPays(m, n, k int) bool {
	if m < r.tileCols || m <= n || k < flippedVectors*r.lanes {
		return false
	}
	if r.widePanels {
		return n < thinVectors*r.lanes
	}
	emptyCols := roundUp(n, r.tileCols) - n
	repaysTurning := m >= flippedAspect*n && k >= flippedDepthPerCol*n
	return n <= r.lanes || emptyCols*flippedWaste > n && repaysTurning
}

// flippingBothPays reports whether it is cheaper to turn a small C over than two transposed factors.
func (r *routines[T]) flippingBothPays(m, n, k int) bool {
	if r.widePanels || m < r.tileCols || n < r.tileCols || max(m, n) > flippedRows {
		return false
	}
	emptyLanes := roundUp(m, r.lanes) - m
	return k >= flippedAspect*m && emptyLanes*flippedWaste <= m
}

// packingPays reports whether enough rows of A meet a B that could be read where it lies.
func (r *routines[T]) packingPays(m, n, k int) bool {
	size := mem.Size[T]()
	switch {
	case m <= inPlaceRows:
		return false
	case m <= inPlaceRowsInL1 && n*k <= r.plannedL1/size:
		return false
	default:
		blockOfA := m * min(k, usualDepthBytes/size)
		return n <= r.tileCols || blockOfA > r.inPlaceBytes/size
	}
}

// dotsPay reports whether inner products are faster for n columns. They waste no lanes, but have to add them up.
func (r *routines[T]) dotsPay(n, k int) bool {
	emptyLanes := roundUp(n, r.lanes) - n
	wastesLanes := n < r.lanes || emptyLanes*colsPerWastedLane > n
	return wastesLanes && int64(k)*int64(emptyLanes) >= int64(reductionVectors*n*r.lanes)
}

// depthOfDots returns the length of inner products with so few rows, a group of which should stay in L1.
func (r *routines[T]) depthOfDots(few int) int {
	group := stripesOf(few, len(r.dots)).height
	if few <= streamedRows || group*longDepthBytes < r.plannedL1 {
		return longDepthBytes / mem.Size[T]()
	}
	return dotsDepthBytes / mem.Size[T]()
}

// depthInPlace returns how many rows of an unpacked k×n factor to work on at a time, for m rows of results.
func (r *routines[T]) depthInPlace(m, k, n int) int {
	size := mem.Size[T]()
	perLine := mem.PerLine[T]()
	straddlesLines := n > r.tileCols && n%perLine != 0
	switch {
	case n <= oneStreamLines*perLine:
		return longDepthBytes / size // it is A's rows that need length
	case k*n > cacheableBytes/size || !r.widePanels:
		return inPlaceDepth
	case straddlesLines && m <= inPlaceRows && inPlaceDepth*r.tileCols*size < r.plannedL1:
		return inPlaceDepth // such loads are slow unless the panel stays in L1
	}
	// Rows whose length is a multiple of a large power of two crowd into few of L2's sets.
	rowBytes := n * size
	powerOfTwo := min(rowBytes&-rowBytes, crowdedRowBytes)
	rowsThatFit := r.plannedL2 / inPlaceShareOfL2 / powerOfTwo
	return min(usualDepthBytes/size, max(leastInPlaceDepth, rowsThatFit))
}

// raggedCols returns how many of the last columns are better left to inner products.
func (p *product[T]) raggedCols() int {
	m, n, k := p.c.Rows, p.c.Cols, p.a.Cols
	byTiles := p.method == packed || p.method == inPlace || p.method == copied || p.method == direct
	if !byTiles || p.a.transposed {
		return 0
	}
	if m < raggedRows || k < raggedVectors*p.lanes || tiny.Suits(m, n, k, p.b.transposed) {
		return 0
	}
	rest := n % p.lanes
	if rest == 0 || rest > p.lanes/raggedShare || !p.dotsPay(rest, k) || p.isSymmetric() {
		return 0
	}
	return rest
}

// isSymmetric reports whether B is the transpose of A. Elements (i, j) and (j, i) must then be summed alike.
func (p *product[T]) isSymmetric() bool {
	turned := p.b.T()
	return sameView(&p.a, &turned)
}

// partsOf returns into how many parts k is cut.
func partsOf(m, n, k int) int {
	if m > smallSide || n > smallSide {
		return 1
	}
	parts := 1
	for parts < mostParts && k >= halvedDepth*parts && int64(m*n)*int64(k) >= halvedTerms*int64(parts) {
		parts *= 2
	}
	return parts
}

// turnsA reports whether a transposed A is read often enough to repay turning it over first.
func (p *product[T]) turnsA() bool {
	copies := p.method == packed || p.method == copied
	return copies && p.a.transposed && p.depth > turnedDepth && p.c.Cols >= turnedPanels*p.tileCols
}

// blockCols returns how many columns of B make a block: whole panels that leave some of L2 for A and C.
func (p *product[T]) blockCols() int {
	bytes := min(cpu.L2, largestL2Bytes) * p.blockQuarters / 4
	if cpu.HasFastL3 && !p.widePanels && p.method == packed && p.c.Rows >= outerBlockRows {
		bytes = outerBlockBytes
	}
	cols := min(bytes/(p.depth*mem.Size[T]()), widestBlock)
	return max(1, cols/p.tileCols) * p.tileCols
}

// evenShare returns the size of the fewest equal blocks that cover total and are at most limit, in whole units.
func evenShare(total, limit, unit int) int {
	if total <= limit {
		return total
	}
	blocks := ceilDiv(total, limit)
	return roundUp(ceilDiv(total, blocks), unit)
}
