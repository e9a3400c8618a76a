package kernel

import (
	"github.com/quern/quern/kernels/_asm/expr"
	"github.com/quern/quern/kernels/_asm/machine"
)

func normaliseKernels(t *target) {
	t.routine("deviations", deviations)
	t.routine("normalise", normalise)
}

func deviations(f *machine.Function) {
	f.UseConstants()
	centre := expr.Arg(f, "centre")
	s := expr.NewSweep(f, "x")
	deviation := expr.Inside(expr.Sub(s.Get("x"), centre))
	sums, squares := f.ZeroVecs(expr.MostVectors), f.ZeroVecs(expr.MostVectors)
	s.Run(
		expr.Keep(sums, expr.Add(expr.Held(sums...), deviation)),
		expr.Keep(squares, expr.MulAdd(deviation, deviation, expr.Held(squares...))))
	f.ReturnFirst(f.Param("sum"), expr.Fold(f, machine.OpAdd, sums))
	f.ReturnFirst(f.Param("squares"), expr.Fold(f, machine.OpAdd, squares))
}

func normalise(f *machine.Function) {
	centre, rest, factor := expr.Arg(f, "centre"), expr.Arg(f, "rest"), expr.Arg(f, "factor")
	s := expr.NewSweep(f, "dst", "x", "gain", "bias")
	z := expr.Mul(expr.Sub(expr.Sub(s.Get("x"), centre), rest), factor)
	s.Run(s.Set("dst", expr.MulAdd(z, s.Get("gain"), s.Get("bias"))))
}
