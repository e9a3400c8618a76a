package kernels

// A product is C = alpha·A·B + beta·C followed by an epilogue, or one block of such a job.
type product[T Float] struct {
	*routines[T]
	plan
	alpha, beta T
	a, b, c     Matrix[T]
	after       epilogue[T]
	masks       maskRows // of A, for the sparse method
	finished    int      // columns that finishStrip has dealt with
}

// run computes a product whose operands have been checked.
func (e Engine[T]) run(p *product[T]) {
	m, n, k := p.c.Rows, p.c.Cols, p.a.Cols
	if m == 0 || n == 0 {
		return
	}
	p.checkOverlaps()
	p.routines = e.routines()
	if raceEnabled {
		p.noteAccesses()
	}
	switch {
	case k == 0 || p.alpha == 0:
		p.scaleC()
		p.finish(0, 0, m, n)
	case e.Backend != nil:
		e.Backend(p.a.transposed, p.b.transposed, m, n, k, p.alpha, p.a.Data, p.a.Stride, p.b.Data, p.b.Stride, p.beta, p.c.Data, p.c.Stride)
		p.finish(0, 0, m, n)
	default:
		p.choosePlan()
		p.distribute(e.Threads)
	}
}

func (p *product[T]) checkOverlaps() {
	checkApart("c", &p.c, "a", &p.a)
	checkApart("c", &p.c, "b", &p.b)
	switch p.after.kind {
	case activate:
		bias := View(1, len(p.after.bias), p.after.bias)
		checkApart("c", &p.c, "bias", &bias)
	case multiplyBySlope:
		checkApart("c", &p.c, "y", &p.after.outputs)
	}
}

func (p *product[T]) noteAccesses() {
	if p.alpha != 0 && p.method != prepacked {
		noteRows(&p.b, noteRead)
	}
	if p.alpha != 0 {
		noteRows(&p.a, noteRead)
	}
	noteRead(p.after.bias)
	noteRows(&p.after.outputs, noteRead)
	noteRows(&p.c, noteWrite)
}

// scaleC sets C = beta·C.
func (p *product[T]) scaleC() {
	if p.beta == 1 {
		return
	}
	for i := range p.c.Rows {
		if p.beta == 0 {
			clear(p.c.Row(i))
		} else {
			p.scaleAll(p.c.Row(i), p.beta)
		}
	}
}

// narrow cuts the product down to one block of C.
func (p *product[T]) narrow(i, j, rows, cols int) {
	p.a.narrow(i, 0, rows, p.a.Cols)
	p.c.narrow(i, j, rows, cols)
	p.after.row, p.after.col = p.after.row+i, p.after.col+j
	if p.method == sparse {
		p.masks = p.masks.from(i)
	}
	if p.method == prepacked {
		p.b.Data, p.b.Cols = p.b.Data[j*p.b.Rows:], cols
	} else {
		p.b.narrow(0, j, p.b.Rows, cols)
	}
}

// compute carries out the plan on the calling thread.
func (p *product[T]) compute() {
	if p.ragged > 0 && p.c.Cols%p.lanes == p.ragged {
		whole, edge := p.c.Cols-p.ragged, *p
		edge.narrow(0, whole, p.c.Rows, p.ragged)
		edge.plan = plan{method: thinDots, depth: longDepth / sizeOf[T]()}
		if edge.compute(); whole == 0 {
			return
		}
		p.narrow(0, 0, p.c.Rows, whole)
	}
	switch p.method {
	case inPlace:
		p.downPanels()
	case streamed, prepacked:
		p.acrossPanels(nil)
	default:
		w := borrow[T]()
		switch p.method {
		case packed:
			p.acrossPanels(w)
		case flipped:
			p.flip(w)
		case sparse:
			p.sparseRows(w)
		default:
			p.innerProducts(w)
		}
		w.giveBack()
	}
}

// betaAt returns what multiplies C when the block of depth that starts at k is added to it.
func (p *product[T]) betaAt(k int) T {
	if k > 0 {
		return 1
	}
	return p.beta
}
