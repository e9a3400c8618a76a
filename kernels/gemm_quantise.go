package kernels

import "github.com/quern/quern/kernels/internal/mem"

// This file codes factors as integers. Each row of A and each column of B has a scale for each block of depth.

// A codedFactor is all the rows of A, or all the panels of B, for one block of depth after another.
type codedFactor[T Float] struct {
	multiplier *multiplier[T]
	data       []T
	depth      int // of a block
	count      int // of rows or panels
	size       int // of each
}

func (m *multiplier[T]) newFactor(k, depth, count, size int) *codedFactor[T] {
	return &codedFactor[T]{m, NewVector[T](ceilDiv(k, depth) * count * size), depth, count, size}
}

// from returns the data from a row or a panel on, in the block of depth that starts at k.
func (f *codedFactor[T]) from(k, index int) []T { return f.data[(k/f.depth*f.count+index)*f.size:] }

// steps returns how many steps a tile takes for a depth, and words how many words that makes.
func (c *coding) steps(depth int) int { return ceilDiv(depth, c.terms*c.stepWords) }
func (c *coding) words(depth int) int { return c.steps(depth) * c.stepWords }

// fillsWords reports whether a depth needs no zeros after it.
func (c *coding) fillsWords(depth int) bool { return depth%(c.terms*c.stepWords) == 0 }

// rowSize returns how far apart the coded rows of A lie. Each ends in two numbers.
func (m *multiplier[T]) rowSize(depth int) int { return Stride[T](m.words(depth) + 2) }

// panelSize is the same for panels of B, of this width.
func (c *coding) panelSize(depth, cols int) int {
	if c.precision() == Int8 {
		return (c.words(depth) + 2) * cols
	}
	return (c.words(depth) + 1) * cols
}

// codeRows codes a block of A into rows of the given size.
func (r *routines[T]) codeRows(m *multiplier[T], dst []T, size int, a *Matrix[T], memory *buffer[T]) {
	q := quantiseArgs[T]{words: m.words(a.Cols), dstStep: size}
	q.depth = q.words * m.terms
	copies := a.transposed || !m.fillsWords(a.Cols)
	for i := 0; i < a.Rows; i += codedRows {
		q.count = min(codedRows, a.Rows-i)
		q.dst, q.src, q.srcStep = dst[i*size:], a.from(i, 0), a.Stride
		if copies {
			padded := memory.matrix(q.count, q.depth)
			r.copyMatrix(padded.Block(0, 0, q.count, a.Cols), a.RowRange(i, i+q.count))
			for row := range q.count {
				clear(padded.Row(row)[a.Cols:])
			}
			q.src, q.srcStep = padded.Data, padded.Stride
		}
		m.quantiseRows(mem.OnStack(&q))
	}
}

// codeCols codes a block of B, at most codedCols wide, into panels of the given size.
func (r *routines[T]) codeCols(m *multiplier[T], dst []T, size int, b Matrix[T], memory *buffer[T]) {
	q := quantiseArgs[T]{dst: dst, dstStep: size, words: m.words(b.Rows), count: ceilDiv(b.Cols, r.tileCols)}
	q.depth = q.words * m.terms
	if b.transposed || b.Stride > directStride || !m.fillsWords(b.Rows) || b.Cols%r.tileCols != 0 {
		q.srcRow, q.srcStep = r.tileCols, (q.depth|1)*r.tileCols
		q.src = memory.take(q.count * q.srcStep)
		if b.Cols%r.tileCols != 0 {
			clear(q.src[(q.count-1)*q.srcStep:]) // whatever lay there might be slow denormals
		}
		r.pack(q.src, q.srcStep, b)
		for panel := range q.count {
			clear(q.src[panel*q.srcStep:][b.Rows*r.tileCols : q.depth*r.tileCols])
		}
	} else {
		q.src, q.srcRow, q.srcStep = b.Data, b.Stride, r.tileCols
	}
	q.termStep = q.words * q.srcRow
	m.quantiseCols(mem.OnStack(&q))
}

// codeWeights codes all of a right factor.
func (r *routines[T]) codeWeights(m *multiplier[T], b *Matrix[T]) *codedFactor[T] {
	depth := integerPlan(b.Rows, 1).depth
	f := m.newFactor(b.Rows, depth, ceilDiv(b.Cols, r.tileCols), m.panelSize(depth, r.tileCols))
	var memory buffer[T]
	for k := 0; k < b.Rows; k += depth {
		for j := 0; j < b.Cols; j += codedCols {
			block := b.Block(k, j, min(depth, b.Rows-k), min(codedCols, b.Cols-j))
			r.codeCols(m, f.from(k, j/r.tileCols), f.size, block, &memory)
		}
	}
	memory.release()
	return f
}

// codeLeft codes rows first to end−1 of A into p.left.
func (p *product[T]) codeLeft(first, end int) {
	var memory buffer[T]
	for k := 0; k < p.a.Cols; k += p.depth {
		block := p.a.Block(first, k, end-first, min(p.depth, p.a.Cols-k))
		block.noteRead()
		p.codeRows(p.multiplier, p.left.from(k, first), p.left.size, &block, &memory)
	}
	memory.release()
}
