package kernels

import (
	"fmt"

	"github.com/quern/quern/kernels/internal/mem"
)

// Packed is a right-hand factor rearranged for the kernels, so that many products need not each do it.
// It is a copy, and any number of goroutines may multiply by it at once.
type Packed[T Float] struct {
	rows, cols int
	precision  Precision // that was asked for
	// It has one of these.
	panels []T // one after another, each a tile wide and all rows deep
	coded  *codedFactor[T]
}

// Pack copies b, which may be a transposed view, for [Engine.GemmPacked] and [Engine.ForwardPacked].
// If the engine's Precision gains anything, it keeps only b's integers: half the bytes for Int16, a quarter for Int8.
func (e Engine[T]) Pack(b Matrix[T]) Packed[T] {
	b.check("b")
	b.noteRead()
	r := e.routines()
	p := Packed[T]{rows: b.Rows, cols: b.Cols, precision: e.Precision}
	if m := r.multiplierFor(e.Precision, anyRows, b.Cols, b.Rows, false); m != nil {
		p.coded = r.codeWeights(m, &b)
		return p
	}
	p.panels = NewVector[T](b.Rows * roundUp(b.Cols, r.tileCols))
	for k := 0; k < b.Rows; k += packedSide {
		for j := 0; j < b.Cols; j += packedSide {
			square := b.Block(k, j, min(packedSide, b.Rows-k), min(packedSide, b.Cols-j))
			r.pack(p.panels[j*b.Rows+k*r.tileCols:], b.Rows*r.tileCols, square)
		}
	}
	return p
}

// Bytes returns how much memory p holds.
func (p Packed[T]) Bytes() int {
	if p.coded != nil {
		return len(p.coded.data) * mem.Size[T]()
	}
	return len(p.panels) * mem.Size[T]()
}

// GemmPacked is [Engine.Gemm] for a packed b. It always runs on Quern's kernels, whatever the Backend.
// It panics if b was packed for a reduced precision that is not the engine's. One packed in Full runs in Full.
func (e Engine[T]) GemmPacked(alpha T, a Matrix[T], b Packed[T], beta T, c Matrix[T]) {
	e.checkPacked(&a, &b, &c)
	e.runPacked(&product[T]{alpha: alpha, a: a, beta: beta, c: c}, &b)
}

func (e *Engine[T]) checkPacked(a *Matrix[T], b *Packed[T], c *Matrix[T]) {
	a.check("a")
	checkShapes(a, b.rows, b.cols, c)
	if b.precision != Full && b.precision != e.Precision {
		panic(fmt.Sprintf("kernels: b was packed for %v, but the engine's Precision is %v", b.precision, e.Precision))
	}
}

// runPacked is run for a product that still lacks its b.
func (e Engine[T]) runPacked(p *product[T], b *Packed[T]) {
	p.method = prepacked
	p.b = View(b.rows, b.cols, b.panels)
	p.right = b.coded
	e.Backend = nil
	e.run(p)
}

// pack copies b into panels that are a tile wide and panelSize apart.
func (r *routines[T]) pack(panels []T, panelSize int, b Matrix[T]) {
	if !b.transposed {
		r.packRows(mem.OnStack(&moveArgs[T]{
			dst:     panels,
			src:     b.Data,
			rows:    b.Rows,
			cols:    b.Cols,
			dstRow:  r.tileCols,
			srcRow:  b.Stride,
			dstStep: panelSize,
			ahead:   packAheadRows * b.Stride,
		}))
		return
	}
	for j := 0; j < b.Cols; j += r.tileCols {
		cols := min(r.tileCols, b.Cols-j)
		panel := Matrix[T]{Rows: b.Rows, Cols: cols, Stride: r.tileCols, Data: panels[j/r.tileCols*panelSize:]}
		r.copyMatrix(panel, b.Block(0, j, b.Rows, cols))
	}
}
