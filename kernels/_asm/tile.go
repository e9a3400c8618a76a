package main

import (
	"fmt"
	"strings"
)

const (
	tileRows    = 6 // as many row pointers as x86 can spare
	rowVectors  = 8 // enough sums for one row to hide the latency of FMA
	cacheLine   = 64
	tileSummary = "is tileGeneric for %d×%s."
)

var tileSignature = signature{record: "tileArgs", params: `a, b, c, ahead []T,
	k, aRow, aCol, bRow, cRow, aheadRow, count, aStep, bStep, cStep, aheadStep, tail int,
	alpha, beta T, scales, accumulates bool`}

// tileKernels defines the outer-product kernels: for each height, one for the full
// width and one for each number of vectors whose last may be partial.
func tileKernels(t *target) {
	var full, edges []string
	for rows := 1; rows <= tileRows; rows++ {
		full = append(full, defineTile(t, rows, t.tileVectors, false))
		var widths []string
		for vectors := 1; vectors <= t.tileVectors; vectors++ {
			widths = append(widths, defineTile(t, rows, vectors, true))
		}
		edges = append(edges, list("", widths))
	}
	t.entry("lanes", fmt.Sprint(t.lanes()))
	t.entry("tileCols", fmt.Sprint(t.tileVectors*t.lanes()))
	t.entry("tiles", list("[]tileKernel["+t.goType()+"]", full))
	t.entry("edgeTiles", list("[][]tileKernel["+t.goType()+"]", edges))
	t.entry("rowCols", fmt.Sprint(rowVectors*t.lanes()))
	t.entry("row", defineTile(t, 1, rowVectors, false))
}

func list(goType string, items []string) string {
	return goType + "{\n" + strings.Join(items, ",\n") + ",\n}"
}

func defineTile(t *target, rows, vectors int, edge bool) string {
	cols := vectors * t.lanes()
	name, width := fmt.Sprintf("tile%dx%d", rows, cols), fmt.Sprint(cols)
	if edge {
		name, width = name+"Edge", fmt.Sprintf("(%d+tail)", cols-t.lanes())
	}
	return t.define(name, fmt.Sprintf(tileSummary, rows, width), tileSignature, func(f *function) {
		tile{f, rows, vectors, edge}.write()
	})
}

// A tile keeps rows×vectors sums in registers while it walks along k.
type tile struct {
	*function
	rows, vectors int
	edge          bool
}

func (t tile) isTail(vector int) bool { return t.edge && vector == t.vectors-1 }

func (t tile) write() {
	b, ahead, along := t.newGPR(), t.newGPR(), t.newGPR()
	aCol, bRow, aheadRow := t.arg("aCol"), t.arg("bRow"), t.arg("aheadRow")
	a := several(t.rows, t.newGPR)
	k := t.newGPR()
	if t.edge {
		t.setTailArg("tail", along)
	}
	t.eachStep([]string{"a", "b", "c", "ahead"}, [2]gpr{b, along}, func() {
		t.eachRowOfC(b, along, func(int) {
			for offset := 0; offset < t.vectors*t.vectorBytes(); offset += cacheLine {
				t.prefetch(at(b, offset))
			}
		})
		t.pointAtRows(a, "a", "aRow", along)
		t.loadArg(b, t.param("b"))
		t.loadArg(ahead, t.param("ahead"))
		t.loadArg(k, t.param("k"))
		t.set(along, 0)
		sums := several(t.rows, func() []vec { return t.zeroVecs(t.vectors) })
		t.emit("PCALIGN", "$32")
		t.repeat("product", k, func() {
			t.addOuterProduct(sums, a, along, b)
			t.prefetch(at(ahead, 0))
			t.advance(along, along, aCol)
			t.advance(b, b, bRow)
			t.advance(ahead, ahead, aheadRow)
		})
		t.finish(sums, b, along)
	})
}

// addOuterProduct adds a column of A times a row of B.
func (t tile) addOuterProduct(sums [][]vec, a []gpr, along, b gpr) {
	if t.rows == 1 {
		factor, part := t.newVec(), t.newVec()
		t.loadFactor(factor, indexed(a[0], along))
		for j, sum := range sums[0] {
			t.loadPart(part, t.vectorAt(b, j), t.isTail(j))
			t.mulAddFactor(sum, part, factor)
		}
		t.release(factor, part)
		return
	}
	row := several(t.vectors, t.newVec)
	for j, part := range row {
		t.loadPart(part, t.vectorAt(b, j), t.isTail(j))
	}
	factors := several(min(t.rows, len(t.freeVecs)), t.newVec)
	for i := range t.rows {
		if m, ok := t.machine.(memoryBroadcaster); ok && t.vectors == 1 {
			m.mulAddBroadcast(sums[i][0], row[0], indexed(a[i], along))
			continue
		}
		factor := factors[i%len(factors)]
		t.loadFactor(factor, indexed(a[i], along))
		for j, part := range row {
			t.mulAddFactor(sums[i][j], part, factor)
		}
	}
	t.release(append(row, factors...)...)
}

// finish stores alpha·sums + beta·C.
func (t tile) finish(sums [][]vec, c, spare gpr) {
	t.scaleSums(sums, spare)
	t.ifArg("accumulates", spare, func() {
		beta, old := t.vecArg("beta"), t.newVec()
		t.eachRowOfC(c, spare, func(i int) {
			for j, sum := range sums[i] {
				t.loadPart(old, t.vectorAt(c, j), t.isTail(j))
				t.mulAdd(sum, old, beta)
			}
		})
	})
	t.eachRowOfC(c, spare, func(i int) {
		for j, sum := range sums[i] {
			t.storePart(t.vectorAt(c, j), sum, t.isTail(j))
		}
	})
}

// scaleSums multiplies by alpha unless it is 1.
func (f *function) scaleSums(sums [][]vec, spare gpr) {
	f.ifArg("scales", spare, func() {
		alpha := f.vecArg("alpha")
		for _, row := range sums {
			for _, sum := range row {
				f.apply(opMul, sum, sum, alpha)
			}
		}
		f.release(alpha)
	})
}

func (t tile) eachRowOfC(c, stride gpr, visit func(row int)) {
	t.loadArg(c, t.param("c"))
	t.loadArg(stride, t.param("cRow"))
	for i := range t.rows {
		if i > 0 {
			t.advance(c, c, stride)
		}
		visit(i)
	}
}
