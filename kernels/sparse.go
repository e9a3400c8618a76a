package kernels

// densestSparse is the share of nonzeros at which a sparse product, with a load for each FMA, ties with a dense one.
const densestSparse = 0.55

func (p *product[T]) sparsePays() bool {
	z := p.a.nonzeros
	if rows, cols := p.a.stored(); z == nil || rows != z.rows || cols != z.cols {
		return false
	}
	// Narrow rows have too few sums to hide the work of finding each nonzero.
	wide := p.c.Cols >= 4*p.lanes
	// A transposed B has to be turned over first, which takes as long as ten rows of a dense product.
	return wide && (!p.b.transposed || float64(p.c.Rows)*(densestSparse-z.density) > 10)
}

// sparseDepth returns how many rows of B fit L1 as a strip, if enough rows of A will find them there.
func (p *product[T]) sparseDepth() int {
	if p.c.Rows < 8 {
		return 16 * wordBits
	}
	l1, _ := p.plannedCaches()
	return max(1, l1/(wordBits*len(p.sparse)*p.lanes*sizeOf[T]())) * wordBits
}

// sparseRows computes C in strips as wide as the registers allow.
func (p *product[T]) sparseRows(w *workspace[T]) {
	m, n, k := p.c.Rows, p.c.Cols, p.a.Cols
	s := sparseArgs[T]{alpha: p.alpha, scales: p.alpha != 1, cRow: p.c.Stride, maskRow: p.masks.perRow}
	s.aRow, s.aCol = p.a.steps()
	width := evenShare(n, len(p.sparse)*p.lanes, p.lanes)
	depth := p.depth
	const height = 128 // bounds the time in one call
	for j := 0; j < n; j += width {
		cols := min(width, n-j)
		kernel := p.sparse[(cols-1)/p.lanes]
		s.tail = (cols-1)%p.lanes + 1
		for start := 0; start < k; start += depth {
			b := p.b.Block(start, j, min(depth, k-start), cols)
			if b.transposed {
				turned := w.right.matrix(b.Rows, cols)
				p.copyMatrix(turned, b)
				b = turned
			}
			s.b, s.bRow, s.words, s.beta = b.Data, b.Stride, ceilDiv(b.Rows, wordBits), p.betaAt(start)
			s.accumulates, s.skipsEmpty = s.beta != 0, s.beta == 1
			for i := 0; i < m; i += height {
				s.count = min(height, m-i)
				s.a, s.c, s.masks = p.a.from(i, start), p.c.from(i, j), p.masks.from(i).words[start/wordBits:]
				kernel(s)
			}
		}
		p.finishStrip(j + cols)
	}
}
