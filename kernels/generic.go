package kernels

import (
	"math/bits"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/tiny"
	"github.com/quern/quern/kernels/internal/vec"
)

// GEMM's pure-Go kernels. They run wherever no assembly does, and they define what the assembly must do.

// These sizes keep the sums in registers.
const (
	genericTileCols = 4
	genericRowCols  = 8
	genericDotRows  = 4
)

func init() {
	single := genericRoutines[float32]()
	single.multipliers = genericMultipliers()
	install(cpu.Generic, single, genericRoutines[float64]())
}

func genericRoutines[T Float]() *routines[T] {
	tile := func(rows, cols int) tileKernel[T] {
		return func(t *tileArgs[T]) { tileGeneric(t, rows, cols) }
	}
	copying := func(rows int) tileKernel[T] {
		return func(t *tileArgs[T]) {
			for p := range t.k {
				copy(t.ahead[p*genericTileCols:], t.b[p*t.bRow:][:genericTileCols])
			}
			tileGeneric(t, rows, genericTileCols)
		}
	}
	full := []tileKernel[T]{tile(1, genericTileCols), tile(2, genericTileCols)}
	edge := func(rows int) []tileKernel[T] {
		return []tileKernel[T]{func(t *tileArgs[T]) { tileGeneric(t, rows, t.tail) }}
	}
	dots := func(rows, cols int) dotKernel[T] {
		return func(d *dotArgs[T]) { dotsGeneric(d, rows, cols) }
	}
	strip := func(wholeCols int) sparseKernel[T] {
		return func(s *sparseArgs[T]) { sparseGeneric(s, wholeCols+s.tail) }
	}
	return &routines[T]{
		lanes:        genericTileCols,
		tileCols:     genericTileCols,
		tiles:        full,
		packedTiles:  full,
		copyingTiles: []tileKernel[T]{copying(1), copying(2)},
		edgeTiles:    [][]tileKernel[T]{edge(1), edge(2)},
		rowCols:      genericRowCols,
		row:          tile(1, genericRowCols),
		sweep:        sweepGeneric[T],
		dots:         []dotKernels[T]{{genericDotRows, dots(genericDotRows, 1), dots(1, 1)}},
		sparse:       []sparseKernel[T]{strip(0), strip(genericTileCols)},

		packRows:         packRowsGeneric[T],
		transposeSquares: transposeGeneric[T],
		transposeEdges:   transposeGeneric[T],
	}
}

// tileGeneric is a batch of tiny products.
func tileGeneric[T Float](t *tileArgs[T], rows, cols int) {
	tiny.MultiplyGeneric(&tiny.Product[T]{
		A: &t.a[0], B: &t.b[0], C: &t.c[0],
		M: rows, N: cols, K: t.k,
		ARow: t.aRow, ACol: t.aCol, BRow: t.bRow, BCol: 1, CRow: t.cRow,
		More: t.count - 1, AStep: t.aStep, BStep: t.bStep, CStep: t.cStep,
		Alpha: t.alpha, Beta: t.beta,
	})
}

func (b *blend[T]) store(c *T, sum T) { mem.Blend(c, b.alpha, sum, b.beta) }

func sweepGeneric[T Float](t *tileArgs[T]) {
	c := t.c[:t.k*genericTileCols+t.tail]
	for group := range t.count {
		a, b := t.a[group*sweptRows*t.aCol:], t.b[group*t.bStep:]
		for i := 0; i < sweptRows; i += 4 {
			row := func(i int) (T, []T) { return a[i*t.aCol], b[i*t.bRow:][:len(c)] }
			x0, b0 := row(i)
			x1, b1 := row(i + 1)
			x2, b2 := row(i + 2)
			x3, b3 := row(i + 3)
			for j := range c {
				c[j] += t.alpha * (x0*b0[j] + x1*b1[j] + x2*b2[j] + x3*b3[j])
			}
		}
	}
}

func sparseGeneric[T Float](s *sparseArgs[T], cols int) {
	for i := range s.count {
		var sums [genericRowCols]T
		empty := true
		for w, word := range s.masks[i*s.maskRow:][:s.words] {
			for ; word != 0; word &= word - 1 {
				p := w*vec.WordBits + bits.TrailingZeros64(word)
				x := s.a[i*s.aRow+p*s.aCol]
				for j, y := range s.b[p*s.bRow:][:cols] {
					sums[j] += x * y
				}
				empty = false
			}
		}
		if empty && s.adds {
			continue
		}
		for j := range cols {
			s.store(&s.c[i*s.cRow+j], sums[j])
		}
	}
}

func dotsGeneric[T Float](d *dotArgs[T], rows, cols int) {
	for tile := range d.count {
		a, b, c := d.a[tile*d.aStep:], d.b[tile*d.bStep:], d.c[tile*d.cStep:]
		for i := range rows {
			for j := range cols {
				sum := vec.DotGeneric(a[i*d.aRow:][:d.k], b[j*d.bRow:][:d.k])
				d.store(&c[i*d.cRow+j*d.cCol], sum)
			}
		}
	}
}

// packRowsGeneric deals each row of src out to panels that are dstStep apart and a tile wide.
// Assembly may write up to the end of the last vector.
func packRowsGeneric[T Float](m *moveArgs[T]) {
	for i := range m.rows {
		for j, x := range m.src[i*m.srcRow:][:m.cols] {
			m.dst[j/genericTileCols*m.dstStep+i*m.dstRow+j%genericTileCols] = x
		}
	}
}

func transposeGeneric[T Float](m *moveArgs[T]) {
	for block := range m.count {
		dst, src := m.dst[block*m.dstStep:], m.src[block*m.srcStep:]
		for i := range m.rows {
			for j, x := range src[i*m.srcRow:][:m.cols] {
				dst[j*m.dstRow+i] = x
			}
		}
	}
}
