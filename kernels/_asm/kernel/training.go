package kernel

import (
	"github.com/quern/quern/kernels/_asm/expr"
	"github.com/quern/quern/kernels/_asm/machine"
)

func trainingKernels(t *target) {
	t.routine("subtractSign", subtractSign)
	t.routine("momentum", momentum)
	t.routine("adam", adam)
	t.routine("logisticLoss", logisticLoss)
	t.routine("squaredLoss", squaredLoss)
}

func subtractSign(f *machine.Function) {
	f.UseConstants()
	step := expr.Arg(f, "step")
	s := expr.NewSweep(f, "w")
	w := s.Get("w")
	zero := expr.Number(0)
	down := expr.And(expr.Less(zero, w), step)
	up := expr.And(expr.Less(w, zero), step)
	s.Run(s.Set("w", expr.Add(expr.Sub(w, down), up)))
}

func momentum(f *machine.Function) {
	f.UseConstants()
	decay := expr.Arg(f, "decay")
	s := expr.NewSweep(f, "w", "velocity")
	w := s.Get("w")
	velocity := expr.Flushed(expr.Sub(s.Get("velocity"), expr.Mul(w, decay)))
	s.Run(s.Set("velocity", velocity), s.Set("w", expr.Add(w, velocity)))
}

func adam(f *machine.Function) {
	f.UseConstants()
	meanShare, squareShare := expr.Arg(f, "meanShare"), expr.Arg(f, "squareShare")
	epsilon, rate, keep := expr.Arg(f, "epsilon"), expr.Arg(f, "rate"), expr.Arg(f, "keep")
	s := expr.NewSweep(f, "w", "gradient", "mean", "square")
	towards := func(target, average, share *expr.Expr) *expr.Expr {
		return expr.MulAdd(expr.Sub(target, average), share, average)
	}
	gradient := s.Get("gradient")
	mean := expr.Flushed(towards(gradient, s.Get("mean"), meanShare))
	square := towards(expr.Mul(gradient, gradient), s.Get("square"), squareShare)
	square = expr.AtLeast(square, expr.Number(expr.Negligible*expr.Negligible))
	step := expr.Div(expr.Mul(mean, rate), expr.Add(expr.Sqrt(square), epsilon))
	w := expr.Flushed(expr.Sub(expr.Mul(s.Get("w"), keep), step))
	s.Run(s.Set("mean", mean), s.Set("square", square), s.Set("w", w))
}

// logisticLoss uses softplus(z) = max(z, 0) + log(1 + e) with e = exp(−|z|), which cannot overflow.
func logisticLoss(f *machine.Function) {
	f.UseConstants()
	s := expr.NewSweep(f, "logits", "targets")
	z := expr.Padded(s.Get("logits"), -1e30)
	target := s.Get("targets")
	e := expr.Flushed(expr.ExpNonPositive(f.Precision, expr.Or(z, expr.SignBit())))
	side := expr.And(isPositive(z), expr.Number(1))

	linear := expr.Sub(relu(z), expr.Mul(z, target))
	// Where the target is z's side this part is 0, but an infinite z would have made it NaN.
	onSide := expr.Less(expr.Abs(expr.Sub(side, target)), expr.Number(expr.Negligible*expr.Negligible))
	logarithm := expr.TwiceAtanh(f.Precision, expr.Div(e, expr.Add(e, expr.Number(2))))
	loss := expr.Add(expr.ZeroWhere(onSide, linear), logarithm)

	sigmoid := expr.Div(expr.AtLeast(e, side), expr.Add(e, expr.Number(1)))
	s.Sum(func(sum *expr.Expr) *expr.Expr { return expr.Add(sum, loss) }, s.Set("logits", expr.Sub(sigmoid, target)))
}

func squaredLoss(f *machine.Function) {
	f.UseConstants()
	s := expr.NewSweep(f, "outputs", "targets")
	miss := expr.Flushed(expr.Sub(s.Get("outputs"), s.Get("targets")))
	gradient := s.Set("outputs", expr.Add(miss, miss))
	s.Sum(func(sum *expr.Expr) *expr.Expr { return expr.MulAdd(miss, miss, sum) }, gradient)
}
