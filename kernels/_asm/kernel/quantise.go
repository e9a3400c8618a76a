package kernel

import (
	"github.com/quern/quern/kernels/_asm/expr"
	"github.com/quern/quern/kernels/_asm/machine"
)

// rounder, added to a float32, rounds it to an integer and leaves that in the lowest bits.
const rounder = 0x1.8p23

// A quantiser writes the kernels that turn float32 factors into a multiplier's words.
// Word w of n holds elements w, w + n and so on, so that whole vectors combine without a shuffle.
type quantiser struct{ machine.Multiplier }

// hasZeroPoint reports whether the left factor's range is shifted to fit each row.
func hasZeroPoint(m machine.Multiplier) bool { return m.Lowest != -m.Highest }

// word rounds elements·inverse + offset, where offset includes the rounder, and puts the integers side by side.
func (q quantiser) word(elements []*expr.Expr, inverse, offset *expr.Expr) (word *expr.Expr) {
	bits := 32 / q.Terms
	mask := expr.Bits(1<<bits - 1)
	for term, x := range elements {
		piece := expr.MulAdd(x, inverse, offset)
		if term < q.Terms-1 {
			piece = expr.And(piece, mask)
		}
		if term == 0 {
			word = piece
		} else {
			word = expr.Or(word, expr.Shifted(piece, term*bits))
		}
	}
	return word
}

// inverseOf is 1/step, kept finite.
func inverseOf(step *expr.Expr) *expr.Expr {
	return expr.Div(expr.Number(1), expr.AtLeast(step, expr.Number(0x1p-126)))
}

// scaleOf is step, or NaN if that is infinite.
func scaleOf(step *expr.Expr) *expr.Expr { return expr.MulAdd(step, expr.Number(0), step) }

// greatest keeps the greatest magnitudes in tops. Compared as integers, NaN is above all numbers.
func greatest(tops []machine.Vec, x *expr.Expr) expr.Statement {
	return expr.Keep(tops, expr.Max32(expr.Abs(x), expr.Held(tops...)))
}

// rows writes the kernel for the left factor, which takes a row at a time.
func (q quantiser) rows(f *machine.Function) {
	f.UseConstants()
	left, dst := f.NewGPR(), f.NewGPR()
	terms := machine.Several(q.Terms, f.NewGPR)
	f.EachStep([]string{"dst", "src"}, [2]machine.GPR{left, dst}, func() {
		f.LoadArg(left, f.Param("depth"))
		f.LoadArg(terms[0], f.Param("src"))
		step, inverse, offset := f.NewVec(), f.NewVec(), f.NewVec()
		q.measureRow(f, expr.SweepAlong(f, left, terms[0]), expr.Element(terms[0]), step, inverse, offset)

		f.PointAtRows(terms, "src", "words", left)
		f.LoadArg(dst, f.Param("dst"))
		word := q.word(elementsAt(terms), expr.Held(inverse), expr.Held(offset))
		expr.SweepAlong(f, left, append([]machine.GPR{dst}, terms...)...).Run(expr.Store(dst, word))

		f.LoadArg(dst, f.Param("dst"))
		f.LoadArg(left, f.Param("words"))
		f.Advance(dst, dst, left)
		expr.Evaluate(f, 1, false, expr.Keep([]machine.Vec{inverse}, scaleOf(expr.Held(step))))
		f.StoreFirst(machine.At(dst, 0), inverse)
		expr.Evaluate(f, 1, false, expr.Keep([]machine.Vec{step}, expr.Sub(expr.Number(rounder), expr.Held(offset))))
		f.StoreFirst(machine.At(dst, int(f.Precision)), step)
	})
}

// measureRow finds the step between a row's integers, its inverse, and the rounder plus the integer for zero.
func (q quantiser) measureRow(f *machine.Function, s expr.Sweep, x *expr.Expr, step, inverse, offset machine.Vec) {
	set := func(v machine.Vec, value *expr.Expr) { expr.Evaluate(f, 1, false, expr.Keep([]machine.Vec{v}, value)) }
	fold := func(tops []machine.Vec) *expr.Expr {
		f.Splat(expr.Fold(f, machine.OpMax32, tops))
		return expr.Held(tops[0])
	}
	highs := f.ZeroVecs(expr.MostVectors)
	defer f.Release(highs[0])
	if !hasZeroPoint(q.Multiplier) {
		s.Run(greatest(highs, x))
		set(step, expr.Mul(fold(highs), expr.Number(1/float64(q.Highest))))
		set(inverse, inverseOf(expr.Held(step)))
		f.Broadcast(offset, f.Constant(f.Bits(rounder)))
		return
	}
	lows := f.ZeroVecs(expr.MostVectors)
	defer f.Release(lows[0])
	s.Run(
		expr.Keep(highs, expr.Max32(x, expr.Held(highs...))),
		expr.Keep(lows, expr.Max32(expr.Xor(x, expr.SignBit()), expr.Held(lows...))))
	high, low := fold(highs), fold(lows)
	// One integer is left spare, because zero gets one exactly.
	share := expr.Number(1 / float64(q.Highest-q.Lowest-1))
	set(step, expr.Add(expr.Mul(high, share), expr.Mul(low, share)))
	set(inverse, inverseOf(expr.Held(step)))
	set(offset, expr.MulAdd(low, expr.Held(inverse), expr.Number(rounder+float64(q.Lowest))))
}

// cols writes the kernel for the right factor, which takes a panel at a time.
func (q quantiser) cols(f *machine.Function) {
	f.UseConstants()
	left, dst, srcRow := f.NewGPR(), f.NewGPR(), f.Arg("srcRow")
	terms := machine.Several(q.Terms, f.NewGPR)
	evaluate := func(statements ...expr.Statement) { expr.Evaluate(f, f.PanelVectors, false, statements...) }
	rowBytes := f.PanelVectors * f.VectorBytes()
	// eachWord also takes dst along, and so leaves it where the words end.
	eachWord := func(body func()) {
		f.LoadArg(dst, f.Param("dst"))
		f.PointAtRows(terms, "src", "termStep", left)
		f.LoadArg(left, f.Param("words"))
		f.Repeat("word", left, func() {
			body()
			f.AddImmediate(dst, rowBytes)
			for _, term := range terms {
				f.Advance(term, term, srcRow)
			}
		})
	}
	f.EachStep([]string{"dst", "src"}, [2]machine.GPR{left, dst}, func() {
		tops := f.ZeroVecs(f.PanelVectors)
		eachWord(func() {
			for _, x := range elementsAt(terms) {
				evaluate(greatest(tops, x))
			}
		})
		step := expr.Mul(expr.Held(tops...), expr.Number(1/float64(q.Limit)))
		inverses := tops
		evaluate(expr.Store(dst, scaleOf(step)), expr.Keep(inverses, inverseOf(step)))

		offset := expr.Number(rounder)
		word := q.word(elementsAt(terms), expr.Held(inverses...), offset)
		if !hasZeroPoint(q.Multiplier) {
			eachWord(func() { evaluate(expr.Store(dst, word)) })
			return
		}
		sums := f.ZeroVecs(f.PanelVectors)
		sum := expr.Held(sums...)
		for _, x := range elementsAt(terms) {
			sum = expr.Add(sum, expr.Sub(expr.MulAdd(x, expr.Held(inverses...), offset), offset))
		}
		eachWord(func() {
			evaluate(expr.Store(dst, word))
			evaluate(expr.Keep(sums, sum))
		})
		f.AddImmediate(dst, rowBytes)
		evaluate(expr.Store(dst, expr.Held(sums...)))
	})
}

func elementsAt(pointers []machine.GPR) (elements []*expr.Expr) {
	for _, pointer := range pointers {
		elements = append(elements, expr.Element(pointer))
	}
	return elements
}
