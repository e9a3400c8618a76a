package kernels

import (
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/nonzero"
)

// A product is C = alpha·A·B + beta·C followed by an epilogue, or one block of such a job.
type product[T Float] struct {
	*routines[T]
	plan
	alpha, beta T
	a, b, c     Matrix[T]
	after       epilogue[T]
	masks       nonzero.Masks // of A, for the sparse method
	finished    int           // columns that finishStrip has dealt with
	sinceYield  float64       // multiplications

	// These are for the integer method.
	multiplier        *multiplier[T]
	left, right       *codedFactor[T] // A and B, if they have been coded beforehand
	leftRow, rightCol int             // where this block's factors start in those
}

// run computes a product whose operands have been checked.
func (e Engine[T]) run(p *product[T]) {
	m, n, k := p.c.Rows, p.c.Cols, p.a.Cols
	if m == 0 || n == 0 {
		return
	}
	p.checkOverlaps()
	p.routines = e.routines()
	if mem.RaceEnabled {
		p.noteAccesses()
	}
	switch {
	case k == 0 || p.alpha == 0:
		p.scaleMatrix(&p.c, p.beta)
		p.finish(0, 0, m, n)
	case e.Backend != nil:
		e.Backend(p.a.transposed, p.b.transposed, m, n, k,
			p.alpha, p.a.Data, p.a.Stride, p.b.Data, p.b.Stride, p.beta, p.c.Data, p.c.Stride)
		p.finish(0, 0, m, n)
	default:
		p.choosePlan(e.Precision)
		p.distribute(e.Threads)
	}
}

func (p *product[T]) checkOverlaps() {
	checkApart("c", &p.c, "a", &p.a)
	if p.method != prepacked {
		checkApart("c", &p.c, "b", &p.b)
	}
	if p.after.bias != nil {
		checkApartFromVector("c", &p.c, "bias", p.after.bias)
	}
}

func (p *product[T]) noteAccesses() {
	if p.alpha != 0 && p.method != prepacked {
		p.b.noteRead()
	}
	if p.alpha != 0 {
		p.a.noteRead()
	}
	mem.NoteRead(p.after.bias)
	if p.after.kind == multiplyBySlope {
		p.after.saved.noteRead()
	}
	p.c.noteWrite()
}

// scaleMatrix multiplies a plain matrix by a factor. With 0 it reads nothing.
func (r *routines[T]) scaleMatrix(m *Matrix[T], factor T) {
	if factor == 1 {
		return
	}
	for i := range m.Rows {
		if factor == 0 {
			clear(m.Row(i))
		} else {
			r.vec.Scale(m.Row(i), factor)
		}
	}
}

// narrow cuts the product down to one block of C.
func (p *product[T]) narrow(i, j, rows, cols int) {
	p.a.narrow(i, 0, rows, p.a.Cols)
	p.c.narrow(i, j, rows, cols)
	p.after.row += i
	p.after.col += j
	if p.method == sparse {
		p.masks = p.masks.From(i)
	}
	p.leftRow += i
	p.rightCol += j
	switch {
	case p.right != nil:
		p.b.Cols = cols
	case p.method == prepacked:
		p.b.Data = p.b.Data[j*p.b.Rows:]
		p.b.Cols = cols
	default:
		p.b.narrow(0, j, p.b.Rows, cols)
	}
}

// compute carries out the plan on the calling thread.
func (p *product[T]) compute() {
	if p.method == flipped {
		p.flip()
	} else {
		p.computeUnflipped()
	}
}

// computeUnflipped is apart so that flip does not recurse, which would move its product to the heap.
func (p *product[T]) computeUnflipped() {
	if p.ragged > 0 && p.c.Cols%p.lanes == p.ragged {
		whole := p.c.Cols - p.ragged
		p.computeRagged(whole)
		if whole == 0 {
			return
		}
		p.narrow(0, 0, p.c.Rows, whole)
	}
	switch p.method {
	case inPlace, copied:
		p.downPanels()
	case packed, prepacked, streamed:
		p.acrossPanels()
	case thinDots, flatDots:
		p.innerProducts()
	case sparse:
		p.sparseRows()
	case swept:
		p.sweepRows()
	case integer:
		p.inIntegers()
	case direct:
		p.inFewCalls()
	}
}

// computeRagged computes the last columns, from column j on.
func (p *product[T]) computeRagged(j int) {
	edge := *p
	edge.narrow(0, j, p.c.Rows, p.ragged)
	edge.plan = plan{method: thinDots, depth: longDepthBytes / mem.Size[T]()}
	edge.innerProducts()
}

// pace counts the work on a block of C, and lets the program's other goroutines run when there has been enough.
func (p *product[T]) pace(rows, cols, depth int) {
	p.sinceYield += float64(rows) * float64(cols) * float64(depth)
	if p.sinceYield > vectorsPerYield*float64(p.lanes) {
		p.sinceYield = 0
		pool.Yield()
	}
}

// betaAt returns what multiplies C when the block of depth that starts at k is added to it.
func (p *product[T]) betaAt(k int) T {
	if k > 0 {
		return 1
	}
	return p.beta
}

// A buffer is scratch memory that is borrowed when it is first needed. The zero value is ready.
type buffer[T Float] struct{ loan *mem.Scratch[T] }

// take returns n aligned elements with arbitrary contents, in place of any that it returned before.
func (b *buffer[T]) take(n int) []T {
	if b.loan == nil || len(b.loan.Data) < n {
		b.release()
		b.loan = mem.Borrow[T](n)
	}
	return b.loan.Data[:n]
}

func (b *buffer[T]) matrix(rows, cols int) Matrix[T] {
	stride := Stride[T](cols)
	return Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: b.take(rows * stride)}
}

func (b *buffer[T]) release() {
	if b.loan != nil {
		b.loan.Return()
		b.loan = nil
	}
}
