package expr

import (
	"math"

	"github.com/quern/quern/kernels/_asm/machine"
)

// This file builds the elementary functions from the machine's operations.

// Negligible is so small that training cannot notice it, and so large that its square is a normal number.
const Negligible = 0x1p-60

// SignBit is a constant with only that bit set.
func SignBit() *Expr { return Number(math.Copysign(0, -1)) }

// Abs is |x|.
func Abs(x *Expr) *Expr {
	return And(x, constant(func(p machine.Precision) uint64 { return 1<<(8*p-1) - 1 }))
}

// ZeroWhere is x, or zero where a comparison holds. NaN stays wherever it does not.
func ZeroWhere(comparison, x *Expr) *Expr { return Xor(x, And(x, comparison)) }

// Flushed is x, or zero if x is negligible. Denormals would otherwise build up in long runs and slow them.
func Flushed(x *Expr) *Expr { return ZeroWhere(Less(Abs(x), Number(Negligible)), x) }

// Polynomial evaluates by Horner's rule. The constant term comes first.
func Polynomial(x *Expr, coefficients []float64) *Expr {
	if len(coefficients) == 1 {
		return Number(coefficients[0])
	}
	return MulAdd(Polynomial(x, coefficients[1:]), x, Number(coefficients[0]))
}

// expLimits are the arguments at which splitExp's power becomes 0 and +Inf.
func expLimits(p machine.Precision) (low, high float64) {
	return machine.Pick(p, -88, -709.0), machine.Pick(p, 88.6, 709.6)
}

// splitExp returns r and power = 2ⁿ such that exp(sign·x) = power·exp(sign·r), with |r| ≤ ln 2 / 2.
// sign·x must lie within the expLimits.
func splitExp(p machine.Precision, sign float64, x *Expr) (power, r *Expr) {
	mantissaBits := machine.Pick(p, 23, 52)
	bias := machine.Pick(p, 127.0, 1023.0)
	// Adding this rounds to an integer, and leaves n + bias in the lowest bits.
	magic := math.Ldexp(1.5, mantissaBits) + bias
	biased := MulAdd(x, Number(sign*math.Log2E), Number(magic))
	n := Sub(biased, Number(magic))

	const ln2High = 0x1.62e4p-1 // short enough for n·ln2High to be exact
	r = MulAdd(n, Number(-sign*ln2High), x)
	r = MulAdd(n, Number(sign*(ln2High-math.Ln2)), r)
	return Shifted(biased, mantissaBits), r
}

// expNearZero is exp(sign·r) for an r from splitExp.
func expNearZero(p machine.Precision, sign float64, r *Expr) *Expr {
	coefficients := append([]float64{1, 1}, expm1Coefficients(p)...)
	for i := 1; i < len(coefficients); i += 2 {
		coefficients[i] *= sign
	}
	return Polynomial(r, coefficients)
}

// expm1Coefficients approximate (eʳ − 1 − r)/r² for |r| ≤ ln 2 / 2, constant term first.
func expm1Coefficients(p machine.Precision) []float64 {
	c := make([]float64, machine.Pick(p, 6, 12))
	for i := range c {
		c[i] = 1 / math.Gamma(float64(i+3))
	}
	if p == machine.Double {
		return c
	}
	// Chebyshev's economisation spreads the last term of Taylor's series over two others.
	const h2 = math.Ln2 * math.Ln2 / 4
	c[3] += c[5] * 20 / 16 * h2
	c[1] -= c[5] * 5 / 16 * h2 * h2
	return c[:5]
}

// ExpNonPositive is eˣ for x ≤ 0, and exactly 0 for −Inf.
func ExpNonPositive(p machine.Precision, x *Expr) *Expr {
	low, _ := expLimits(p)
	return exp(p, 1, AtLeast(x, Number(low)))
}

// exp is exp(sign·x), within the expLimits.
func exp(p machine.Precision, sign float64, x *Expr) *Expr {
	power, r := splitExp(p, sign, x)
	return Mul(expNearZero(p, sign, r), power)
}

// Sigmoid is 1/(1 + exp(−x)).
func Sigmoid(p machine.Precision, x *Expr) *Expr {
	_, high := expLimits(p)
	// Above 40 the exponential vanishes beside 1; stopping there keeps denormals out.
	clamped := AtMost(AtLeast(x, Number(-high)), Number(40))
	power, r := splitExp(p, -1, clamped)
	one := Number(1)
	return Div(one, MulAdd(expNearZero(p, -1, r), power, one))
}

// Tanh is g/(g + 2) with g = exp(2|x|) − 1, which loses nothing near zero.
func Tanh(p machine.Precision, x *Expr) *Expr {
	sign := And(x, SignBit())
	size := AtMost(Xor(x, sign), Number(20))
	power, r := splitExp(p, 1, Add(size, size))
	rest := MulAdd(Polynomial(r, expm1Coefficients(p)), Mul(r, r), r)
	growth := MulAdd(rest, power, Sub(power, Number(1)))
	return Or(Div(growth, Add(growth, Number(2))), sign)
}

// TwiceAtanh is log((1 + z)/(1 − z)) for |z| ≤ 1/3.
func TwiceAtanh(p machine.Precision, z *Expr) *Expr {
	coefficients := make([]float64, machine.Pick(p, 7, 16))
	for i := range coefficients {
		coefficients[i] = 2 / float64(2*i+1)
	}
	return Mul(Polynomial(Mul(z, z), coefficients), z)
}

// Log32 is the logarithm of a positive, normal float32.
func Log32(x *Expr) *Expr {
	one := Number(1)
	// Setting 2²³'s bits above an integer converts it.
	exponent := Sub(Or(Shifted(x, -23), Number(0x1p23)), Number(0x1p23+127))
	mantissa := Or(And(x, Bits(1<<23-1)), one)
	z := Div(Sub(mantissa, one), Add(mantissa, one))
	return MulAdd(exponent, Number(math.Ln2), TwiceAtanh(machine.Single, z))
}

// Sin32 is the sine of a float32 from −π/2 to π/2.
func Sin32(angle *Expr) *Expr {
	coefficients := make([]float64, 6)
	for i := range coefficients {
		coefficients[i] = math.Pow(-1, float64(i)) / math.Gamma(float64(2*i+2))
	}
	return Mul(Polynomial(Mul(angle, angle), coefficients), angle)
}
