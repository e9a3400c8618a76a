package kernels

import "github.com/quern/quern/internal/pool"

const (
	// cyclesPerThread is the least work that repays handing a share to another core.
	cyclesPerThread = 4000
	// contestedLineCycles is what it costs to write a cache line that another core is writing.
	contestedLineCycles = 200
	// tallestTask bounds the memory for a copy of A.
	tallestTask = 1100
)

// A sharedProduct is a product cut into tasks: a grid over C, or parts of k that each get a C of their own.
type sharedProduct[T Float] struct {
	product[T]
	rows, cols split
	slices     int       // into which each block of the grid is cut, between panels
	partials   Matrix[T] // the parts' results, one below another
}

// A split cuts a length into pieces of whole units, as equal as can be.
type split struct{ length, unit, pieces int }

func (s split) piece(i int) (start, size int) {
	units := int64(ceilDiv(s.length, s.unit))
	edge := func(i int) int { return min(int((units*int64(i)+int64(s.pieces/2))/int64(s.pieces))*s.unit, s.length) }
	return edge(i), edge(i+1) - edge(i)
}

// teamFor returns how many threads some work deserves, given roughly how many cycles it takes.
func teamFor(cycles float64, limit int) int {
	if cycles < 2*cyclesPerThread {
		return 1
	}
	return int(min(float64(pool.Threads(limit)), cycles/cyclesPerThread))
}

// distribute computes the product on as many threads as it deserves.
func (p *product[T]) distribute(limit int) {
	m, n, k := float64(p.c.Rows), float64(p.c.Cols), float64(p.a.Cols)
	if p.method == sparse {
		k *= p.a.nonzeros.density
	}
	team := teamFor((m*n*k+2*(m*k+k*n+m*n))/float64(p.lanes), limit)
	if team == 1 && p.parts == 1 && p.c.Rows <= tallestTask {
		p.compute()
		return
	}
	w := borrow[T]()
	job := &w.job
	job.product = *p
	if p.parts > 1 {
		job.partials = w.result.matrix(p.parts*p.c.Rows, p.c.Cols)
		pool.Run(job, p.parts, team)
		job.addPartials()
	} else {
		job.rows, job.cols = p.grid(team)
		job.refine()
		pool.Run(job, job.rows.pieces*job.cols.pieces*job.slices, team)
	}
	*job = sharedProduct[T]{}
	w.giveBack()
}

// grid cuts C into a block for each thread, so that the largest block is as quick as can be.
func (p *product[T]) grid(team int) (rows, cols split) {
	rows, cols = split{p.c.Rows, 1, 1}, split{p.c.Cols, p.lanes, 1}
	// What fetching a row of A or a column of B costs a thread, in multiplications by it.
	rowCost, colCost := 8, 16
	switch p.method {
	case prepacked:
		cols.unit = p.tileCols
	case flipped:
		rows.unit, cols.unit = p.lanes, cols.length
	case thinDots:
		cols.unit = cols.length
	case flatDots:
		rows.unit = rows.length
	case inPlace:
		cols.unit, colCost = min(p.tileCols, 2*p.lanes), 4
	}
	if p.method == sparse && p.c.Cols >= team*4*p.lanes {
		// Columns alone: a layer's weights are B going forward and C in the update, and so stay with one core.
		cols.pieces = team
		return rows, cols
	}
	best := -1.0
	for down := 1; down <= min(team, ceilDiv(rows.length, rows.unit)); down++ {
		across := min(team/down, ceilDiv(cols.length, cols.unit))
		height := float64(roundUp(ceilDiv(rows.length, down), rows.unit))
		width := float64(roundUp(ceilDiv(cols.length, across), cols.unit))
		cost := height*width + height*float64(rowCost) + width*float64(colCost)
		if across > 1 {
			// Neighbours contend for the cache lines where they meet, in every row of C.
			cost += height * contestedLineCycles * float64(p.lanes) / float64(p.depth)
		}
		if best < 0 || cost < best {
			best, rows.pieces, cols.pieces = cost, down, across
		}
	}
	return rows, cols
}

// refine cuts large blocks further where that costs nothing, so that a slow thread can be helped.
func (s *sharedProduct[T]) refine() {
	s.slices = 1
	if s.turnsA() {
		s.rows.pieces *= ceilDiv(s.rows.length, s.rows.pieces*tallestTask)
	} else if s.method == packed {
		s.slices = ceilDiv(s.cols.length, s.cols.pieces*s.blockCols())
	}
}

// Do computes one slice of a block of C, or one part of k.
func (s *sharedProduct[T]) Do(task int) {
	p := s.product
	if p.parts > 1 {
		k, depth := split{p.a.Cols, perLine[T](), p.parts}.piece(task)
		p.a.narrow(0, k, p.a.Rows, depth)
		p.b.narrow(k, 0, depth, p.b.Cols)
		p.c, p.beta, p.after = s.partials.RowRange(task*p.c.Rows, (task+1)*p.c.Rows), 0, epilogue[T]{}
	} else {
		block := task / s.slices
		i, rows := s.rows.piece(block / s.cols.pieces)
		j, width := s.cols.piece(block % s.cols.pieces)
		offset, cols := split{width, p.tileCols, s.slices}.piece(task % s.slices)
		if cols == 0 {
			return
		}
		p.narrow(i, j+offset, rows, cols)
	}
	p.compute()
}

func (s *sharedProduct[T]) addPartials() {
	s.scaleC()
	for row := range s.partials.Rows {
		c := s.c.Row(row % s.c.Rows)
		s.addScaled(c, c, s.partials.Row(row), 1)
	}
	s.finish(0, 0, s.c.Rows, s.c.Cols)
}
