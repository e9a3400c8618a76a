package kernel

import (
	"github.com/quern/quern/kernels/_asm/expr"
	"github.com/quern/quern/kernels/_asm/machine"
)

func vectorKernels(t *target) {
	t.routine("scale", scale)
	t.routine("addScaled", addScaled)
	t.routine("swap", swap)
	t.routine("rotate", rotate)
	t.routine("dot", dot)
	t.routine("squaredDistance", squaredDistance)
	t.routine("excess", excess)
	t.routine("markNonzeros", markNonzeros)
}

func scale(f *machine.Function) {
	alpha := expr.Arg(f, "alpha")
	s := expr.NewSweep(f, "x")
	s.Run(s.Set("x", expr.Mul(s.Get("x"), alpha)))
}

func addScaled(f *machine.Function) {
	alpha := expr.Arg(f, "alpha")
	s := expr.NewSweep(f, "dst", "y", "x")
	s.Run(s.Set("dst", expr.MulAdd(s.Get("x"), alpha, s.Get("y"))))
}

func swap(f *machine.Function) {
	s := expr.NewSweep(f, "x", "y")
	s.Run(s.Set("x", s.Get("y")), s.Set("y", s.Get("x")))
}

func rotate(f *machine.Function) {
	cos, sin := expr.Arg(f, "cos"), expr.Arg(f, "sin")
	s := expr.NewSweep(f, "x", "y")
	x, y := s.Get("x"), s.Get("y")
	s.Run(
		s.Set("x", expr.Add(expr.Mul(cos, x), expr.Mul(sin, y))),
		s.Set("y", expr.Sub(expr.Mul(cos, y), expr.Mul(sin, x))))
}

func dot(f *machine.Function) {
	s := expr.NewSweep(f, "x", "y")
	s.Sum(func(sum *expr.Expr) *expr.Expr { return expr.MulAdd(s.Get("x"), s.Get("y"), sum) })
}

func squaredDistance(f *machine.Function) {
	s := expr.NewSweep(f, "x", "y")
	difference := expr.Sub(s.Get("x"), s.Get("y"))
	s.Sum(func(sum *expr.Expr) *expr.Expr { return expr.MulAdd(difference, difference, sum) })
}

func excess(f *machine.Function) {
	f.UseConstants()
	low, high := expr.Arg(f, "low"), expr.Arg(f, "high")
	s := expr.NewSweep(f, "x")
	x := s.Get("x")
	clamped := expr.AtMost(expr.AtLeast(x, low), high)
	s.Sum(func(sum *expr.Expr) *expr.Expr { return expr.Add(sum, expr.Abs(expr.Sub(x, clamped))) })
}

func markNonzeros(f *machine.Function) {
	masks, words, x := f.Arg("masks"), f.Arg("len(masks)"), f.Arg("x")
	word, bits := f.NewGPR(), f.NewGPR()
	v, spare := f.NewVec(), f.NewVec()
	f.Repeat("word", words, func() {
		f.Set(word, 0)
		for i := range wordBits / f.Lanes {
			f.Load(v, f.VectorAt(x, i))
			f.NonzeroLanes(bits, v, spare)
			f.OrShifted(word, bits, i*f.Lanes)
		}
		f.StoreWord(machine.At(masks, 0), word)
		f.AddImmediate(masks, 8)
		f.AddImmediate(x, wordBits*int(f.Precision))
	})
}
