package kernels

import (
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/tiny"
)

// This file has the loops of the methods that take B where it lies.

// downPanels takes one panel of B at a time, and runs down C's stripes while that panel is in cache.
func (p *product[T]) downPanels() {
	m, n := p.c.Rows, p.c.Cols
	usual := stripesOf(m, len(p.tiles))
	var d descent[T]
	var left, right buffer[T]
	for k := 0; k < p.a.Cols; k += p.depth {
		last := p.setDepth(&d.tileArgs, k)
		d.left = p.a
		d.left.narrow(0, k, m, d.k)
		if p.turnsA() {
			d.left = p.plainCopy(&left, d.left)
			d.aRow, d.aCol = d.left.steps()
		}
		for j := 0; j < n; {
			cols := p.panelCols(n - j)
			d.col, d.cols = j, cols
			d.done, d.row = 0, 0
			d.stripes = usual
			if cols < p.tileCols {
				d.stripes = stripesOf(m, p.tallest(cols))
			}
			d.b, d.bRow = p.b.from(k, j), p.b.Stride
			next := p.afterBlock(k, j, cols)
			if p.method == copied && cols == p.tileCols && d.stripes.count > 1 {
				p.downCopy(&d, right.take(p.depth*p.tileCols), next)
			} else {
				p.downInPlace(&d, next)
			}
			p.pace(m, cols, d.k)
			j += cols
			if last {
				p.finishStrip(j)
			}
		}
	}
	right.release()
	left.release()
}

// A descent is the way down one panel of C.
type descent[T Float] struct {
	tileArgs[T]
	left      Matrix[T] // the block of A
	stripes   stripes
	col, cols int
	done, row int // the stripes that are done, and their rows
}

// descend computes the stripes up to end. A full panel gets one of the kernels, which are by rows−1.
func (p *product[T]) descend(d *descent[T], end int, kernels []tileKernel[T]) {
	t := &d.tileArgs
	for d.done < end {
		rows := d.stripes.heightOf(d.done)
		t.count = end - d.done
		if d.done < d.stripes.tall {
			t.count = min(end, d.stripes.tall) - d.done
		}
		kernel, tail := p.tile(rows, d.cols)
		if tail == 0 {
			kernel = kernels[rows-1]
		}
		t.tail = tail
		t.a, t.c = d.left.from(d.row, 0), p.c.from(d.row, d.col)
		t.aStep, t.cStep = rows*t.aRow, rows*t.cRow
		kernel(mem.OnStack(t))
		t.ahead = t.ahead[min(t.count*t.aheadStep, len(t.ahead)-1):]
		d.done += t.count
		d.row += t.count * rows
	}
}

// downInPlace has each tile prefetch a column of the next panel's cache lines.
func (p *product[T]) downInPlace(d *descent[T], next []T) {
	perLine := mem.PerLine[T]()
	d.ahead, d.aheadRow = next, p.b.Stride
	d.aheadStep = min(perLine, ceilDiv(p.tileCols+perLine, d.stripes.count))
	p.descend(d, d.stripes.count, p.tiles)
}

// downCopy has the first stripe pack the panel as it goes, for the others to find in L1. The last few
// prefetch the next panel: the ends of its rows, since their starts share cache lines with this one.
func (p *product[T]) downCopy(d *descent[T], panel, next []T) {
	d.ahead, d.aheadRow, d.aheadStep = panel, 0, 0
	p.descend(d, 1, p.copyingTiles)

	d.b, d.bRow = panel, p.tileCols
	p.descend(d, d.stripes.count-packedSteps, p.packedTiles)

	d.ahead = next[min(p.tileCols, len(next))-1:]
	d.aheadRow, d.aheadStep = p.b.Stride, d.k/packedSteps*p.b.Stride
	p.descend(d, d.stripes.count, p.packedTiles)
}

// panelCols returns the width of the next panel. It narrows the last but one rather than leave a single vector.
func (r *routines[T]) panelCols(left int) int {
	leavesOneVector := left > r.tileCols && left <= r.tileCols+r.lanes
	if leavesOneVector && r.tileCols > inPlaceVectors*r.lanes {
		return r.tileCols - r.lanes
	}
	return min(left, r.tileCols)
}

// afterBlock returns the start of the block of B that follows the one at (k, j), or else of that one.
func (p *product[T]) afterBlock(k, j, cols int) []T {
	switch {
	case j+cols < p.b.Cols:
		return p.b.from(k, j+cols)
	case k+p.depth < p.b.Rows:
		return p.b.from(k+p.depth, 0)
	default:
		return p.b.from(k, j)
	}
}

// inFewCalls leaves the loops over stripes and panels to package tiny, whose tiles neither prefetch nor need a call.
func (p *product[T]) inFewCalls() {
	m, n := p.c.Rows, p.c.Cols
	blockBytes := directBytes
	if p.b.transposed {
		blockBytes = directCopyBytes
	}
	width := evenShare(n, max(1, blockBytes/(p.depth*mem.Size[T]()*p.tileCols))*p.tileCols, p.tileCols)
	height := max(1, termsPerCall/(width*p.depth*len(p.tiles))) * len(p.tiles)
	var turned buffer[T]
	for k := 0; k < p.a.Cols; k += p.depth {
		depth := min(p.depth, p.a.Cols-k)
		for j := 0; j < n; j += width {
			b := p.b
			b.narrow(k, j, depth, min(width, n-j))
			if b.transposed {
				b = p.plainCopy(&turned, b)
			}
			for i := 0; i < m; i += height {
				a, c := p.a, p.c
				a.narrow(i, k, min(height, m-i), depth)
				c.narrow(i, j, a.Rows, b.Cols)
				var t tiny.Product[T]
				describeTiny(&t, p.alpha, &a, &b, p.betaAt(k), &c)
				p.tiny.Multiply(&t)
				if k+depth == p.a.Cols {
					p.finish(i, j, c.Rows, c.Cols)
				}
			}
		}
	}
	turned.release()
}

// sweepRows computes a single row, reading B in the order it lies.
func (p *product[T]) sweepRows() {
	n, k := p.c.Cols, p.a.Cols
	whole := k / sweptRows * sweptRows
	if whole < k {
		rest := *p
		rest.a.narrow(0, whole, 1, k-whole)
		rest.b.narrow(whole, 0, k-whole, n)
		rest.depth = k - whole
		rest.after.kind = nothing
		rest.inFewCalls()
	} else {
		p.scaleMatrix(&p.c, p.beta)
	}
	t := tileArgs[T]{bRow: p.b.Stride, bStep: sweptRows * p.b.Stride}
	t.alpha = p.alpha
	_, t.aCol = p.a.steps()
	width := evenShare(n, widestBlock, p.lanes)
	depth := termsPerCall / width / sweptRows * sweptRows
	for j := 0; j < n; j += width {
		cols := min(width, n-j)
		t.k, t.tail = (cols-1)/p.lanes, (cols-1)%p.lanes+1
		t.c = p.c.from(0, j)
		for start := 0; start < whole; start += depth {
			t.a, t.b = p.a.from(0, start), p.b.from(start, j)
			t.count = min(depth, whole-start) / sweptRows
			p.sweep(mem.OnStack(&t))
		}
	}
	p.finish(0, 0, 1, n)
}

// flip computes Cᵀ = Bᵀ·Aᵀ, whose long rows fill the vectors, a block at a time.
func (p *product[T]) flip() {
	m, n := p.c.Rows, p.c.Cols
	var result buffer[T]
	for i := 0; i < m; i += flippedRows {
		rows := min(flippedRows, m-i)
		c := p.c.Block(i, 0, rows, n)
		turned := product[T]{
			routines: p.routines,
			plan:     p.plan,
			alpha:    p.alpha,
			beta:     p.beta,
			a:        p.b.T(),
			b:        p.a.Block(i, 0, rows, p.a.Cols).T(),
			c:        result.matrix(n, rows),
		}
		turned.method = p.turned
		if p.beta != 0 {
			p.copyMatrix(turned.c, c.T())
		}
		turned.computeUnflipped()
		p.copyMatrix(c, turned.c.T())
		p.finish(i, 0, rows, n)
		p.pace(rows, n, p.a.Cols)
	}
	result.release()
}
