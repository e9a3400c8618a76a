package kernels

import (
	"time"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/mem"
)

// A sharedProduct is a product cut into tasks: a grid over C, for each part of k. Parts each get a C of their own.
type sharedProduct[T Float] struct {
	product[T]
	grid
	partials Matrix[T] // the parts' results, one below another
	summed   split     // the rows of C, for adding those up
	stage    int
}

// sharedProducts spares allocating one for each call, since other threads can only see the heap.
var sharedProducts mem.Shelf

// A split cuts a length into pieces of whole units, as equal as can be.
type split struct{ length, unit, pieces int }

func (s split) units() int { return ceilDiv(s.length, s.unit) }

func (s split) piece(i int) (start, size int) {
	if s.pieces == 1 {
		return 0, s.length
	}
	start = s.edge(i)
	return start, s.edge(i+1) - start
}

// edge returns where piece i starts.
func (s split) edge(i int) int {
	nearestUnit := (int64(s.units())*int64(i) + int64(s.pieces/2)) / int64(s.pieces)
	return min(int(nearestUnit)*s.unit, s.length)
}

// longest returns the size of the largest piece, if there were so many.
func (s split) longest(pieces int) int { return roundUp(ceilDiv(s.length, pieces), s.unit) }

// A grid cuts C into a block for each thread, and each block into slices, with which a slow thread can be helped.
type grid struct {
	rows, cols   split
	down, across int // slices in a block
}

func (g *grid) tasks() int { return g.rows.pieces * g.cols.pieces * g.down * g.across }

// teamFor returns how many threads some work deserves, given roughly how many cycles it takes.
func teamFor(cycles float64, limit int) int {
	return pool.Team(time.Duration(cycles/cyclesPerNanosecond), limit)
}

// cycles estimates the product's time on one thread.
func (p *product[T]) cycles() float64 {
	m, n, k := float64(p.c.Rows), float64(p.c.Cols), float64(p.a.Cols)
	if p.method == sparse {
		k *= p.a.nonzeros.Density()
	}
	if p.right != nil { // other products in integers save little at the sizes where a second thread is in doubt
		k /= p.multiplier.gain()
	}
	return p.cyclesOf(m, n, k)
}

func (r *routines[T]) cyclesOf(m, n, k float64) float64 {
	elements := m*k + k*n + m*n
	return (m*n*k + elementCost*elements) / float64(fmasPerCycle*r.lanes)
}

// distribute computes the product on as many threads as it deserves.
func (p *product[T]) distribute(limit int) {
	team := teamFor(p.cycles(), limit)
	if team == 1 && p.parts == 1 && p.c.Rows <= tallestTask {
		p.compute()
		return
	}
	job := mem.Take[T, sharedProduct[T]](&sharedProducts)
	job.product = *p
	job.grid = p.cut(team)
	if p.parts > 1 {
		var results buffer[T]
		job.partials = results.matrix(p.parts*p.c.Rows, p.c.Cols)
		summers := min(team, p.c.Rows, 1+p.parts*p.c.Rows*p.c.Cols/summedPerTask)
		job.summed = split{p.c.Rows, 1, summers}
		pool.Together(job, team)
		results.release()
	} else {
		pool.Run(job, job.tasks(), team)
	}
	*job = sharedProduct[T]{}
	mem.Put[T](&sharedProducts, job)
}

// cut returns the grid for a team, which also has the parts of k to share.
func (p *product[T]) cut(team int) grid {
	blocks := ceilDiv(team, p.parts)
	g := p.blocks(blocks)
	height, width := g.rows.longest(g.rows.pieces), g.cols.longest(g.cols.pieces)
	if p.turnsA() {
		g.down = ceilDiv(height, tallestTask)
	} else if p.method == packed && team > 1 {
		g.across = ceilDiv(width, p.blockCols()) // these are packed one by one anyway
	}
	if team == 1 {
		return g
	}

	cost := func(down, across int) float64 {
		return float64(down*across) * p.blockCost(ceilDiv(height, down), ceilDiv(width, across), false)
	}
	extra := slicingCost
	if p.cycles() > longBlockCycles*float64(team) {
		extra = longSlicingCost
	}
	affordable := cost(g.down, g.across) * (1 + extra)
	most := min(tasksPerThread*team, int(p.cycles()/leastSliceCycles))
	for 2*p.parts*g.tasks() <= most {
		switch {
		case width >= 2*g.across*p.sliceCols(&g) && cost(g.down, 2*g.across) <= affordable:
			g.across *= 2
		case height >= 2*g.down*g.rows.unit && cost(2*g.down, g.across) <= affordable:
			g.down *= 2
		default:
			return g
		}
	}
	return g
}

// sliceCols returns the unit of a slice's width.
func (p *product[T]) sliceCols(g *grid) int {
	switch p.method {
	case sparse:
		return p.stripCols()
	case streamed:
		return p.rowCols
	default:
		return max(p.tileCols, g.cols.unit)
	}
}

// blocks cuts C into so many blocks at most, so that the largest is as quick as can be.
func (p *product[T]) blocks(most int) grid {
	rows := split{length: p.c.Rows, unit: 1, pieces: 1}
	cols := split{length: p.c.Cols, unit: p.lanes, pieces: 1}
	switch p.method {
	case prepacked, integer:
		cols.unit = p.tileCols
	case flipped:
		rows.unit = p.lanes
		if p.c.Rows >= flippedAspect*p.c.Cols || p.c.Cols < p.tileCols {
			cols.unit = cols.length
		}
	case thinDots:
		cols.unit = cols.length
	case flatDots:
		rows.unit = rows.length
	case swept:
		cols.unit = mem.PerLine[T]()
	case inPlace, packed, copied, direct:
		cols.unit = min(p.tileCols, inPlaceVectors*p.lanes)
	}
	if p.method == sparse && p.c.Cols >= most*sparseVectors*p.lanes {
		// Columns alone: a layer's weights are B going forward and C in the update, and so stay with one core.
		cols.pieces = most
		return grid{rows, cols, 1, 1}
	}
	if p.ownsRows(p.c.Rows / most) {
		// Rows alone: they then stay with one core from layer to layer, and only the weights are fetched.
		rows.pieces = most
		return grid{rows, cols, 1, 1}
	}
	best := -1.0
	for down := 1; down <= min(most, rows.units()); down++ {
		across := min(most/down, cols.units())
		cost := p.blockCost(rows.longest(down), cols.longest(across), across > 1)
		if best < 0 || cost < best {
			best = cost
			rows.pieces, cols.pieces = down, across
		}
	}
	return grid{rows, cols, 1, 1}
}

// ownsRows reports whether so many rows repay fetching all of a B that has been packed, and probably lies in a cache.
func (p *product[T]) ownsRows(rows int) bool {
	cacheable := cacheableBytes / mem.Size[T]()
	if p.right != nil {
		return rows >= ownedIntegerRows && len(p.right.data) <= cacheable
	}
	return p.method == prepacked && rows >= ownedRows && len(p.b.Data) <= cacheable
}

// blockCost estimates a thread's time for a block of C, in multiplications for each step along k.
func (p *product[T]) blockCost(rows, cols int, hasNeighbour bool) float64 {
	height, width := float64(rows), float64(cols)
	perCol := float64(colCost)
	if p.method == inPlace || p.method == copied || p.method == direct && !p.b.transposed {
		perCol = inPlaceColCost
	}
	perRow := float64(rowCost)
	if p.method == integer {
		perRow, perCol = p.integerCosts()
	}
	cost := height*width + height*perRow + width*perCol
	if hasNeighbour {
		// They contend for the cache lines where they meet, in every row of C.
		cost += height * contestedLineCycles * float64(p.lanes) / float64(p.depth)
	}
	return cost
}

// integerCosts returns what a row of A and a column of B cost, with their coding.
func (p *product[T]) integerCosts() (row, col float64) {
	gain := p.multiplier.gain()
	row, col = gain*codedRowCost, gain*codedColCost
	if p.a.transposed {
		row = col
	}
	if p.right != nil {
		col = inPlaceColCost
	}
	return row, col
}

// The stages of a product that has parts.
const (
	multiplying = iota + 1
	summing
)

// Next moves on to the next stage.
func (s *sharedProduct[T]) Next() (tasks int) {
	s.stage++
	switch s.stage {
	case multiplying:
		return s.parts * s.tasks()
	case summing:
		return s.summed.pieces
	default:
		return 0
	}
}

// Do computes one slice of one part, or adds up some rows of the parts.
func (s *sharedProduct[T]) Do(task int) {
	p := s.product
	switch s.stage {
	case summing:
		first, rows := s.summed.piece(task)
		p.addParts(&s.partials, first, rows)
		return
	case multiplying:
		p.takePart(&s.partials, split{p.a.Cols, mem.PerLine[T](), p.parts}, task/s.tasks())
		task %= s.tasks()
	}
	block, slice := task/(s.down*s.across), task%(s.down*s.across)
	i, height := s.rows.piece(block / s.cols.pieces)
	j, width := s.cols.piece(block % s.cols.pieces)
	below, rows := split{height, s.rows.unit, s.down}.piece(slice / s.across)
	beyond, cols := split{width, s.sliceCols(&s.grid), s.across}.piece(slice % s.across)
	if rows > 0 && cols > 0 {
		p.narrow(i+below, j+beyond, rows, cols)
		if s.cols.pieces > 1 && p.revisitsSmallC() {
			p.computeAside()
		} else {
			p.compute()
		}
	}
}

// revisitsSmallC reports whether C is small and written many times, so that neighbours would keep taking its lines.
func (p *product[T]) revisitsSmallC() bool {
	byTiles := p.method == inPlace || p.method == copied || p.method == direct
	return byTiles && p.a.Cols > asidePasses*p.depth && p.c.Rows*p.c.Cols <= asideBytes/mem.Size[T]()
}

// computeAside computes in memory of the thread's own, and writes C once.
func (p *product[T]) computeAside() {
	var memory buffer[T]
	c, aside := p.c, memory.matrix(p.c.Rows, p.c.Cols)
	if p.beta != 0 {
		p.copyMatrix(aside, c)
	}
	p.c = aside
	p.compute()
	p.copyMatrix(c, aside)
	memory.release()
}

// takePart cuts the product down to one part of k, whose bare result goes into partials.
func (p *product[T]) takePart(partials *Matrix[T], parts split, part int) {
	k, depth := parts.piece(part)
	p.a.narrow(0, k, p.a.Rows, depth)
	p.b.narrow(k, 0, depth, p.b.Cols)
	p.c = partials.RowRange(part*p.c.Rows, (part+1)*p.c.Rows)
	p.beta = 0
	p.after = epilogue[T]{}
}

// addParts completes some rows of C from the parts' results.
func (p *product[T]) addParts(partials *Matrix[T], first, rows int) {
	c := p.c.RowRange(first, first+rows)
	p.scaleMatrix(&c, p.beta)
	for part := range p.parts {
		for i := range rows {
			row := c.Row(i)
			p.vec.AddScaledPiece(row, row, 1, partials.from(part*p.c.Rows+first+i, 0))
		}
	}
	p.finish(first, 0, rows, p.c.Cols)
}
