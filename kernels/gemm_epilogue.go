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

// A stepper moves the weights from (i, j) on, given that block of a product. The block is no longer than a sweep.
type stepper[T Float] interface {
	step(k *vec.Kernels[T], c block[T], i, j int)
}

// A block is a plain view that is small enough to be passed in registers.
type block[T Float] struct {
	data               []T
	stride, rows, cols int
}

func (b *block[T]) row(i int) []T { return b.data[i*b.stride:][:b.cols] }

// joinRows makes one row of all, if no gaps lie between them here or in the operands that have these strides.
func (b *block[T]) joinRows(strides ...int) {
	for _, stride := range strides {
		if stride != b.cols {
			return
		}
	}
	if b.stride == b.cols {
		b.rows, b.cols = 1, b.rows*b.cols
	}
}

// finish applies the epilogue to a block of C.
func (p *product[T]) finish(i, j, rows, cols int) {
	e := &p.after
	if e.kind == nothing {
		return
	}
	for start, end := range vec.Sweeps(cols) {
		c := block[T]{data: p.c.from(i, j+start), stride: p.c.Stride, rows: rows, cols: end - start}
		row, col := e.row+i, e.col+j+start
		switch e.kind {
		case activate:
			e.activate(p.vec, c, row, col)
		case multiplyBySlope:
			e.multiplyBySlope(c, row, col)
		case takeStep:
			e.takeStep(p.vec, c, row, col)
		}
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

// isNarrow reports whether it pays, and is possible, to take several rows of c and of what is saved as one.
func (e *epilogue[T]) isNarrow(c *block[T]) bool {
	isGapless := c.stride == c.cols && (e.saved.Data == nil || e.saved.Stride == c.cols)
	return isGapless && c.cols < narrowCols && c.rows >= joinedRows
}

func (e *epilogue[T]) activate(k *vec.Kernels[T], c block[T], i, j int) {
	var bias []T
	if e.bias != nil {
		bias = e.bias[j:]
	}
	if e.isNarrow(&c) {
		e.activateJoined(k, c, bias, i, j)
		return
	}
	for r := range c.rows {
		e.activateRun(k, c.row(r), bias, i+r, j)
	}
}

// activateJoined repeats the bias, to be as long as a run of rows.
func (e *epilogue[T]) activateJoined(k *vec.Kernels[T], c block[T], bias []T, i, j int) {
	most := min(c.rows, joinedLength/c.cols)
	var room [joinedLength]T
	if bias != nil {
		repeated := mem.OnStack(&room)[:most*c.cols]
		for done := copy(repeated, bias[:c.cols]); done < len(repeated); done *= 2 {
			copy(repeated[done:], repeated[:done])
		}
		bias = repeated
	}
	for r := 0; r < c.rows; r += most {
		e.activateRun(k, c.data[r*c.cols:min(r+most, c.rows)*c.cols], bias, i+r, j)
	}
}

func (e *epilogue[T]) activateRun(k *vec.Kernels[T], run, bias []T, i, j int) {
	if bias != nil {
		k.AddScaledPiece(run, run, 1, bias)
	}
	if e.saved.Data != nil {
		copy(e.saved.from(i, j), run)
	}
	if e.curve.Function != nil {
		e.curve.Function(run, run)
	}
}

func (e *epilogue[T]) multiplyBySlope(c block[T], i, j int) {
	most := 1
	if e.isNarrow(&c) {
		most = joinedLength / c.cols
	}
	for r := 0; r < c.rows; r += most {
		run := c.data[r*c.stride:][:min(most, c.rows-r)*c.cols]
		e.curve.Slope(run, e.saved.from(i+r, j))
	}
}

func (e *epilogue[T]) takeStep(k *vec.Kernels[T], c block[T], i, j int) {
	most := vec.LongestSweep / c.cols
	for r := 0; r < c.rows; r += most {
		run := block[T]{data: c.data[r*c.stride:], stride: c.stride, rows: min(most, c.rows-r), cols: c.cols}
		e.stepper.step(k, run, i+r, j)
	}
}
