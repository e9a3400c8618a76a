package kernel

import (
	"github.com/quern/quern/kernels/_asm/expr"
	"github.com/quern/quern/kernels/_asm/machine"
)

func magnitudeKernels(t *target) {
	t.routine("sumMagnitudes", sumMagnitudes)
	t.routine("addMagnitudes", addMagnitudes)
	t.routine("largestMagnitude", largestMagnitude)
}

func sumMagnitudes(f *machine.Function) {
	f.UseConstants()
	s := expr.NewSweep(f, "x")
	s.Sum(func(sum *expr.Expr) *expr.Expr { return expr.Add(sum, expr.Abs(s.Get("x"))) })
}

func addMagnitudes(f *machine.Function) {
	f.UseConstants()
	s := expr.NewSweep(f, "sums", "x")
	size := expr.Abs(s.Get("x"))
	s.Sum(func(sum *expr.Expr) *expr.Expr { return expr.Add(sum, size) }, s.Set("sums", expr.Add(s.Get("sums"), size)))
}

// largestMagnitude also sums 0·x, since x86's maximum forgets a NaN.
func largestMagnitude(f *machine.Function) {
	f.UseConstants()
	s := expr.NewSweep(f, "x")
	x := s.Get("x")
	tops, zeros := f.ZeroVecs(expr.MostVectors), f.ZeroVecs(expr.MostVectors)
	s.Run(
		expr.Keep(zeros, expr.MulAdd(x, expr.Number(0), expr.Held(zeros...))),
		expr.Keep(tops, expr.AtLeast(expr.Abs(x), expr.Held(tops...))))
	top, zero := expr.Fold(f, machine.OpMax, tops), expr.Fold(f, machine.OpAdd, zeros)
	f.Apply(machine.OpAdd, top, top, zero)
	f.ReturnFirst(f.Param("ret"), top)
}
