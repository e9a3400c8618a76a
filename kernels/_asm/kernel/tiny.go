package kernel

import (
	"slices"

	"github.com/quern/quern/kernels/_asm/machine"
)

// tinyKernel defines a whole product in one call. It holds a tile of each size, and branches between them.
func tinyKernel(t *target) {
	t.readsInPlace = true
	t.routine("multiply", func(f *machine.Function) {
		w := wholeProduct{Function: f, tileVectors: t.TileVectors}
		w.b, w.along = f.NewGPR(), f.NewGPR()
		w.aCol, w.bRow = f.Arg("aCol"), f.Arg("bRow")
		w.a = machine.Several(tileRows, f.NewGPR)
		w.count = f.NewGPR()
		w.firstA, w.firstB, w.firstC = f.NewLocal("firstA"), f.NewLocal("firstB"), f.NewLocal("firstC")
		w.stripe, w.panel, w.corner = f.NewLocal("stripe"), f.NewLocal("panel"), f.NewLocal("corner")
		w.more, w.rows, w.cols = f.NewLocal("more"), f.NewLocal("rows"), f.NewLocal("cols")
		w.eachProduct()
	})
}

type wholeProduct struct {
	*machine.Function
	tileVectors int

	a                           []machine.GPR
	b, along, aCol, bRow, count machine.GPR

	firstA, firstB, firstC machine.Param // the present product's operands
	stripe, panel, corner  machine.Param // the stripe of C, the panel of B, and the tile of C
	more, rows, cols       machine.Param // what is left
}

// set copies one word of memory to another, and leaves it in count.
func (w wholeProduct) set(dst, src machine.Param) {
	w.LoadArg(w.count, src)
	w.StoreArg(dst, w.count)
}

// add adds n to a word of memory, and leaves the sum in count.
func (w wholeProduct) add(p machine.Param, n int) {
	w.LoadArg(w.count, p)
	w.AddImmediate(w.count, n)
	w.StoreArg(p, w.count)
}

func (w wholeProduct) eachProduct() {
	operands := []struct {
		name  string
		first machine.Param
	}{{"a", w.firstA}, {"b", w.firstB}, {"c", w.firstC}}
	for _, operand := range operands {
		w.set(operand.first, w.Param(operand.name))
	}
	w.set(w.more, w.Param("more"))
	product, next, done := w.NewLabel("product"), w.NewLabel("next"), w.NewLabel("done")
	w.Mark(product)
	w.eachStripe(next)
	w.Mark(next)
	w.add(w.more, -1)
	w.JumpIfBelow(w.count, 0, done)
	for _, operand := range operands {
		w.LoadArg(w.count, operand.first)
		w.LoadArg(w.along, w.Param(operand.name+"Step"))
		w.Advance(w.count, w.count, w.along)
		w.StoreArg(operand.first, w.count)
	}
	w.Jump(product)
	w.Mark(done)
}

// eachStripe goes down C, and then jumps to done. The last two stripes are as equal as can be.
func (w wholeProduct) eachStripe(done string) {
	w.LoadArg(w.a[0], w.firstA)
	w.set(w.stripe, w.firstC)
	w.set(w.rows, w.Param("m"))
	stripe := w.NewLabel("stripe")
	w.Mark(stripe)
	heights := make([]string, tileRows+1)
	for rows := range heights {
		heights[rows] = w.NewLabel("height")
	}
	heightFor := func(left int) string {
		if left > tileRows {
			left = (left + 1) / 2
		}
		return heights[left]
	}
	w.branch(w.count, 1, 2*tileRows-1, heightFor)

	for rows := 1; rows <= tileRows; rows++ {
		w.Mark(heights[rows])
		w.LoadArg(w.along, w.Param("aRow"))
		for i := 1; i < rows; i++ {
			w.Advance(w.a[i], w.a[i-1], w.along)
		}
		w.eachTile(rows)
		w.add(w.rows, -rows)
		w.JumpIfBelow(w.count, 1, done)
		w.LoadArg(w.along, w.Param("aRow"))
		w.Advance(w.a[0], w.a[rows-1], w.along)
		w.LoadArg(w.b, w.stripe)
		w.LoadArg(w.along, w.Param("cRow"))
		for range rows {
			w.Advance(w.b, w.b, w.along)
		}
		w.StoreArg(w.stripe, w.b)
		w.Jump(stripe)
	}
}

// branch jumps to the label for r's value, which is at least low. Values above high count as high.
func (w wholeProduct) branch(r machine.GPR, low, high int, labelFor func(value int) string) {
	if labelFor(low) == labelFor(high) && high-low < 2 {
		w.Jump(labelFor(low))
		return
	}
	middle := (low + high + 1) / 2
	upper := w.NewLabel("upper")
	w.JumpIfAtLeast(r, middle, upper)
	w.branch(r, low, middle-1, labelFor)
	w.Mark(upper)
	w.branch(r, middle, high, labelFor)
}

// eachTile goes along a stripe: full tiles, and then a narrower one.
func (w wholeProduct) eachTile(rows int) {
	full, narrow, done := w.NewLabel("full"), w.NewLabel("narrow"), w.NewLabel("done")
	width := w.tileVectors * w.Lanes
	w.set(w.panel, w.firstB)
	w.set(w.corner, w.stripe)
	w.set(w.cols, w.Param("n"))
	w.JumpIfBelow(w.count, width, narrow)
	w.Mark(full)
	w.compute(tile{w.Function, rows, w.tileVectors, false})
	w.add(w.cols, -width)
	w.JumpIfBelow(w.count, 1, done)
	w.add(w.panel, w.tileVectors*w.VectorBytes())
	w.add(w.corner, w.tileVectors*w.VectorBytes())
	w.LoadArg(w.count, w.cols)
	w.JumpIfAtLeast(w.count, width, full)

	w.Mark(narrow)
	for vectors := 1; vectors <= w.tileVectors; vectors++ {
		wider, partial := w.NewLabel("wider"), w.NewLabel("partial")
		if vectors < w.tileVectors {
			w.JumpIfAtLeast(w.count, vectors*w.Lanes+1, wider)
			w.JumpIfBelow(w.count, vectors*w.Lanes, partial)
			w.compute(tile{w.Function, rows, vectors, false})
			w.Jump(done)
			w.Mark(partial)
		}
		w.AddImmediate(w.count, -(vectors-1)*w.Lanes)
		w.SetTail(w.count)
		w.compute(tile{w.Function, rows, vectors, true})
		w.Jump(done)
		w.Mark(wider)
	}
	w.Mark(done)
}

func (w wholeProduct) compute(t tile) {
	w.LoadArg(w.b, w.panel)
	w.LoadArg(w.count, w.Param("k"))
	w.Set(w.along, 0)
	sums := machine.Several(t.rows, func() []machine.Vec { return w.ZeroVecs(t.vectors) })
	w.Repeat("term", w.count, func() {
		t.addOuterProduct(sums, column(w.a, w.along), machine.At(w.b, 0), nil)
		w.Advance(w.along, w.along, w.aCol)
		w.Advance(w.b, w.b, w.bRow)
	})
	t.finish(sums, w.corner, w.b, w.along)
	w.Release(slices.Concat(sums...)...)
}
