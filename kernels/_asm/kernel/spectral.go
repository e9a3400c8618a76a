package kernel

import (
	"github.com/quern/quern/kernels/_asm/expr"
	"github.com/quern/quern/kernels/_asm/machine"
)

// spectralKernels defines those of the eigenproblems.
func spectralKernels(t *target) {
	t.routine("reflect", reflect)
	t.routine("rotateStrip", rotateStrip)
	t.routine("poleSums", poleSums)
	t.routine("poleQuotients", poleQuotients)
	t.routine("poleRatios", poleRatios)
}

func reflect(f *machine.Function) {
	v1, v2 := expr.Arg(f, "v1"), expr.Arg(f, "v2")
	t0, t1, t2 := expr.Arg(f, "t0"), expr.Arg(f, "t1"), expr.Arg(f, "t2")
	s := expr.NewSweep(f, "x", "y", "z")
	x, y, z := s.Get("x"), s.Get("y"), s.Get("z")
	dot := expr.MulAdd(z, v2, expr.MulAdd(y, v1, x))
	s.Run(
		s.Set("x", expr.MulAdd(dot, t0, x)),
		s.Set("y", expr.MulAdd(dot, t1, y)),
		s.Set("z", expr.MulAdd(dot, t2, z)))
}

// stripVectors is package vec's.
const stripVectors = 4

// rotateStrip keeps in registers the row that one rotation hands to the next, so each row is loaded and stored once.
func rotateStrip(f *machine.Function) {
	rotations, left := f.Arg("rotations"), f.Arg("len(rotations)")
	row, stride, nextRow := f.Arg("row"), f.Arg("stride"), f.NewGPR()
	carried := machine.Several(stripVectors, f.NewVec)
	for i, x := range carried {
		f.Load(x, f.VectorAt(row, i))
	}
	cos, sin, minusSin, zero := f.NewVec(), f.NewVec(), f.NewVec(), f.NewVec()
	y, finished := f.NewVec(), f.NewVec()
	f.Zero(zero)
	f.WhileAtLeast(left, 2, func() {
		f.Broadcast(cos, machine.At(rotations, 0))
		f.Broadcast(sin, machine.At(rotations, int(f.Precision)))
		f.Apply(machine.OpSub, minusSin, zero, sin)
		f.Advance(nextRow, row, stride)
		for i, x := range carried {
			f.Load(y, f.VectorAt(nextRow, i))
			f.Apply(machine.OpMul, finished, sin, y)
			f.MulAdd(finished, cos, x)
			f.Store(f.VectorAt(row, i), finished)
			f.Apply(machine.OpMul, y, cos, y)
			f.MulAdd(y, minusSin, x)
			f.CopyVec(x, y)
		}
		f.Move(row, nextRow)
		f.AddImmediate(rotations, 2*int(f.Precision))
	})
	for i, x := range carried {
		f.Store(f.VectorAt(row, i), x)
	}
}

// farPole pads the poles, so that no lane divides by zero.
const farPole = 0x1p60

// gapTo is (d − origin)·(slope·d + offset).
func gapTo(f *machine.Function, d *expr.Expr, origin, offset string, slope *expr.Expr) *expr.Expr {
	return expr.Mul(expr.Sub(d, expr.Arg(f, origin)), expr.MulAdd(d, slope, expr.Arg(f, offset)))
}

// distance is the kernels' Point.Distance.
func distance(f *machine.Function, d, slope *expr.Expr) *expr.Expr {
	return expr.Sub(gapTo(f, d, "origin", "offset", slope), expr.Arg(f, "shift"))
}

func poleSums(f *machine.Function) {
	f.UseConstants()
	s := expr.NewSweep(f, "d", "z")
	z := s.Get("z")
	quotient := expr.Div(z, distance(f, expr.Padded(s.Get("d"), farPole), expr.Arg(f, "slope")))
	// Division sets the pace, so one register for each sum is enough.
	value, slope := f.ZeroVecs(1), f.ZeroVecs(1)
	s.OneByOne(
		expr.Keep(value, expr.MulAdd(quotient, z, expr.Held(value...))),
		expr.Keep(slope, expr.MulAdd(quotient, quotient, expr.Held(slope...))))
	f.ReturnFirst(f.Param("value"), expr.Fold(f, machine.OpAdd, value))
	f.ReturnFirst(f.Param("derivative"), expr.Fold(f, machine.OpAdd, slope))
}

func poleQuotients(f *machine.Function) {
	f.UseConstants()
	s := expr.NewSweep(f, "dst", "d", "z")
	quotient := expr.Div(s.Get("z"), distance(f, expr.Padded(s.Get("d"), farPole), expr.Arg(f, "slope")))
	squares := func(sum *expr.Expr) *expr.Expr { return expr.MulAdd(quotient, quotient, sum) }
	s.Sum(squares, s.Set("dst", quotient))
}

func poleRatios(f *machine.Function) {
	s := expr.NewSweep(f, "products", "d")
	d, slope := s.Get("d"), expr.Arg(f, "slope")
	ratio := expr.Div(distance(f, d, slope), gapTo(f, d, "pole", "poleOffset", slope))
	s.OneByOne(s.Set("products", expr.Mul(s.Get("products"), ratio)))
}
