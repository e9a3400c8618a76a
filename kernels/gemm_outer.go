package kernels

import (
	"github.com/quern/quern/kernels/internal/mem"
)

// This file has the tiles, and the loops of the methods that keep a block of B in L2.

// stripes cuts rows into stripes that are as equal as can be, since a low tile is slow.
type stripes struct {
	count  int
	tall   int // how many, at the top, have the full height; the others have one row less
	height int
}

func stripesOf(rows, tallest int) stripes {
	count := ceilDiv(rows, tallest)
	height := ceilDiv(rows, count)
	return stripes{count: count, tall: rows - count*(height-1), height: height}
}

func (s stripes) heightOf(stripe int) int {
	if stripe < s.tall {
		return s.height
	}
	return s.height - 1
}

// tile returns the kernel for a tile of any size up to the full one, and its tail.
func (r *routines[T]) tile(rows, cols int) (kernel tileKernel[T], tail int) {
	if cols == r.tileCols {
		return r.tiles[rows-1], 0
	}
	whole := (cols - 1) / r.lanes
	return r.edgeTiles[rows-1][whole], cols - whole*r.lanes
}

// blockTile is tile for the block of B that setPanels has made.
func (p *product[T]) blockTile(rows, cols int) (kernel tileKernel[T], tail int) {
	if cols == p.tileCols && p.method != streamed {
		return p.packedTiles[rows-1], 0
	}
	return p.tile(rows, cols)
}

// tallest returns the most rows of a tile that has so many columns.
func (r *routines[T]) tallest(cols int) int {
	rows := len(r.edgeTiles)
	if cols < r.tileCols && cols <= len(r.edgeTiles[rows-1])*r.lanes {
		return rows
	}
	return len(r.tiles)
}

// setDepth prepares t for the block of depth that starts at k, and reports whether it is the last.
func (p *product[T]) setDepth(t *tileArgs[T], k int) (last bool) {
	t.k = min(p.depth, p.a.Cols-k)
	t.set(p.alpha, p.betaAt(k))
	t.aRow, t.aCol = p.a.steps()
	t.cRow = p.c.Stride
	return k+t.k == p.a.Cols
}

// acrossPanels takes a block of B at a time, and runs each stripe of A across its panels.
func (p *product[T]) acrossPanels() {
	m, n := p.c.Rows, p.c.Cols
	width := evenShare(n, p.blockCols(), p.tileCols)
	var t tileArgs[T]
	var left, right buffer[T]
	for k := 0; k < p.a.Cols; k += p.depth {
		last := p.setDepth(&t, k)
		a := p.a.Block(0, k, m, t.k)
		if p.turnsA() {
			a = p.plainCopy(&left, a)
			t.aRow, t.aCol = a.steps()
		}
		for j := 0; j < n; j += width {
			cols := min(width, n-j)
			p.setPanels(&t, &right, k, j, cols)
			if n <= p.tileCols && !a.transposed {
				p.downOnePanel(&t, &a, j, cols, last)
			} else {
				p.eachStripe(&t, &a, j, cols, last)
			}
		}
	}
	right.release()
	left.release()
}

// setPanels points t at the block of B that starts at (k, j), after packing it if that is the method.
func (p *product[T]) setPanels(t *tileArgs[T], memory *buffer[T], k, j, cols int) {
	switch p.method {
	case streamed:
		t.b = p.b.from(k, j)
		t.bRow = p.b.Stride
		t.bStep = p.tileCols
	case prepacked:
		t.b = p.b.Data[j*p.b.Rows+k*p.tileCols:]
		t.bRow = p.tileCols
		t.bStep = p.b.Rows * p.tileCols
	default:
		t.bRow = p.tileCols
		t.bStep = (t.k | 1) * p.tileCols // an odd depth keeps the panels out of each other's cache sets
		t.b = memory.take(ceilDiv(cols, p.tileCols) * t.bStep)
		p.pack(t.b, t.bStep, p.b.Block(k, j, t.k, cols))
	}
}

// downOnePanel is eachStripe for a single panel, where a call for each stripe would cost too much.
func (p *product[T]) downOnePanel(t *tileArgs[T], a *Matrix[T], j, cols int, last bool) {
	height := p.tallest(cols)
	batch := height * max(1, min(stripesPerCall, stepsPerCall/t.k))
	t.bStep = 0
	for i := 0; i < a.Rows; {
		rows := min(height, a.Rows-i)
		count := min(batch, a.Rows-i) / rows
		t.ahead = a.from(min(i+rows, a.Rows-1), 0)
		t.aheadStep = rows * a.Stride
		t.aheadRow = min(ceilDiv(t.aheadStep, t.k), mem.PerLine[T]())
		kernel, tail := p.tile(rows, cols) // a packed one would prefetch too seldom
		t.tail, t.count = tail, count
		t.a, t.c = a.from(i, 0), p.c.from(i, j)
		t.aStep, t.cStep = rows*t.aRow, rows*t.cRow
		kernel(mem.OnStack(t))
		if last {
			p.finish(i, j, count*rows, cols)
		}
		p.pace(count*rows, cols, t.k)
		i += count * rows
	}
}

// eachStripe multiplies all stripes of a by the panels in t. Each stripe's tiles prefetch the next stripe.
func (p *product[T]) eachStripe(t *tileArgs[T], a *Matrix[T], j, cols int, last bool) {
	s := stripesOf(a.Rows, len(p.tiles))
	panels := ceilDiv(cols, p.tileCols)
	t.aheadRow, t.aheadStep = t.aCol, t.aRow
	if !a.transposed && panels < s.height && a.Stride <= sweptStride*t.k {
		// There are too few tiles for a row each, but the rows are close enough to be swept as one.
		t.aheadRow = ceilDiv(s.height*a.Stride, panels*t.k)
		t.aheadStep = t.aheadRow * t.k
	}
	if p.method != streamed {
		// These tiles prefetch less often, so they take longer steps, or deal a transposed A's lines out.
		if a.transposed {
			t.aheadStep = t.k / max(panels, packedSteps) * t.aCol
		} else {
			t.aheadRow *= packedSteps
		}
	}
	i := 0
	for stripe := range s.count {
		rows := s.heightOf(stripe)
		next := i + rows
		if a.transposed {
			next += mem.PerLine[T]()
		}
		t.a = a.from(i, 0)
		t.ahead = a.from(min(next, a.Rows-1), 0)
		p.runAcross(t, i, j, rows, cols)
		if last {
			p.finish(i, j, rows, cols)
		}
		p.pace(rows, cols, t.k)
		i += rows
	}
}

// runAcross computes the tiles of one stripe, from (i, j) rightwards.
func (p *product[T]) runAcross(t *tileArgs[T], i, j, rows, cols int) {
	panels := t.b
	done := 0
	if rows == 1 && p.method == streamed && cols >= p.rowCols {
		t.c = p.c.from(i, j)
		t.count = cols / p.rowCols
		t.bStep, t.cStep = p.rowCols, p.rowCols
		p.row(mem.OnStack(t))
		t.bStep = p.tileCols
		done = t.count * p.rowCols
	}
	for done < cols {
		width := min(p.tileCols, cols-done)
		kernel, tail := p.blockTile(rows, width)
		t.tail = tail
		t.count = (cols - done) / width
		t.b = panels[done/p.tileCols*t.bStep:]
		t.c = p.c.from(i, j+done)
		t.cStep = width
		kernel(mem.OnStack(t))
		done += t.count * width
	}
	t.b = panels
}
