package kernels

import (
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/vec"
)

func (p *product[T]) sparsePays() bool {
	z := p.a.nonzeros
	if z == nil || !z.Describes(p.a.stored()) || p.c.Cols < sparseVectors*p.lanes {
		return false
	}
	densest := densestSparse
	if p.multiplier != nil {
		densest /= p.multiplier.gain()
	}
	if !p.b.transposed {
		return z.Density() <= densest
	}
	rowsSaved := float64(p.c.Rows) * (densest - z.Density())
	return rowsSaved > turningRows
}

// sparseDepth returns how many rows of B fit L1 as a strip, if enough rows of A will find them there.
func (p *product[T]) sparseDepth() int {
	if p.c.Rows < sparseReuseRows {
		return sparseDeepWords * vec.WordBits
	}
	bytesPerWord := vec.WordBits * p.stripCols() * mem.Size[T]()
	return max(1, p.plannedL1/bytesPerWord) * vec.WordBits
}

// stripCols returns how many sums the registers hold.
func (r *routines[T]) stripCols() int { return len(r.sparse) * r.lanes }

// sparseRows computes C in strips as wide as the registers allow.
func (p *product[T]) sparseRows() {
	m, n, k := p.c.Rows, p.c.Cols, p.a.Cols
	s := sparseArgs[T]{cRow: p.c.Stride, maskRow: p.masks.PerRow}
	s.aRow, s.aCol = p.a.steps()
	width := evenShare(n, p.stripCols(), p.lanes)

	var turned buffer[T]
	for j := 0; j < n; j += width {
		cols := min(width, n-j)
		kernel := p.sparse[(cols-1)/p.lanes]
		s.tail = (cols-1)%p.lanes + 1
		for start := 0; start < k; start += p.depth {
			depth := min(p.depth, k-start)
			s.b, s.bRow = p.b.from(start, j), p.b.Stride
			if p.b.transposed {
				b := p.plainCopy(&turned, p.b.Block(start, j, depth, cols))
				s.b, s.bRow = b.Data, b.Stride
			}
			s.words = ceilDiv(depth, vec.WordBits)
			s.set(p.alpha, p.betaAt(start))
			for i := 0; i < m; i += sparseRowsPerCall {
				s.count = min(sparseRowsPerCall, m-i)
				s.a, s.c = p.a.from(i, start), p.c.from(i, j)
				s.masks = p.masks.From(i).Words[start/vec.WordBits:]
				kernel(mem.OnStack(&s))
				p.pace(s.count, cols, depth)
			}
		}
		p.finishStrip(j + cols)
	}
	turned.release()
}
