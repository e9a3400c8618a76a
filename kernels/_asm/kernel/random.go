package kernel

import (
	"math"

	"github.com/quern/quern/kernels/_asm/expr"
	"github.com/quern/quern/kernels/_asm/machine"
)

func randomKernels(t *target) {
	t.random("bernoulli", func(_ *machine.Function, p, bits *expr.Expr) *expr.Expr {
		return expr.And(expr.Less(unitInterval(bits), p), expr.Number(1))
	})
	t.random("addNormal", func(f *machine.Function, mean, bits *expr.Expr) *expr.Expr {
		return expr.MulAdd(normal(bits), expr.Arg(f, "gain"), mean)
	})
	t.random("keepSome", func(f *machine.Function, x, bits *expr.Expr) *expr.Expr {
		kept := expr.Less(unitInterval(bits), expr.Arg(f, "chance"))
		return expr.And(kept, expr.Mul(x, expr.Arg(f, "gain")))
	})
}

// random takes the formula for an element of dst, in terms of the one of src and its random bits.
func (t *target) random(name string, formula func(f *machine.Function, x, bits *expr.Expr) *expr.Expr) {
	t.routine(name, func(f *machine.Function) {
		f.UseConstants()
		s := expr.NewSweep(f, "dst", "src", "positions")
		bits := randomBits(f, s.Get("positions"))
		s.Run(s.Set("dst", formula(f, s.Get("src"), bits)))
	})
}

// randomBits hashes an element's position with the two keys, as its twin in package vec does.
func randomBits(f *machine.Function, position *expr.Expr) *expr.Expr {
	round := func(x *expr.Expr, shift int, factor uint64) *expr.Expr {
		return expr.Mul32(expr.Xor(x, expr.Shifted(x, -shift)), expr.Bits(factor))
	}
	x := round(expr.Add32(position, expr.Arg(f, "key")), 16, 0x21f0aaad)
	x = round(expr.Xor(x, expr.Arg(f, "salt")), 15, 0x735a2d97)
	return round(x, 15, 0x9e3779b1)
}

// unitInterval turns the top 23 bits into a number in [0, 1).
func unitInterval(bits *expr.Expr) *expr.Expr {
	one := expr.Number(1)
	return expr.Sub(expr.Or(expr.Shifted(bits, -9), one), one)
}

// normal is Box and Muller's transform, with the radius from the top 20 bits and the angle from the other 12.
func normal(bits *expr.Expr) *expr.Expr {
	u := expr.Add(unitInterval(expr.And(bits, expr.Bits(0xfffff000))), expr.Number(0x1p-21))
	radius := expr.Sqrt(expr.Abs(expr.Mul(expr.Log32(u), expr.Number(2))))
	turn := expr.Add(unitInterval(expr.Shifted(bits, 20)), expr.Number(0x1p-13-0.5))
	return expr.Mul(radius, expr.Sin32(expr.Mul(turn, expr.Number(math.Pi))))
}
