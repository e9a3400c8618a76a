package expr

import (
	"math"

	"github.com/quern/quern/kernels/_asm/machine"
)

// A Gate is a symmetric distribution F, for the activation x·F(x). It returns a, which is |x| up to
// where the tail has become 0, then F(−a) and F′(a).
type Gate func(p machine.Precision, x *Expr) (a, tail, density *Expr)

// Of is x·F(x). Going by the tail keeps the digits of small results.
func (g Gate) Of(p machine.Precision, x *Expr) *Expr {
	a, tail, _ := g(p, x)
	return Sub(AtLeast(x, Number(0)), Mul(a, tail))
}

// Slope is the derivative of Of.
func (g Gate) Slope(p machine.Precision, x *Expr) *Expr {
	a, tail, density := g(p, x)
	below := Sub(tail, Mul(a, density)) // the slope at −a; that at a is 1 less this
	positive := Less(Number(0), x)
	return Add(Xor(below, And(positive, SignBit())), And(positive, Number(1)))
}

// LogisticGate is SiLU's.
func LogisticGate(p machine.Precision, x *Expr) (a, tail, density *Expr) {
	low, _ := expLimits(p)
	a = AtMost(Abs(x), Number(-low))
	odds := exp(p, -1, a)
	tail = Div(odds, Add(odds, Number(1)))
	return a, tail, Mul(tail, Sub(Number(1), tail))
}

// NormalGate is GELU's.
func NormalGate(p machine.Precision, x *Expr) (a, tail, density *Expr) {
	low, _ := expLimits(p)
	c := machine.Pick(p, 4, 5.0)
	a = AtMost(Abs(x), Number(math.Sqrt(-2*low)))
	bell := exp(p, -1, Mul(Mul(a, Number(0.5)), a))
	inverse := Div(Number(1), Add(a, Number(c)))
	u := MulAdd(inverse, Number(-2*c), Number(1))
	tail = Mul(Mul(Polynomial(u, millsCoefficients[p]), inverse), bell)
	return a, tail, Mul(bell, Number(1/math.Sqrt2/math.SqrtPi))
}

// millsCoefficients interpolate (a + c)·exp(a²/2)·Φ(−a), as a function of u = (a − c)/(a + c), at Chebyshev's points
// for a from 0 to 13.3, or to 37.7. They were worked out with 50 digits, and the constant term comes first.
var millsCoefficients = map[machine.Precision][]float64{
	machine.Single: {
		0.755285149, -0.607897177, 0.387135696, -0.18650956, 0.0604264654,
		-0.0076032814, -0.00365671856, 0.00166145874, 0.000460823395,
	},
	machine.Double: {
		0.7691930497500629, -0.6653825028900532, 0.4953056159699918, -0.3135331566716345,
		0.16502036616960858, -0.06911863869719144, 0.020795066816008307, -0.0029933768844306627,
		-0.0007978695759211338, 0.0005448998296287098, -5.937457653279944e-05, -4.976578594502411e-05,
		1.667659918227133e-05, 3.987657085047354e-06, -2.7577389482876457e-06, -3.450039396239512e-07,
		4.156628714931972e-07, 4.635490334285603e-08, -5.1171580951733586e-08, -7.804094655867847e-09,
		2.199585960303496e-09,
	},
}
