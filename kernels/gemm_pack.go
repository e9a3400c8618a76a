package kernels

import "github.com/quern/quern/kernels/internal/mem"

// Packed is a right-hand factor rearranged for the kernels, so that many products need not each do it.
// It is a copy, and any number of goroutines may multiply by it at once.
type Packed[T Float] struct {
	panels Matrix[T] // the factor's dimensions; panel after panel, each a tile wide and all rows deep
}

// Pack copies b, which may be a transposed view, for [Engine.GemmPacked].
func (e Engine[T]) Pack(b Matrix[T]) Packed[T] {
	b.check("b")
	b.noteRead()
	r := e.routines()
	panels := NewVector[T](b.Rows * roundUp(b.Cols, r.tileCols))
	for k := 0; k < b.Rows; k += packedSide {
		for j := 0; j < b.Cols; j += packedSide {
			square := b.Block(k, j, min(packedSide, b.Rows-k), min(packedSide, b.Cols-j))
			r.pack(panels[j*b.Rows+k*r.tileCols:], b.Rows*r.tileCols, square)
		}
	}
	return Packed[T]{View(b.Rows, b.Cols, panels)}
}

// GemmPacked is [Engine.Gemm] for a packed b. It always runs on Quern's kernels, whatever the Backend.
func (e Engine[T]) GemmPacked(alpha T, a Matrix[T], b Packed[T], beta T, c Matrix[T]) {
	checkProduct(&a, &b.panels, &c)
	e.Backend = nil
	e.run(&product[T]{plan: plan{method: prepacked}, alpha: alpha, a: a, b: b.panels, beta: beta, c: c})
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
