package kernel

import (
	"fmt"
	"math"
	"strings"

	"github.com/quern/quern/kernels/_asm/machine"
)

// integerKernels defines the tiles and the quantisers of each of the instruction set's multipliers.
func integerKernels(t *target) {
	var multipliers []string
	for _, m := range t.Multipliers {
		var fields strings.Builder
		fmt.Fprintf(&fields, "{\ncoding: coding{terms: %d, stepWords: %d, lowest: %d, highest: %d, limit: %d},\n",
			m.Terms, m.Words, m.Lowest, m.Highest, m.Limit)
		fmt.Fprintf(&fields, "needsDots: %t,\n", m.NeedsDots)
		q := quantiser{m}
		fmt.Fprintf(&fields, "quantiseRows: %s,\n", t.define("quantiseRows"+m.Name, "quantiser", q.rows))
		fmt.Fprintf(&fields, "quantiseCols: %s,\n", t.define("quantiseCols"+m.Name, "quantiser", q.cols))
		fmt.Fprintf(&fields, "tiles: [][]tileKernel[float32]%s,\n}", integerTiles(t, m))
		multipliers = append(multipliers, fields.String())
	}
	t.listEntry("multipliers", multipliers)
}

// integerTiles defines one for each height and number of vectors, and returns their list.
func integerTiles(t *target, m machine.Multiplier) string {
	const rowsBesideTwoWords = 4 // B then takes twice the registers
	tallest := tileRows
	if m.Words > 1 {
		tallest = rowsBesideTwoWords
	}
	write := func(shape tile) { integerTile{shape, m}.write() }
	var heights []string
	for rows := 1; rows <= tallest; rows++ {
		var widths []string
		for vectors := 1; vectors <= t.TileVectors; vectors++ {
			shape := tile{rows: rows, vectors: vectors, edge: true}
			widths = append(widths, defineVariant(t, shape, m.Name, write))
		}
		heights = append(heights, list(widths))
	}
	return list(heights)
}

// An integerTile sums products of words exactly, and then scales the sums into floats.
type integerTile struct {
	tile
	machine.Multiplier
}

func (t integerTile) write() {
	t.UseConstants()
	w := walk{b: t.NewGPR(), ahead: t.NewGPR(), along: t.NewGPR(), k: t.NewGPR(), aheadRow: t.Arg("aheadRow")}
	w.a = machine.Several(t.rows, t.NewGPR)
	t.EachStep([]string{"a", "b", "c", "ahead"}, [2]machine.GPR{w.b, w.along}, func() {
		t.start(&w)
		t.WithTailRegister(func() {
			t.AlignLoop()
			t.Repeat("product", w.k, func() { t.step(&w) })
		})
		t.scale(&w)
		t.SetTailArg("tail", w.along)
		t.finish(w.sums, t.Param("c"), w.b, w.along)
	})
}

func (t integerTile) step(w *walk) {
	const wordBytes = 4
	b := machine.Several(t.vectors, func() []machine.Vec { return machine.Several(t.Words, t.NewVec) })
	for word := range t.Words {
		for j := range b {
			t.Load(b[j][word], t.VectorAt(w.b, word*t.PanelVectors+j))
		}
	}
	for i, element := range column(w.a, w.along) {
		a := machine.Several(t.Words, t.NewVec)
		for word, v := range a {
			t.LoadFactor(v, element.Plus(word*wordBytes))
		}
		t.AddProducts(t.Function, w.sums[i], a, b)
		t.Release(a...)
	}
	for _, words := range b {
		t.Release(words...)
	}
	if hasZeroPoint(t.Multiplier) { // eight bits take B faster than the hardware fetches it
		for line := 0; line < t.Words*t.PanelVectors*t.VectorBytes(); line += cacheLine {
			t.Prefetch(machine.At(w.ahead, line))
		}
		t.Advance(w.ahead, w.ahead, w.aheadRow)
	}
	t.AddImmediate(w.along, t.Words*wordBytes)
	t.AddImmediate(w.b, t.Words*t.PanelVectors*t.VectorBytes())
}

// scale turns the sums into floats, by what follows the words in each row of A and in the panel of B.
func (t integerTile) scale(w *walk) {
	factor, spare := t.NewVec(), t.NewVec()
	eachSum := func(visit func(sum machine.Vec, vector int)) {
		for i, element := range column(w.a, w.along) {
			t.Broadcast(factor, element)
			for j, sum := range w.sums[i] {
				visit(sum, j)
			}
		}
	}
	for _, row := range w.sums {
		for _, sum := range row {
			t.Apply(machine.OpToFloat, sum, sum, sum)
		}
	}
	if hasZeroPoint(t.Multiplier) {
		t.AddImmediate(w.along, int(t.Precision))
		eachSum(func(sum machine.Vec, j int) {
			t.MulAddPart(sum, t.VectorAt(w.b, t.PanelVectors+j), false, factor, spare)
		})
		t.AddImmediate(w.along, -int(t.Precision))
	}
	// The two scales meet first, since either alone could take the sum out of range.
	// Their product is kept finite, so that a sum of zero stays zero.
	largest := t.NewVec()
	t.Broadcast(largest, t.Constant(t.Bits(math.MaxFloat32)))
	eachSum(func(sum machine.Vec, j int) {
		t.Load(spare, t.VectorAt(w.b, j))
		t.Apply(machine.OpMul, spare, spare, factor)
		t.Apply(machine.OpMin, spare, largest, spare)
		t.Apply(machine.OpMul, sum, sum, spare)
	})
	t.Release(factor, spare, largest)
}
