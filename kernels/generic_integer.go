package kernels

import "math"

// The integer kernels in Go. They define what the assembly must do, to the bit, up to the blending into C.

func genericMultipliers() []multiplier[float32] {
	return []multiplier[float32]{
		genericMultiplier(coding{terms: 2, stepWords: 1, lowest: -2047, highest: 2047, limit: 2047}, genericTileCols),
		genericMultiplier(coding{terms: 4, stepWords: 1, lowest: 0, highest: 255, limit: 127}, genericTileCols),
	}
}

// genericMultiplier returns the kernels for a coding, and for panels of so many columns.
func genericMultiplier(c coding, panelCols int) multiplier[float32] {
	tile := func(rows int) []tileKernel[float32] {
		return []tileKernel[float32]{func(t *tileArgs[float32]) { c.tileGeneric(t, rows, panelCols) }}
	}
	return multiplier[float32]{
		coding:       c,
		quantiseRows: c.quantiseRowsGeneric,
		quantiseCols: func(q *quantiseArgs[float32]) { c.quantiseColsGeneric(q, panelCols) },
		tiles:        [][]tileKernel[float32]{tile(1), tile(2)},
	}
}

// extremes returns how far n elements, step apart, reach above zero and below it.
func extremes(x []float32, n, step int) (high, low float32) {
	for i := range n {
		high = max(high, x[i*step])
		low = max(low, -x[i*step])
	}
	return high, low
}

// inverseOf returns what multiplies numbers whose integers lie step apart, and the scale that undoes that.
func inverseOf(step float32) (inverse float64, scale float32) {
	return float64(1 / max(step, 0x1p-126)), step + step*0
}

// code writes the words for the elements of src, and returns the sum of their integers.
func (c *coding) code(dst []float32, dstStep int, src []float32, srcStep, words int, inverse, zero float64) (sum int) {
	bits := 32 / c.terms
	for w := range words {
		var word uint32
		for term := range c.terms {
			integer := int(math.RoundToEven(float64(src[(term*words+w)*srcStep])*inverse + zero))
			word |= uint32(integer) & (1<<bits - 1) << (term * bits)
			sum += integer
		}
		dst[w*dstStep] = math.Float32frombits(word)
	}
	return sum
}

func (c *coding) quantiseRowsGeneric(q *quantiseArgs[float32]) {
	for i := range q.count {
		dst, src := q.dst[i*q.dstStep:], q.src[i*q.srcStep:]
		high, low := extremes(src, q.depth, 1)
		inverse, scale := inverseOf(max(high, low) * (1 / float32(c.highest)))
		var zero float64
		if c.precision() == Int8 {
			// The range is shifted to fit the row. One integer is left spare, because zero gets one exactly.
			share := 1 / float32(c.highest-c.lowest-1)
			inverse, scale = inverseOf(float32(high*share) + float32(low*share))
			zero = math.RoundToEven(float64(low)*inverse + float64(c.lowest))
		}
		c.code(dst, 1, src, 1, q.words, inverse, zero)
		dst[q.words] = scale
		dst[q.words+1] = float32(0 - zero)
	}
}

func (c *coding) quantiseColsGeneric(q *quantiseArgs[float32], panelCols int) {
	for panel := range q.count {
		for j := range panelCols {
			dst, src := q.dst[panel*q.dstStep+j:], q.src[panel*q.srcStep+j:]
			high, low := extremes(src, q.depth, q.srcRow)
			inverse, scale := inverseOf(max(high, low) * (1 / float32(c.limit)))
			sum := c.code(dst, panelCols, src, q.srcRow, q.words, inverse, 0)
			dst[q.words*panelCols] = scale
			if c.precision() == Int8 {
				dst[(q.words+1)*panelCols] = float32(sum)
			}
		}
	}
}

// dotWords returns the sum of the products of a word of A's terms and one of B's.
func (c *coding) dotWords(left, right float32) (sum int32) {
	bits := 32 / c.terms
	a, b := math.Float32bits(left), math.Float32bits(right)
	for above := 0; above < 32; above += bits {
		x := int32(a<<above) >> (32 - bits)
		if c.lowest == 0 {
			x = int32(a << above >> (32 - bits))
		}
		sum += x * (int32(b<<above) >> (32 - bits))
	}
	return sum
}

func (c *coding) tileGeneric(t *tileArgs[float32], rows, panelCols int) {
	words := t.k * c.stepWords
	for tile := range t.count {
		for i := range rows {
			a := t.a[tile*t.aStep+i*t.aRow:]
			for j := range t.tail {
				b := t.b[tile*t.bStep+j:]
				var exact int32
				for w := range words {
					exact += c.dotWords(a[w], b[w*panelCols])
				}
				sum := float32(exact)
				if c.precision() == Int8 {
					sum = float32(float64(exact) + float64(a[words+1])*float64(b[(words+1)*panelCols]))
				}
				scale := min(a[words]*b[words*panelCols], math.MaxFloat32)
				t.store(&t.c[tile*t.cStep+i*t.cRow+j], sum*scale)
			}
		}
	}
}
