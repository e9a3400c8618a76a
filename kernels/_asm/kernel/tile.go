package kernel

import (
	"fmt"

	"github.com/quern/quern/kernels/_asm/machine"
)

const (
	tileRows   = 6 // as many row pointers as x86 can spare
	rowVectors = 8 // enough sums for one row to hide the latency of FMA
	cacheLine  = 64
	// These two are as package kernels has them.
	packedSteps, sweptRows = 4, 8
)

// tileKernels defines the outer-product kernels: for each height, one for the full
// width and one for each number of vectors whose last may be partial.
func tileKernels(t *target) {
	var full, packed, copying, edges []string
	for rows := 1; rows <= tileRows; rows++ {
		full = append(full, defineTile(t, rows, t.TileVectors, false))
		packed = append(packed, defineVariant(t, tile{nil, rows, t.TileVectors, false}, "Packed", tile.writePacked))
		copying = append(copying, defineVariant(t, tile{nil, rows, t.TileVectors, false}, "Copying", tile.writeCopying))
		var widths []string
		for vectors := 1; vectors <= t.TileVectors; vectors++ {
			widths = append(widths, defineTile(t, rows, vectors, true))
		}
		edges = append(edges, list(widths))
	}
	// A narrow tile needs more rows for as many sums.
	for rows := tileRows + 1; rows <= 2*tileRows; rows++ {
		var widths []string
		for vectors := 1; vectors <= t.TileVectors/2; vectors++ {
			widths = append(widths, defineTile(t, rows, vectors, true))
		}
		edges = append(edges, list(widths))
	}
	t.entry("tileCols", fmt.Sprint(t.TileVectors*t.lanes()))
	t.listEntry("tiles", full)
	t.listEntry("packedTiles", packed)
	t.listEntry("copyingTiles", copying)
	t.listEntry("edgeTiles", edges)
	t.entry("rowCols", fmt.Sprint(rowVectors*t.lanes()))
	t.entry("row", defineTile(t, 1, rowVectors, false))
	t.entry("sweep", t.define("sweep", "tileKernel", sweep))
}

func defineTile(t *target, rows, vectors int, edge bool) string {
	suffix := ""
	if edge {
		suffix = "Edge"
	}
	write := tile.write
	if rows > tileRows {
		write = tile.writeTall
	}
	return defineVariant(t, tile{nil, rows, vectors, edge}, suffix, write)
}

func defineVariant(t *target, shape tile, suffix string, write func(tile)) string {
	name := fmt.Sprintf("tile%dx%d%s", shape.rows, shape.vectors*t.lanes(), suffix)
	return t.define(name, "tileKernel", func(f *machine.Function) {
		shape.Function = f
		write(shape)
	})
}

// A tile keeps rows×vectors sums in registers while it walks along k.
type tile struct {
	*machine.Function
	rows, vectors int
	edge          bool
}

func (t tile) isTail(vector int) bool { return t.edge && vector == t.vectors-1 }

// A walk is the registers of a tile's way along k.
type walk struct {
	a                                        []machine.GPR
	b, ahead, along, aCol, bRow, aheadRow, k machine.GPR
	sums                                     [][]machine.Vec
}

// eachTile writes all of a kernel but its loop along k.
func (t tile) eachTile(loop func(w *walk)) {
	w := walk{b: t.NewGPR(), ahead: t.NewGPR(), along: t.NewGPR()}
	w.aCol, w.bRow, w.aheadRow = t.Arg("aCol"), t.Arg("bRow"), t.Arg("aheadRow")
	w.a = machine.Several(t.rows, t.NewGPR)
	w.k = t.NewGPR()
	if t.edge {
		t.SetTailArg("tail", w.along)
	}
	t.EachStep([]string{"a", "b", "c", "ahead"}, [2]machine.GPR{w.b, w.along}, func() {
		t.start(&w)
		loop(&w)
		t.finish(w.sums, t.Param("c"), w.b, w.along)
	})
}

// start prefetches the tile of C, points at the factors and clears the sums.
func (t tile) start(w *walk) {
	t.eachRowOfC(t.Param("c"), w.b, w.along, func(int) {
		for offset := 0; offset < t.vectors*t.VectorBytes(); offset += cacheLine {
			t.Prefetch(machine.At(w.b, offset))
		}
	})
	t.PointAtRows(w.a, "a", "aRow", w.along)
	t.LoadArg(w.b, t.Param("b"))
	t.LoadArg(w.ahead, t.Param("ahead"))
	t.LoadArg(w.k, t.Param("k"))
	t.Set(w.along, 0)
	w.sums = machine.Several(t.rows, func() []machine.Vec { return t.ZeroVecs(t.vectors) })
}

// write writes the kernel for any strides.
func (t tile) write() {
	t.eachTile(func(w *walk) {
		t.AlignLoop()
		t.Repeat("product", w.k, func() {
			t.addOuterProduct(w.sums, column(w.a, w.along), machine.At(w.b, 0), nil)
			t.Prefetch(machine.At(w.ahead, 0))
			t.Advance(w.along, w.along, w.aCol)
			t.Advance(w.b, w.b, w.bRow)
			t.Advance(w.ahead, w.ahead, w.aheadRow)
		})
	})
}

// writeCopying writes one that also stores each row of B at ahead, as a packed panel.
func (t tile) writeCopying() {
	t.eachTile(func(w *walk) {
		t.AlignLoop()
		t.Repeat("product", w.k, func() {
			t.addOuterProduct(w.sums, column(w.a, w.along), machine.At(w.b, 0), func(j int, part machine.Vec) {
				t.Store(t.VectorAt(w.ahead, j), part)
			})
			t.Advance(w.along, w.along, w.aCol)
			t.Advance(w.b, w.b, w.bRow)
			t.AddImmediate(w.ahead, t.vectors*t.VectorBytes())
		})
	})
}

// writePacked writes one for a packed B. It takes several steps a round, and prefetches once for them all.
func (t tile) writePacked() {
	t.eachTile(func(w *walk) {
		steps := func(count int) {
			for step := range count {
				t.addOuterProduct(w.sums, column(w.a, w.along), t.VectorAt(w.b, step*t.vectors), nil)
				t.Advance(w.along, w.along, w.aCol)
			}
			t.AddImmediate(w.b, count*t.vectors*t.VectorBytes())
		}
		t.WhileAtLeast(w.k, packedSteps, func() {
			steps(packedSteps)
			t.Prefetch(machine.At(w.ahead, 0))
			t.Advance(w.ahead, w.ahead, w.aheadRow)
		})
		t.WhileAtLeast(w.k, 1, func() { steps(1) })
	})
}

// writeTall reaches the lower rows of A from the pointers of the upper ones. No registers are left to prefetch with.
func (t tile) writeTall() {
	b, upper, lower := t.NewGPR(), t.NewGPR(), t.NewGPR()
	aCol, bRow := t.Arg("aCol"), t.Arg("bRow")
	a := machine.Several(tileRows, t.NewGPR)
	k := t.NewGPR()
	t.SetTailArg("tail", upper)
	t.EachStep([]string{"a", "b", "c"}, [2]machine.GPR{b, upper}, func() {
		t.PointAtRows(a, "a", "aRow", upper)
		t.Set(lower, 0)
		for range tileRows {
			t.Advance(lower, lower, upper)
		}
		t.Set(upper, 0)
		t.LoadArg(b, t.Param("b"))
		t.LoadArg(k, t.Param("k"))
		sums := machine.Several(t.rows, func() []machine.Vec { return t.ZeroVecs(t.vectors) })
		t.AlignLoop()
		t.Repeat("product", k, func() {
			t.addOuterProduct(sums, append(column(a, upper), column(a, lower)...), machine.At(b, 0), nil)
			t.Advance(upper, upper, aCol)
			t.Advance(lower, lower, aCol)
			t.Advance(b, b, bRow)
		})
		t.finish(sums, t.Param("c"), b, upper)
	})
}

// column returns the addresses of the elements that lie so far along the rows.
func column(rows []machine.GPR, along machine.GPR) (elements []machine.Address) {
	for _, row := range rows {
		elements = append(elements, machine.Indexed(row, along))
	}
	return elements
}

// addOuterProduct adds a column of A times the row of B that starts at b. It shows that row to loaded, if that is set.
func (t tile) addOuterProduct(sums [][]machine.Vec, a []machine.Address, b machine.Address,
	loaded func(j int, part machine.Vec)) {
	partAt := func(j int) machine.Address { return b.Plus(j * t.VectorBytes()) }
	if t.rows == 1 && loaded == nil {
		factor, part := t.NewVec(), t.NewVec()
		t.LoadFactor(factor, a[0])
		for j, sum := range sums[0] {
			t.MulAddPart(sum, partAt(j), t.isTail(j), factor, part)
		}
		t.Release(factor, part)
		return
	}
	row := machine.Several(t.vectors, t.NewVec)
	for j, part := range row {
		t.LoadPart(part, partAt(j), t.isTail(j))
		if loaded != nil {
			loaded(j, part)
		}
	}
	factors := machine.Several(min(t.rows, t.FreeVecs()), t.NewVec)
	for i := range t.rows {
		if m, ok := t.Machine.(machine.MemoryBroadcaster); ok && t.vectors == 1 {
			m.MulAddBroadcast(sums[i][0], row[0], a[i])
			continue
		}
		factor := factors[i%len(factors)]
		t.LoadFactor(factor, a[i])
		for j, part := range row {
			t.MulAddFactor(sums[i][j], part, factor)
		}
	}
	t.Release(append(row, factors...)...)
}

// peakKernel defines a loop of nothing but the FMAs of the largest tile that every instruction set has.
func peakKernel(t *target) {
	const fmasPerRound = 12
	t.routine("peak", func(f *machine.Function) {
		registers := f.ZeroVecs(1 + fmasPerRound)
		factor, sums := registers[0], registers[1:]
		f.Repeat("round", f.Arg("rounds"), func() {
			for _, sum := range sums {
				f.MulAdd(sum, factor, factor)
			}
		})
	})
}
