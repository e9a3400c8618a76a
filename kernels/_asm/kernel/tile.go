package kernel

import (
	"fmt"

	"github.com/quern/quern/kernels/_asm/machine"
)

const (
	tileRows   = 6 // as many row pointers as x86 can spare
	rowVectors = 8 // enough sums for one row to hide the latency of FMA
	cacheLine  = 64
)

// tileKernels defines the outer-product kernels: for each height, one for the full
// width and one for each number of vectors whose last may be partial.
func tileKernels(t *target) {
	var full, edges []string
	for rows := 1; rows <= tileRows; rows++ {
		full = append(full, defineTile(t, rows, t.TileVectors, false))
		var widths []string
		for vectors := 1; vectors <= t.TileVectors; vectors++ {
			widths = append(widths, defineTile(t, rows, vectors, true))
		}
		edges = append(edges, list(widths))
	}
	t.entry("tileCols", fmt.Sprint(t.TileVectors*t.lanes()))
	t.listEntry("tiles", full)
	t.listEntry("edgeTiles", edges)
	t.entry("rowCols", fmt.Sprint(rowVectors*t.lanes()))
	t.entry("row", defineTile(t, 1, rowVectors, false))
}

func defineTile(t *target, rows, vectors int, edge bool) string {
	name := fmt.Sprintf("tile%dx%d", rows, vectors*t.lanes())
	if edge {
		name += "Edge"
	}
	return t.define(name, "tileKernel", func(f *machine.Function) { tile{f, rows, vectors, edge}.write() })
}

// A tile keeps rows×vectors sums in registers while it walks along k.
type tile struct {
	*machine.Function
	rows, vectors int
	edge          bool
}

func (t tile) isTail(vector int) bool { return t.edge && vector == t.vectors-1 }

func (t tile) write() {
	b, ahead, along := t.NewGPR(), t.NewGPR(), t.NewGPR()
	aCol, bRow, aheadRow := t.Arg("aCol"), t.Arg("bRow"), t.Arg("aheadRow")
	a := machine.Several(t.rows, t.NewGPR)
	k := t.NewGPR()
	if t.edge {
		t.SetTailArg("tail", along)
	}
	t.EachStep([]string{"a", "b", "c", "ahead"}, [2]machine.GPR{b, along}, func() {
		t.eachRowOfC(t.Param("c"), b, along, func(int) {
			for offset := 0; offset < t.vectors*t.VectorBytes(); offset += cacheLine {
				t.Prefetch(machine.At(b, offset))
			}
		})
		t.PointAtRows(a, "a", "aRow", along)
		t.LoadArg(b, t.Param("b"))
		t.LoadArg(ahead, t.Param("ahead"))
		t.LoadArg(k, t.Param("k"))
		t.Set(along, 0)
		sums := machine.Several(t.rows, func() []machine.Vec { return t.ZeroVecs(t.vectors) })
		t.AlignLoop()
		t.Repeat("product", k, func() {
			t.addOuterProduct(sums, a, along, b)
			t.Prefetch(machine.At(ahead, 0))
			t.Advance(along, along, aCol)
			t.Advance(b, b, bRow)
			t.Advance(ahead, ahead, aheadRow)
		})
		t.finish(sums, t.Param("c"), b, along)
	})
}

// addOuterProduct adds a column of A times a row of B.
func (t tile) addOuterProduct(sums [][]machine.Vec, a []machine.GPR, along, b machine.GPR) {
	if t.rows == 1 {
		factor, part := t.NewVec(), t.NewVec()
		t.LoadFactor(factor, machine.Indexed(a[0], along))
		for j, sum := range sums[0] {
			t.MulAddPart(sum, t.VectorAt(b, j), t.isTail(j), factor, part)
		}
		t.Release(factor, part)
		return
	}
	row := machine.Several(t.vectors, t.NewVec)
	for j, part := range row {
		t.LoadPart(part, t.VectorAt(b, j), t.isTail(j))
	}
	factors := machine.Several(min(t.rows, t.FreeVecs()), t.NewVec)
	for i := range t.rows {
		if m, ok := t.Machine.(machine.MemoryBroadcaster); ok && t.vectors == 1 {
			m.MulAddBroadcast(sums[i][0], row[0], machine.Indexed(a[i], along))
			continue
		}
		factor := factors[i%len(factors)]
		t.LoadFactor(factor, machine.Indexed(a[i], along))
		for j, part := range row {
			t.MulAddFactor(sums[i][j], part, factor)
		}
	}
	t.Release(append(row, factors...)...)
}

// finish stores alpha·sums + beta·C, for the C whose address is in corner.
func (t tile) finish(sums [][]machine.Vec, corner machine.Param, c, spare machine.GPR) {
	t.blend(sums, spare, func(visit func(row int, c machine.GPR)) {
		t.eachRowOfC(corner, c, spare, func(row int) { visit(row, c) })
	})
}

// blend is finish for the rows of C that eachRow points at.
func (t tile) blend(sums [][]machine.Vec, spare machine.GPR, eachRow func(visit func(row int, c machine.GPR))) {
	eachVector := func(visit func(sum machine.Vec, c machine.Address, tail bool)) {
		eachRow(func(i int, c machine.GPR) {
			for j, sum := range sums[i] {
				visit(sum, t.VectorAt(c, j), t.isTail(j))
			}
		})
	}
	store := t.NewLabel("store")
	t.IfArg("adds", spare, func() {
		alpha, old := t.VecArg("alpha"), t.NewVec()
		eachVector(func(sum machine.Vec, c machine.Address, tail bool) { t.ScaleAndAddPart(sum, alpha, c, tail, old) })
		t.Release(alpha, old)
		t.Jump(store)
	})
	scaleSums(t.Function, sums, spare)
	t.IfArg("accumulates", spare, func() {
		beta, old := t.VecArg("beta"), t.NewVec()
		eachVector(func(sum machine.Vec, c machine.Address, tail bool) { t.MulAddPart(sum, c, tail, beta, old) })
		t.Release(beta, old)
	})
	t.Mark(store)
	t.Storing(t.edge, func() {
		eachVector(func(sum machine.Vec, c machine.Address, tail bool) { t.StorePart(c, sum, tail) })
	})
}

// scaleSums multiplies by alpha unless it is 1.
func scaleSums(f *machine.Function, sums [][]machine.Vec, spare machine.GPR) {
	f.IfArg("scales", spare, func() {
		alpha := f.VecArg("alpha")
		for _, row := range sums {
			for _, sum := range row {
				f.Apply(machine.OpMul, sum, sum, alpha)
			}
		}
		f.Release(alpha)
	})
}

func (t tile) eachRowOfC(corner machine.Param, c, stride machine.GPR, visit func(row int)) {
	t.LoadArg(c, corner)
	t.LoadArg(stride, t.Param("cRow"))
	for i := range t.rows {
		if i > 0 {
			t.Advance(c, c, stride)
		}
		visit(i)
	}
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
