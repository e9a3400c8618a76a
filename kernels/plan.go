package kernels

// A method is a way to compute a product.
type method uint8

const (
	packed    method = iota // outer products, on blocks of B copied into panels that stay in L2
	prepacked               // the same, on panels that the caller keeps
	inPlace                 // outer products, on one panel of B at a time, where it lies
	streamed                // the same for so few rows that only reading B counts: in the order it lies
	flipped                 // a tall, thin C from a transposed A: its transpose in place, turned over
	thinDots                // inner products of A's rows with B's few columns
	flatDots                // inner products of a transposed B's rows with A's few rows
	sparse                  // a row of B for each nonzero of A
)

// A plan says how to compute a product. It depends on nothing but the shape, a sparse A's zeros and the
// instruction set, because the method, depth and parts fix the order in which terms are added.
type plan struct {
	method method
	depth  int // of a block, along k
	ragged int // last columns that would leave most of a vector empty, and go by thinDots instead
	parts  int // into which k is cut so that threads can share a small C
}

const (
	// usualDepth, in bytes, makes a tile's trip to C a small part of its time.
	usualDepth = 2048
	// longDepth, in bytes, is for a B so narrow that a block this deep still fits L2.
	longDepth = 8192
	// cacheable is the size of an operand, in bytes, beyond which it probably comes from main memory.
	cacheable = 8 << 20
)

// plannedCaches returns the bytes of L1 and L2 that are usual with this instruction set. Plans go by these and not by
// the real ones, which differ even between the cores of one CPU. The real ones size only blocks of rows and columns.
func (r *routines[T]) plannedCaches() (l1, l2 int) {
	if r.widePanels() {
		return 48 << 10, 1 << 20
	}
	return 32 << 10, 512 << 10
}

// chooseMethod returns the fastest method for an m×k matrix times a k×n one, and its greatest depth.
func (r *routines[T]) chooseMethod(m, n, k int, transA, transB bool) (method, int) {
	size := sizeOf[T]()
	l1, l2 := r.plannedCaches()
	thin := n < 2*r.lanes && m >= n
	// Packing B costs about as much as ten rows of A, and in place all of A's block has to stay in L2.
	fewRows := m <= 64 || m <= 256 && n*k <= l1/size ||
		r.widePanels() && n > r.tileCols && m*min(k, usualDepth/size) <= l2*2/5/size

	switch {
	case thin && !transA && r.dotsPay(n, k):
		return thinDots, longDepth / size
	case transB && m <= 40 && k >= m*r.lanes/2:
		return flatDots, longDepth / size
	case thin && transA && m >= r.tileCols && k >= r.lanes:
		return flipped, r.depthInPlace(n, k, m)
	case !transB && m <= 3 && n > r.tileCols && n*k > cacheable/size:
		return streamed, 16 // as many rows as the hardware prefetches at once
	case !transB && m <= 3 && n > r.tileCols:
		return streamed, usualDepth / size
	case !transB && fewRows:
		return inPlace, r.depthInPlace(m, k, n)
	case !transA && n <= 2*r.tileCols && r.widePanels():
		return packed, longDepth / size
	default:
		return packed, usualDepth / size
	}
}

func (p *product[T]) choosePlan() {
	m, n, k := p.c.Rows, p.c.Cols, p.a.Cols
	deepest := usualDepth / sizeOf[T]()
	p.parts = 1
	switch {
	case p.method == prepacked:
	case p.sparsePays():
		p.method, p.masks, p.depth = sparse, p.a.masks(), p.sparseDepth()
		return
	default:
		p.method, deepest = p.chooseMethod(m, n, k, p.a.transposed, p.b.transposed)
		if (p.method == packed || p.method == inPlace) && !p.a.transposed {
			p.ragged = p.raggedCols(m, n, k)
		}
		if p.ragged > 0 && p.isSymmetric() {
			p.ragged = 0
		}
		for m <= 128 && n <= 128 && p.parts < 32 && k >= 2048*p.parts {
			p.parts *= 2
		}
	}
	p.depth = evenShare(ceilDiv(k, p.parts), deepest, perLine[T]())
}

// isSymmetric reports whether B is the transpose of A. Elements (i, j) and (j, i) must then be summed alike.
func (p *product[T]) isSymmetric() bool {
	turned := p.b.T()
	return sameView(&p.a, &turned)
}

// raggedCols returns how many of the last columns are better left to inner products.
func (r *routines[T]) raggedCols(m, n, k int) int {
	if rest := n % r.lanes; rest <= r.lanes/4 && m >= 32 && k >= 2*r.lanes && r.dotsPay(rest, k) {
		return rest
	}
	return 0
}

// dotsPay reports whether inner products are faster for n columns. They waste no lanes,
// but adding up the lanes of each costs as much as four vectors of it.
func (r *routines[T]) dotsPay(n, k int) bool {
	return int64(k)*int64(roundUp(n, r.lanes)-n) >= int64(4*n*r.lanes)
}

// widePanels reports whether a row of a panel spans several cache lines, so that
// little is wasted when it is read unaligned and far from the next.
func (r *routines[T]) widePanels() bool { return r.tileCols > 2*perLine[T]() }

// depthInPlace returns how many rows of an unpacked k×n factor to work on at a time, for m rows of results.
func (r *routines[T]) depthInPlace(m, k, n int) int {
	const shallow = 128
	l1, l2 := r.plannedCaches()
	switch {
	case n <= 2*perLine[T]():
		return longDepth / sizeOf[T]() // such short rows are one stream, and it is A's that need length
	case k*n > cacheable/sizeOf[T]() || !r.widePanels():
		return shallow
	case m <= 64 && n > r.tileCols && n%perLine[T]() != 0 && shallow*r.tileCols*sizeOf[T]() < l1:
		return shallow // loads that straddle cache lines are slow unless the panel stays in L1
	}
	// Rows whose length is a multiple of a large power of two crowd into few of L2's sets.
	rowBytes := n * sizeOf[T]()
	return min(usualDepth/sizeOf[T](), max(64, l2/2/min(rowBytes&-rowBytes, 4096)))
}

// turnsA reports whether a transposed A is read often enough to repay turning it over first.
func (p *product[T]) turnsA() bool {
	return p.method == packed && p.a.transposed && p.depth > 32 && p.c.Cols >= 12*p.tileCols
}

// blockCols returns how many columns of B make a block: whole panels that leave some of L2 for A and C.
func (p *product[T]) blockCols() int {
	limit := min(l2Bytes, 2<<20) * 3 / 4 / (p.depth * sizeOf[T]())
	return max(1, min(limit, 2048)/p.tileCols) * p.tileCols
}

// evenShare returns the size of the fewest equal blocks that cover total and are at most limit, in whole units.
func evenShare(total, limit, unit int) int {
	if total <= limit {
		return total
	}
	return roundUp(ceilDiv(total, ceilDiv(total, limit)), unit)
}
