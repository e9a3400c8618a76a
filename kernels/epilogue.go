package kernels

// An epilogue is what happens to each piece of C as soon as it is complete, while it is still in cache.
type epilogue[T Float] struct {
	kind       epilogueKind
	activation Activation
	row, col   int // where this product's C lies in the whole one, which the operands below go with
	bias       []T
	outputs    Matrix[T]
	parameter  *Parameter[T]
}

type epilogueKind uint8

const (
	nothing         epilogueKind = iota
	activate                     // c = f(c + bias)
	multiplyBySlope              // c *= f′, from f's outputs
	optimize                     // the parameter takes a step; c is its velocity or its gradient
)

func forwardEpilogue[T Float](bias []T, f Activation, cols int) epilogue[T] {
	if bias != nil {
		checkLength("bias", len(bias), cols)
	}
	f.check()
	return epilogue[T]{kind: activate, activation: f, bias: bias}
}

// finish applies the epilogue to a block of C.
func (p *product[T]) finish(i, j, rows, cols int) {
	if p.after.kind == nothing {
		return
	}
	for end := i + rows; i < end; i++ {
		for at := j; at < j+cols; at += longestSweep {
			p.after.apply(p.routines, p.c.from(i, at)[:min(longestSweep, j+cols-at)], p.after.row+i, p.after.col+at)
		}
	}
}

// finishStrip is for methods that complete C in narrow strips, left to right, and have reached column end.
// It waits until the rows are long enough for the hardware to prefetch the epilogue's other operands.
func (p *product[T]) finishStrip(end int) {
	if cols := end - p.finished; end == p.c.Cols || cols*sizeOf[T]() >= 1024 {
		p.finish(0, p.finished, p.c.Rows, cols)
		p.finished = end
	}
}

// apply works on the elements c of C that start at (i, j).
func (e *epilogue[T]) apply(r *routines[T], c []T, i, j int) {
	switch e.kind {
	case activate:
		if e.bias != nil {
			r.addScaled(c, c, e.bias[j:], 1)
		}
		if f, _ := r.activation(e.activation); f != nil {
			f(c, c)
		}
	case multiplyBySlope:
		_, slope := r.activation(e.activation)
		slope(c, e.outputs.from(i, j))
	case optimize:
		e.parameter.step(r, c, i, j)
	}
}
