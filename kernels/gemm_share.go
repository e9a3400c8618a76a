package kernels

import (
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/mem"
)

// A sharedProduct is a product cut into tasks: a grid over C, or parts of k that each get a C of their own.
type sharedProduct[T Float] struct {
	product[T]
	rows, cols split
	slices     int       // into which each block of the grid is cut, between panels
	partials   Matrix[T] // the parts' results, one below another
}

// sharedProducts spares allocating one for each call, since other threads can only see the heap.
var sharedProducts mem.Shelf

// A split cuts a length into pieces of whole units, as equal as can be.
type split struct{ length, unit, pieces int }

func (s split) units() int { return ceilDiv(s.length, s.unit) }

func (s split) piece(i int) (start, size int) {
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

// teamFor returns how many threads some work deserves, given roughly how many cycles it takes.
func teamFor(cycles float64, limit int) int {
	if cycles < 2*cyclesPerThread {
		return 1
	}
	return int(min(float64(pool.Threads(limit)), cycles/cyclesPerThread))
}

// cycles estimates the product's time on one thread.
func (p *product[T]) cycles() float64 {
	m, n, k := float64(p.c.Rows), float64(p.c.Cols), float64(p.a.Cols)
	if p.method == sparse {
		k *= p.a.nonzeros.Density()
	}
	elements := m*k + k*n + m*n
	return (m*n*k + elementCost*elements) / float64(p.lanes)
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
	if p.parts > 1 {
		job.runParts(team)
	} else {
		job.runGrid(team)
	}
	*job = sharedProduct[T]{}
	mem.Put[T](&sharedProducts, job)
}

func (s *sharedProduct[T]) runParts(team int) {
	var results buffer[T]
	s.partials = results.matrix(s.parts*s.c.Rows, s.c.Cols)
	pool.Run(s, s.parts, team)

	s.scaleMatrix(&s.c, s.beta)
	for row := range s.partials.Rows {
		c := s.c.Row(row % s.c.Rows)
		s.vec.AddScaled(c, c, 1, s.partials.Row(row))
	}
	s.finish(0, 0, s.c.Rows, s.c.Cols)
	results.release()
}

func (s *sharedProduct[T]) runGrid(team int) {
	s.rows, s.cols = s.grid(team)
	// Large blocks are cut further where that costs nothing, so that a slow thread can be helped.
	s.slices = 1
	if s.turnsA() {
		s.rows.pieces *= ceilDiv(s.rows.length, s.rows.pieces*tallestTask)
	} else if s.method == packed {
		s.slices = ceilDiv(s.cols.length, s.cols.pieces*s.blockCols())
	}
	pool.Run(s, s.rows.pieces*s.cols.pieces*s.slices, team)
}

// grid cuts C into a block for each thread, so that the largest block is as quick as can be.
func (p *product[T]) grid(team int) (rows, cols split) {
	rows = split{length: p.c.Rows, unit: 1, pieces: 1}
	cols = split{length: p.c.Cols, unit: p.lanes, pieces: 1}
	switch p.method {
	case prepacked:
		cols.unit = p.tileCols
	case flipped:
		rows.unit = p.lanes
		cols.unit = cols.length
	case thinDots:
		cols.unit = cols.length
	case flatDots:
		rows.unit = rows.length
	case inPlace:
		cols.unit = min(p.tileCols, inPlaceVectors*p.lanes)
	}
	if p.method == sparse && p.c.Cols >= team*sparseVectors*p.lanes {
		// Columns alone: a layer's weights are B going forward and C in the update, and so stay with one core.
		cols.pieces = team
		return rows, cols
	}
	best := -1.0
	for down := 1; down <= min(team, rows.units()); down++ {
		across := min(team/down, cols.units())
		cost := p.blockCost(rows.longest(down), cols.longest(across), across > 1)
		if best < 0 || cost < best {
			best = cost
			rows.pieces, cols.pieces = down, across
		}
	}
	return rows, cols
}

// blockCost estimates a thread's time for a block of C, in multiplications for each step along k.
func (p *product[T]) blockCost(rows, cols int, hasNeighbour bool) float64 {
	height, width := float64(rows), float64(cols)
	perCol := float64(colCost)
	if p.method == inPlace {
		perCol = inPlaceColCost
	}
	cost := height*width + height*rowCost + width*perCol
	if hasNeighbour {
		// They contend for the cache lines where they meet, in every row of C.
		cost += height * contestedLineCycles * float64(p.lanes) / float64(p.depth)
	}
	return cost
}

// Do computes one slice of a block of C, or one part of k.
func (s *sharedProduct[T]) Do(task int) {
	if s.parts > 1 {
		s.computePart(task)
	} else {
		s.computeSlice(task/s.slices, task%s.slices)
	}
}

func (s *sharedProduct[T]) computePart(part int) {
	p := s.product
	k, depth := split{p.a.Cols, mem.PerLine[T](), p.parts}.piece(part)
	p.a.narrow(0, k, p.a.Rows, depth)
	p.b.narrow(k, 0, depth, p.b.Cols)
	p.c = s.partials.RowRange(part*p.c.Rows, (part+1)*p.c.Rows)
	p.beta = 0
	p.after = epilogue[T]{}
	p.compute()
}

func (s *sharedProduct[T]) computeSlice(block, slice int) {
	i, rows := s.rows.piece(block / s.cols.pieces)
	j, width := s.cols.piece(block % s.cols.pieces)
	offset, cols := split{width, s.tileCols, s.slices}.piece(slice)
	if cols == 0 {
		return
	}
	p := s.product
	p.narrow(i, j+offset, rows, cols)
	p.compute()
}
