package kernels

import "github.com/quern/quern/kernels/internal/mem"

// This file has the loops of the integer method. Its tiles take B about as fast as L2 can give it,
// so they stay on one panel, which mostly fits L1, while the stripes of a block of A pass from L2.

// An integerPass is the work on one block of depth.
type integerPass[T Float] struct {
	tileArgs[T]
	start, depth int
	panelSize    int
	// The first block of A codes the panels of B, and keeps them if others follow.
	codesB, keepsB bool
	// The coded blocks of A and B, and floats on their way there.
	left, right, floats buffer[T]
}

func (p *product[T]) inIntegers() {
	m, n := p.c.Rows, p.c.Cols
	var s integerPass[T]
	s.aRow, s.cRow = p.multiplier.rowSize(p.depth), p.c.Stride
	s.panelSize = p.multiplier.panelSize(p.depth, p.tileCols)
	height := evenShare(m, integerBlockBytes/mem.Size[T]()/s.aRow, len(p.multiplier.tiles))
	width := evenShare(n, widestBlock, codedCols)
	s.keepsB = height < m
	for s.start = 0; s.start < p.a.Cols; s.start += p.depth {
		s.depth = min(p.depth, p.a.Cols-s.start)
		s.k = p.multiplier.steps(s.depth)
		s.set(p.alpha, p.betaAt(s.start))
		for j := 0; j < n; j += width {
			for i := 0; i < m; i += height {
				block := *p
				block.narrow(i, j, min(height, m-i), min(width, n-j))
				s.codesB = i == 0
				block.integerBlock(&s)
				p.pace(min(height, m-i), min(width, n-j), s.depth)
			}
		}
	}
	s.floats.release()
	s.right.release()
	s.left.release()
}

// integerBlock adds this depth's share to C, which has been cut down to one block.
func (p *product[T]) integerBlock(s *integerPass[T]) {
	a := p.codedStripes(s)
	for j := 0; j < p.c.Cols; j += codedCols {
		cols := min(codedCols, p.c.Cols-j)
		b := p.codedPanels(s, j, cols)
		if p.c.Rows <= len(p.multiplier.tiles) {
			p.alongOneStripe(s, a, b, p.c.from(0, j), cols)
		} else {
			p.downEachPanel(s, a, b, p.c.from(0, j), cols)
		}
		if s.start+s.depth == p.a.Cols {
			p.finishStrip(j + cols)
		}
	}
}

// codedStripes returns the rows of A.
func (p *product[T]) codedStripes(s *integerPass[T]) []T {
	if p.left != nil {
		return p.left.from(s.start, p.leftRow)
	}
	coded := s.left.take(p.a.Rows * s.aRow)
	block := p.a.Block(0, s.start, p.a.Rows, s.depth)
	p.codeRows(p.multiplier, coded, s.aRow, &block, &s.floats)
	return coded
}

// codedPanels returns so many columns of B, from column j.
func (p *product[T]) codedPanels(s *integerPass[T], j, cols int) []T {
	if p.right != nil {
		return p.right.from(s.start, (p.rightCol+j)/p.tileCols)
	}
	kept, skipped := codedCols, 0
	if s.keepsB {
		kept, skipped = p.b.Cols, j
	}
	coded := s.right.take(ceilDiv(kept, p.tileCols) * s.panelSize)[skipped/p.tileCols*s.panelSize:]
	if s.codesB {
		p.codeCols(p.multiplier, coded, s.panelSize, p.b.Block(s.start, j, s.depth, cols), &s.floats)
	}
	return coded
}

// integerTile returns the kernel for a tile of any size up to the full one, and sets its tail.
func (p *product[T]) integerTile(s *integerPass[T], rows, cols int) tileKernel[T] {
	whole := (cols - 1) / p.lanes
	s.tail = cols - whole*p.lanes
	return p.multiplier.tiles[rows-1][whole]
}

// downEachPanel takes all stripes down each panel. Between them, they prefetch the next.
func (p *product[T]) downEachPanel(s *integerPass[T], a, b, c []T, cols int) {
	stripes := stripesOf(p.c.Rows, len(p.multiplier.tiles))
	s.bStep = 0
	s.aheadRow = ceilDiv(s.panelSize, stripes.count*s.k)
	s.aheadStep = s.aheadRow * s.k
	for j := 0; j < cols; j += p.tileCols {
		s.b = b[j/p.tileCols*s.panelSize:]
		for stripe, i := 0, 0; stripe < stripes.count; {
			height := stripes.heightOf(stripe)
			s.count = stripes.tall
			if stripe > 0 {
				s.count = stripes.count - stripe
			}
			s.a, s.c = a[i*s.aRow:], c[i*s.cRow+j:]
			s.aStep, s.cStep = height*s.aRow, height*s.cRow
			s.ahead = s.b[min(s.panelSize+stripe*s.aheadStep, len(s.b)-1):]
			p.integerTile(s, height, min(p.tileCols, cols-j))(mem.OnStack(&s.tileArgs))
			stripe += s.count
			i += s.count * height
		}
	}
}

// alongOneStripe is downEachPanel for so few rows that only reading B counts.
func (p *product[T]) alongOneStripe(s *integerPass[T], a, b, c []T, cols int) {
	s.a, s.aStep = a, 0
	s.bStep, s.cStep = s.panelSize, p.tileCols
	s.aheadRow, s.aheadStep = p.multiplier.stepWords*p.tileCols, s.panelSize
	for j := 0; j < cols; {
		width := min(p.tileCols, cols-j)
		s.count = (cols - j) / width
		s.b, s.c = b[j/p.tileCols*s.panelSize:], c[j:]
		s.ahead = s.b[min(streamAheadBytes/mem.Size[T](), len(s.b)-1):]
		p.integerTile(s, p.c.Rows, width)(mem.OnStack(&s.tileArgs))
		j += s.count * width
	}
}
