package kernels

// This file has the loops around the outer-product tiles.

// stripes cuts rows into stripes of at most height, as equal as can be, since a low tile is slow.
// The first tall ones have the returned height, and the others one row less.
func stripes(rows, height int) (count, tall, tallHeight int) {
	count = ceilDiv(rows, height)
	tallHeight = ceilDiv(rows, count)
	return count, rows - count*(tallHeight-1), tallHeight
}

// tile returns the kernel for a tile of any size up to the full one, and its tail.
func (r *routines[T]) tile(rows, cols int) (kernel tileKernel[T], tail int) {
	if cols == r.tileCols {
		return r.tiles[rows-1], 0
	}
	whole := (cols - 1) / r.lanes
	return r.edgeTiles[rows-1][whole], cols - whole*r.lanes
}

// setDepth prepares t for the block of depth that starts at k, and reports whether it is the last.
func (p *product[T]) setDepth(t *tileArgs[T], k int) (last bool) {
	t.k = min(p.depth, p.a.Cols-k)
	t.alpha, t.beta = p.alpha, p.betaAt(k)
	t.scales, t.accumulates = t.alpha != 1, t.beta != 0
	t.aRow, t.aCol = p.a.steps()
	t.cRow = p.c.Stride
	return k+t.k == p.a.Cols
}

// downPanels takes B where it lies, one panel at a time, and runs down C's stripes while that panel is in cache.
// Meanwhile the tiles prefetch the next panel, a column of cache lines each.
func (p *product[T]) downPanels() {
	m, n := p.c.Rows, p.c.Cols
	count, tall, height := stripes(m, len(p.tiles))
	var t tileArgs[T]
	t.bRow, t.aheadRow = p.b.Stride, p.b.Stride
	t.aheadStep = min(perLine[T](), ceilDiv(p.tileCols+perLine[T](), count))
	for k := 0; k < p.a.Cols; k += p.depth {
		last := p.setDepth(&t, k)
		for j := 0; j < n; {
			cols := p.panelCols(n - j)
			t.b = p.b.from(k, j)
			t.ahead = p.afterBlock(k, j, cols)
			p.runDown(&t, p.a.from(0, k), 0, j, height, cols, tall)
			if tall < count {
				t.ahead = t.ahead[min(tall*t.aheadStep, len(t.ahead)):]
				p.runDown(&t, p.a.from(tall*height, k), tall*height, j, height-1, cols, count-tall)
			}
			if j += cols; last {
				p.finishStrip(j)
			}
		}
	}
}

// panelCols returns the width of the next panel. It leaves the last one two vectors
// rather than one, whose few sums could not hide the latency of FMA.
func (r *routines[T]) panelCols(left int) int {
	if left > r.tileCols && left <= r.tileCols+r.lanes && r.tileCols > 2*r.lanes {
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

// runDown computes count tiles, from (i, j) downwards.
func (p *product[T]) runDown(t *tileArgs[T], a []T, i, j, rows, cols, count int) {
	var kernel tileKernel[T]
	kernel, t.tail = p.tile(rows, cols)
	t.a, t.c = a, p.c.from(i, j)
	t.count, t.aStep, t.cStep = count, rows*t.aRow, rows*t.cRow
	kernel(*t)
}

// acrossPanels takes a block of B at a time, and runs each stripe of A across its panels.
// Only the packed method needs w.
func (p *product[T]) acrossPanels(w *workspace[T]) {
	m, n := p.c.Rows, p.c.Cols
	width := evenShare(n, p.blockCols(), p.tileCols)
	var t tileArgs[T]
	for k := 0; k < p.a.Cols; k += p.depth {
		last := p.setDepth(&t, k)
		a := p.a.Block(0, k, m, t.k)
		if p.turnsA() {
			turned := w.left.matrix(m, t.k)
			p.copyMatrix(turned, a)
			a, t.aRow, t.aCol = turned, turned.Stride, 1
		}
		for j := 0; j < n; j += width {
			cols := min(width, n-j)
			switch p.method {
			case streamed:
				t.b, t.bRow, t.bStep = p.b.from(k, j), p.b.Stride, p.tileCols
			case prepacked:
				t.b, t.bRow, t.bStep = p.b.Data[j*p.b.Rows+k*p.tileCols:], p.tileCols, p.b.Rows*p.tileCols
			default:
				// An odd depth keeps the panels out of each other's cache sets.
				t.bRow, t.bStep = p.tileCols, (t.k|1)*p.tileCols
				t.b = w.right.take(ceilDiv(cols, p.tileCols) * t.bStep)
				p.pack(t.b, t.bStep, p.b.Block(k, j, t.k, cols))
			}
			if n <= p.tileCols && !a.transposed {
				p.downOnePanel(&t, &a, j, cols, last)
			} else {
				p.eachStripe(&t, &a, j, cols, last)
			}
		}
	}
}

// downOnePanel is eachStripe for a single panel, where a call for each stripe would cost too much.
func (p *product[T]) downOnePanel(t *tileArgs[T], a *Matrix[T], j, cols int, last bool) {
	height := len(p.tiles)
	batch := height * max(1, min(16, 8192/t.k))
	t.bStep = 0
	for i := 0; i < a.Rows; {
		rows := min(height, a.Rows-i)
		count := min(batch, a.Rows-i) / rows
		t.ahead, t.aheadRow, t.aheadStep = a.from(min(i+rows, a.Rows-1), 0), min(ceilDiv(rows*a.Stride, t.k), perLine[T]()), rows*a.Stride
		p.runDown(t, a.from(i, 0), i, j, rows, cols, count)
		if last {
			p.finish(i, j, count*rows, cols)
		}
		i += count * rows
	}
}

// eachStripe multiplies all stripes of a by the panels in t. Each stripe's tiles prefetch the next stripe.
func (p *product[T]) eachStripe(t *tileArgs[T], a *Matrix[T], j, cols int, last bool) {
	count, tall, rows := stripes(a.Rows, len(p.tiles))
	t.aheadRow, t.aheadStep = t.aCol, t.aRow
	if panels := ceilDiv(cols, p.tileCols); !a.transposed && panels < rows && a.Stride <= 2*t.k {
		// There are too few tiles for a row each, but the rows are close enough to be swept as one.
		t.aheadRow = ceilDiv(rows*a.Stride, panels*t.k)
		t.aheadStep = t.aheadRow * t.k
	}
	for stripe, i := 0, 0; stripe < count; stripe, i = stripe+1, i+rows {
		if stripe == tall {
			rows--
		}
		next := i + rows
		if a.transposed {
			next += perLine[T]()
		}
		t.a, t.ahead = a.from(i, 0), a.from(min(next, a.Rows-1), 0)
		p.runAcross(t, i, j, rows, cols)
		if last {
			p.finish(i, j, rows, cols)
		}
	}
}

// runAcross computes the tiles of one stripe, from (i, j) rightwards.
func (p *product[T]) runAcross(t *tileArgs[T], i, j, rows, cols int) {
	b, done := t.b, 0
	if rows == 1 && p.method == streamed && cols >= p.rowCols {
		t.c, t.count, t.bStep, t.cStep = p.c.from(i, j), cols/p.rowCols, p.rowCols, p.rowCols
		p.row(*t)
		done, t.bStep = t.count*p.rowCols, p.tileCols
	}
	for done < cols {
		var kernel tileKernel[T]
		width := min(p.tileCols, cols-done)
		kernel, t.tail = p.tile(rows, width)
		t.b, t.c = b[done/p.tileCols*t.bStep:], p.c.from(i, j+done)
		t.count, t.cStep = (cols-done)/width, width
		kernel(*t)
		done += t.count * width
	}
	t.b = b
}

// flip computes Cᵀ = Bᵀ·Aᵀ, whose long rows fill the vectors, a block at a time.
func (p *product[T]) flip(w *workspace[T]) {
	const blockRows = 512
	m, n := p.c.Rows, p.c.Cols
	for i := 0; i < m; i += blockRows {
		rows := min(blockRows, m-i)
		c := p.c.Block(i, 0, rows, n)
		turned := product[T]{
			routines: p.routines, plan: p.plan, alpha: p.alpha, beta: p.beta,
			a: p.b.T(), b: p.a.Block(i, 0, rows, p.a.Cols).T(), c: w.result.matrix(n, rows),
		}
		if p.beta != 0 {
			p.copyMatrix(turned.c, c.T())
		}
		turned.downPanels()
		p.copyMatrix(c, turned.c.T())
		p.finish(i, 0, rows, n)
	}
}
