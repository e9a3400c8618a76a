package kernel

import (
	"github.com/quern/quern/kernels/_asm/expr"
	"github.com/quern/quern/kernels/_asm/machine"
)

func pixelKernels(t *target) {
	t.routine("widen", widen)
	t.routine("resample", resample)
}

// byteValue converts a lane that holds a byte: under 2²³'s bits it is the end of the mantissa.
func byteValue(x *expr.Expr) *expr.Expr {
	magic := expr.Number(0x1p23)
	return expr.Sub(expr.Or(x, magic), magic)
}

func widen(f *machine.Function) {
	const nextImages = 2048 // bytes ahead, when they are read in order
	f.UseConstants()
	gain := expr.Arg(f, "gain")
	src := f.Arg("src")
	s := expr.NewSweep(f, "dst")
	bytes := expr.Custom(func(f *machine.Function, v machine.Vec, _ []machine.Vec) {
		f.LoadBytes(v, machine.At(src, 0))
		f.Prefetch(machine.At(src, nextImages))
		f.AddImmediate(src, f.Lanes)
	})
	s.WholeVectors(s.Set("dst", expr.Mul(byteValue(bytes), gain)))
}

func resample(f *machine.Function) {
	f.UseConstants()
	index := f.NewVec() // a low register, since Bochs rejects a gather indexed by a high one
	s := expr.NewSweep(f, "dst", "x", "y")
	column, across := cell(s.Get("x"), expr.Arg(f, "right"))
	row, down := cell(s.Get("y"), expr.Arg(f, "bottom"))
	place := expr.MulAdd(row, expr.Arg(f, "stride"), column)
	offsets := expr.And(expr.Add(place, expr.Number(0x1p23)), expr.Bits(1<<23-1))

	line := func(slice string) *expr.Expr {
		base := f.Arg(slice)
		four := expr.Custom(func(f *machine.Function, v machine.Vec, in []machine.Vec) {
			spare := f.NewVec()
			f.CopyVec(index, in[0])
			f.Gather(v, base, index, spare)
			f.Release(spare)
		}, offsets)
		lowByte := expr.Bits(0xff)
		left := byteValue(expr.And(four, lowByte))
		right := byteValue(expr.And(expr.Shifted(four, -8), lowByte))
		return between(left, right, across)
	}
	value := between(line("upper"), line("lower"), down)
	s.Run(s.Set("dst", expr.Mul(value, expr.Arg(f, "gain"))))
}

// cell returns the whole and fractional parts of a coordinate, held from 0 to limit. NaN becomes 0.
func cell(x, limit *expr.Expr) (whole, fraction *expr.Expr) {
	x = expr.AtMost(expr.And(isPositive(x), x), limit)
	magic := expr.Number(0x1.8p23) // adding it rounds to an integer
	whole = expr.Sub(expr.Add(expr.Sub(x, expr.Number(0.5)), magic), magic)
	return whole, expr.Sub(x, whole)
}

func between(a, b, share *expr.Expr) *expr.Expr { return expr.MulAdd(expr.Sub(b, a), share, a) }
