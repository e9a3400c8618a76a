package kernels

import (
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/vec"
)

// An epilogue is what happens to each piece of C as soon as it is complete, while it is still in cache.
type epilogue[T Float] struct {
	kind     epilogueKind
	row, col int // where this product's C lies in the whole one, which the operands below go with
	curve    vec.Curve[T]
	bias     []T
	// saved is what the curve's slope reads. Going forward, the curve's inputs are kept there if it is not empty.
	saved   Matrix[T]
	stepper stepper[T]
}

type epilogueKind uint8

const (
	nothing         epilogueKind = iota
	activate                     // c = f(c + bias)
	multiplyBySlope              // c *= f′
	takeStep                     // c goes to the stepper
)

// A stepper moves weights, given the elements c of a product that start at (i, j).
type stepper[T Float] interface {
	step(k *vec.Kernels[T], c []T, i, j int)
}

// finish applies the epilogue to a block of C.
func (p *product[T]) finish(i, j, rows, cols int) {
	if p.after.kind == nothing {
		return
	}
	for row := i; row < i+rows; row++ {
		p.after.apply(p.vec, p.c.from(row, j)[:cols], p.after.row+row, p.after.col+j)
	}
}

// finishStrip is for methods that complete C in narrow strips, left to right, and have reached column end.
// It waits until the rows are long enough for the hardware to prefetch the epilogue's other operands.
func (p *product[T]) finishStrip(end int) {
	cols := end - p.finished
	if end == p.c.Cols || cols*mem.Size[T]() >= epilogueBytes {
		p.finish(0, p.finished, p.c.Rows, cols)
		p.finished = end
	}
}

// apply works on the elements c of the whole C that start at (i, j).
func (e *epilogue[T]) apply(k *vec.Kernels[T], c []T, i, j int) {
	switch e.kind {
	case activate:
		if e.bias != nil {
			k.AddScaled(c, c, 1, e.bias[j:])
		}
		if e.saved.Data != nil {
			copy(e.saved.from(i, j), c)
		}
		e.curve.Apply(c, c)
	case multiplyBySlope:
		e.curve.MultiplyBySlope(c, e.saved.from(i, j))
	case takeStep:
		e.stepper.step(k, c, i, j)
	}
}
