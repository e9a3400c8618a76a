package kernel

import (
	"github.com/quern/quern/kernels/_asm/expr"
	"github.com/quern/quern/kernels/_asm/machine"
)

func activationKernels(t *target) {
	t.activation("sigmoid", expr.Sigmoid)
	t.activation("tanh", expr.Tanh)
	t.activation("relu", func(_ machine.Precision, x *expr.Expr) *expr.Expr { return relu(x) })

	t.slope("linearSlope", func(delta, _ *expr.Expr) *expr.Expr { return delta })
	t.slope("sigmoidSlope", func(delta, y *expr.Expr) *expr.Expr {
		slope := expr.Mul(y, expr.Sub(expr.Number(1), y))
		return expr.Mul(slope, delta)
	})
	t.slope("tanhSlope", func(delta, y *expr.Expr) *expr.Expr {
		slope := expr.Mul(expr.Add(expr.Number(1), y), expr.Sub(expr.Number(1), y))
		return expr.Mul(slope, delta)
	})
	t.slope("reluSlope", func(delta, y *expr.Expr) *expr.Expr { return expr.And(isPositive(y), delta) })

	t.gated("gelu", expr.NormalGate)
	t.gated("silu", expr.LogisticGate)
}

func (t *target) gated(name string, gate expr.Gate) {
	t.activation(name, gate.Of)
	t.slope(name+"Slope", func(delta, x *expr.Expr) *expr.Expr { return expr.Mul(gate.Slope(t.Precision, x), delta) })
}

func relu(x *expr.Expr) *expr.Expr       { return expr.AtLeast(x, expr.Number(0)) }
func isPositive(x *expr.Expr) *expr.Expr { return expr.Less(expr.Number(0), x) }

func (t *target) activation(name string, formula func(machine.Precision, *expr.Expr) *expr.Expr) {
	t.routine(name, func(f *machine.Function) {
		f.UseConstants()
		s := expr.NewSweep(f, "dst", "src")
		s.Run(s.Set("dst", formula(f.Precision, s.Get("src"))))
	})
}

// slope takes the formula for delta·f′, in terms of what was saved: f's outputs y, or its inputs.
func (t *target) slope(name string, formula func(delta, saved *expr.Expr) *expr.Expr) {
	t.routine(name, func(f *machine.Function) {
		f.UseConstants()
		s := expr.NewSweep(f, "delta", "saved")
		delta := formula(s.Get("delta"), s.Get("saved"))
		s.Run(s.Set("delta", expr.Flushed(delta)))
	})
}
