package kernel

import (
	"math"

	"github.com/quern/quern/kernels/_asm/expr"
	"github.com/quern/quern/kernels/_asm/machine"
)

var minusInf = math.Inf(-1)

func softmaxKernels(t *target) {
	t.routine("softmax", softmax)
	// Rows too long for one call take the same passes from Go.
	t.routine("largest", largest)
	t.routine("expSum", expSum)
}

// softmax makes three passes over a row. The last vector, whole or not, stays in a
// register throughout, so a short row never waits for its own stores.
func softmax(f *machine.Function) {
	f.UseConstants()
	last := []machine.Vec{f.NewVec()}
	top := f.NewVec()
	s := expr.NewSweep(f, "dst", "src")
	startPass := func() {
		s.Rewind()
		f.AddImmediate(s.Left, -1)
	}

	// Find the largest logit.
	startPass()
	f.Broadcast(top, machine.At(s.Pointer("src"), 0))
	tops := append([]machine.Vec{top}, machine.Several(expr.MostVectors-1, f.NewVec)...)
	for _, v := range tops[1:] {
		f.CopyVec(v, top)
	}
	s.WholeVectors(expr.Keep(tops, expr.AtLeast(s.Get("src"), expr.Held(tops...))))
	f.AddImmediate(s.Left, 1)
	f.SetTail(s.Left)
	expr.Evaluate(f, 1, true, expr.Keep(last, expr.Padded(s.Get("src"), minusInf)))
	f.Apply(machine.OpMax, top, top, last[0])
	f.Splat(expr.Fold(f, machine.OpMax, tops))

	// Store the exponentials, and add them up.
	startPass()
	exp := func(x *expr.Expr) *expr.Expr { return expr.ExpNonPositive(f.Precision, expr.Sub(x, expr.Held(top))) }
	sums := f.ZeroVecs(expr.MostVectors)
	y := exp(s.Get("src"))
	s.WholeVectors(s.Set("dst", y), expr.Keep(sums, expr.Add(expr.Held(sums...), y)))
	expr.Evaluate(f, 1, false, expr.Keep(last, exp(expr.Held(last...))))
	f.Apply(machine.OpAdd, sums[0], sums[0], last[0])
	f.Splat(expr.Fold(f, machine.OpAdd, sums))

	// Multiply by the reciprocal of the sum.
	startPass()
	expr.Evaluate(f, 1, false, expr.Keep(sums, expr.Div(expr.Number(1), expr.Held(sums[0]))))
	reciprocal := expr.Held(sums[0])
	s.WholeVectors(s.Set("dst", expr.Mul(s.Get("dst"), reciprocal)))
	expr.Evaluate(f, 1, true, s.Set("dst", expr.Mul(expr.Held(last...), reciprocal)))
}

func largest(f *machine.Function) {
	f.UseConstants()
	s := expr.NewSweep(f, "x")
	tops := machine.Several(expr.MostVectors, f.NewVec)
	lowest := expr.AtLeast(expr.Number(minusInf), expr.Number(minusInf)) // a constant alone would fill one register
	expr.Evaluate(f, expr.MostVectors, false, expr.Keep(tops, lowest))
	x := expr.Padded(s.Get("x"), minusInf)
	s.Run(expr.Keep(tops, expr.AtLeast(x, expr.Held(tops...))))
	f.ReturnFirst(f.Param("ret"), expr.Fold(f, machine.OpMax, tops))
}

func expSum(f *machine.Function) {
	f.UseConstants()
	top := expr.Arg(f, "top")
	s := expr.NewSweep(f, "dst", "src")
	x := expr.Padded(s.Get("src"), minusInf)
	y := expr.ExpNonPositive(f.Precision, expr.Sub(x, top))
	s.Sum(func(sum *expr.Expr) *expr.Expr { return expr.Add(sum, y) }, s.Set("dst", y))
}
