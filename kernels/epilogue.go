package kernels

// An epilogue is what happens to each piece of C as soon as it is complete, while it is still in L1.
type epilogue[T Float] struct {
	kind       epilogueKind
	activation Activation
	bias       []T
	other      Matrix[T] // shaped like C
}

type epilogueKind uint8

const (
	nothing         epilogueKind = iota
	activate                     // c = f(c + bias)
	multiplyBySlope              // c *= f′, from f's outputs in other
)

func forwardEpilogue[T Float](bias []T, f Activation, cols int) epilogue[T] {
	if bias != nil {
		checkLength("bias", len(bias), cols)
	}
	f.check()
	return epilogue[T]{kind: activate, activation: f, bias: bias}
}

// narrow follows C when a product is cut down to one block of it.
func (e *epilogue[T]) narrow(i, j, rows, cols int) {
	if e.bias != nil {
		e.bias = e.bias[j:]
	}
	if e.other.Data != nil {
		e.other.narrow(i, j, rows, cols)
	}
}

// finish applies the epilogue to a block of C.
func (p *product[T]) finish(i, j, rows, cols int) {
	if p.after.kind == nothing {
		return
	}
	for end := i + rows; i < end; i++ {
		for at := j; at < j+cols; at += longestSweep {
			p.after.apply(p.routines, p.c.from(i, at)[:min(longestSweep, j+cols-at)], i, at)
		}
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
		if _, slope := r.activation(e.activation); slope != nil {
			slope(c, e.other.from(i, j))
		}
	}
}
