package kernels

// innerProducts computes each element of C as a dot product, with no lane wasted however thin C is.
// The factor with few rows is reused from cache, and the other is read once, where it lies.
func (p *product[T]) innerProducts(w *workspace[T]) {
	many, few := p.a, p.b.T()
	d := dotArgs[T]{alpha: p.alpha, scales: p.alpha != 1, cRow: p.c.Stride, cCol: 1}
	if p.method == flatDots {
		many, few = few, many
		d.cRow, d.cCol = d.cCol, d.cRow
	}
	groups, wide, width := stripes(few.Rows, len(p.dots))
	// A batch of rows stays in L2 while each group of columns passes over it. A single group needs no batches.
	batch := roundUp(min(ceilDiv(l2Bytes/8, p.depth*sizeOf[T]()), 1024), 60)
	for k := 0; k < many.Cols; k += p.depth {
		d.k, d.beta = min(p.depth, many.Cols-k), p.betaAt(k)
		d.accumulates = d.beta != 0
		block := few.Block(0, k, few.Rows, d.k)
		if few.transposed && (few.Rows > 1 || few.Stride > 1) {
			block = w.right.matrix(few.Rows, d.k)
			p.copyMatrix(block, few.Block(0, k, few.Rows, d.k))
		}
		d.aRow, d.bRow = many.Stride, block.Stride
		for i := 0; i < many.Rows; i += batch {
			rows := min(batch, many.Rows-i)
			for group, j, cols := 0, 0, width; group < groups; group, j = group+1, j+cols {
				if group == wide {
					cols--
				}
				d.a, d.b, d.c = many.from(i, k), block.from(j, 0), p.c.Data[i*d.cRow+j*d.cCol:]
				p.dots[cols-1].runDown(&d, rows)
			}
		}
	}
	p.finish(0, 0, p.c.Rows, p.c.Cols)
}

// runDown computes a column of tiles that is rows high.
func (kernels *dotKernels[T]) runDown(d *dotArgs[T], rows int) {
	rest := rows % kernels.rows
	if d.count = rows / kernels.rows; d.count > 0 {
		d.aStep, d.cStep = kernels.rows*d.aRow, kernels.rows*d.cRow
		kernels.tall(*d)
	}
	if rest > 0 {
		d.a, d.c = d.a[(rows-rest)*d.aRow:], d.c[(rows-rest)*d.cRow:]
		d.count, d.aStep, d.cStep = rest, d.aRow, d.cRow
		kernels.single(*d)
	}
}
