package main

import "math"

// splitExp returns r and power = 2ⁿ such that exp(sign·x) = power·exp(sign·r), with |r| ≤ ln 2 / 2.
// sign·x must lie within the expLimits.
func splitExp(f *function, sign float64, x *expr) (power, r *expr) {
	mantissaBits, bias := pick(f.precision, 23, 52), pick(f.precision, 127.0, 1023.0)
	// Adding this rounds to an integer, and leaves n + bias in the lowest bits.
	magic := math.Ldexp(1.5, mantissaBits) + bias
	biased := mulAdd(x, f.number(sign*math.Log2E), f.number(magic))
	n := sub(biased, f.number(magic))

	const ln2High = 0x1.62e4p-1 // short enough for n·ln2High to be exact
	r = mulAdd(n, f.number(sign*(ln2High-math.Ln2)), mulAdd(n, f.number(-sign*ln2High), x))
	return shifted(biased, mantissaBits), r
}

// expNearZero is exp(sign·r) for an r from splitExp.
func expNearZero(f *function, sign float64, r *expr) *expr {
	coefficients := append([]float64{1, 1}, expm1Coefficients(f.precision)...)
	for i := 1; i < len(coefficients); i += 2 {
		coefficients[i] *= sign
	}
	return polynomial(f, r, coefficients)
}

// expm1Coefficients approximate (eʳ − 1 − r)/r² for |r| ≤ ln 2 / 2, constant term first.
func expm1Coefficients(p precision) []float64 {
	c := make([]float64, pick(p, 6, 12))
	for i := range c {
		c[i] = 1 / math.Gamma(float64(i+3))
	}
	if p == double {
		return c
	}
	// Chebyshev's economisation spreads the last term of Taylor's series over two others.
	const h2 = math.Ln2 * math.Ln2 / 4
	c[3] += c[5] * 20 / 16 * h2
	c[1] -= c[5] * 5 / 16 * h2 * h2
	return c[:5]
}

// polynomial evaluates by Horner's rule. The constant term comes first.
func polynomial(f *function, x *expr, coefficients []float64) *expr {
	if len(coefficients) == 1 {
		return f.number(coefficients[0])
	}
	return mulAdd(polynomial(f, x, coefficients[1:]), x, f.number(coefficients[0]))
}

// expLimits are the arguments at which splitExp's power becomes 0 and +Inf.
func expLimits(p precision) (low, high float64) { return pick(p, -88, -709.0), pick(p, 88.6, 709.6) }

// expNonPositive is eˣ for x ≤ 0, and exactly 0 for −Inf.
func expNonPositive(f *function, x *expr) *expr {
	low, _ := expLimits(f.precision)
	power, r := splitExp(f, 1, atLeast(x, f.number(low)))
	return mul(expNearZero(f, 1, r), power)
}

func signBit(f *function) *expr { return f.number(math.Copysign(0, -1)) }

func sigmoid(f *function, x *expr) *expr {
	_, high := expLimits(f.precision)
	// Above 40 the exponential vanishes beside 1; stopping there keeps denormals out.
	power, r := splitExp(f, -1, atMost(atLeast(x, f.number(-high)), f.number(40)))
	one := f.number(1)
	return div(one, mulAdd(expNearZero(f, -1, r), power, one))
}

// tanh is g/(g + 2) with g = exp(2|x|) − 1, which loses nothing near zero.
func tanh(f *function, x *expr) *expr {
	sign := and(x, signBit(f))
	size := atMost(xor(x, sign), f.number(20))
	power, r := splitExp(f, 1, add(size, size))
	rest := mulAdd(polynomial(f, r, expm1Coefficients(f.precision)), mul(r, r), r)
	growth := mulAdd(rest, power, sub(power, f.number(1)))
	return or(div(growth, add(growth, f.number(2))), sign)
}

func relu(f *function, x *expr) *expr { return atLeast(x, f.number(0)) }

func activationKernels(t *target) {
	activation := func(name, formula string, apply func(*function, *expr) *expr) {
		t.routine(name, "sets dst[i] = "+formula+".", signature{params: "dst, src []T"}, func(f *function) {
			f.useConstants()
			s := f.newSweep("dst", "src")
			s.run(assign(s.pointers[0], apply(f, element(s.pointers[1]))))
		})
	}
	activation("sigmoid", "1 / (1 + exp(-src[i]))", sigmoid)
	activation("tanh", "tanh(src[i])", tanh)
	activation("relu", "max(src[i], 0)", relu)

	slope := func(name, formula string, apply func(f *function, delta, y *expr) *expr) {
		t.routine(name, "sets delta[i] "+formula+", flushed.", signature{params: "delta, y []T"}, func(f *function) {
			f.useConstants()
			s := f.newSweep("delta", "y")
			s.run(assign(s.pointers[0], flushed(f, apply(f, element(s.pointers[0]), element(s.pointers[1])))))
		})
	}
	slope("linearSlope", "to itself", func(_ *function, delta, _ *expr) *expr { return delta })
	slope("sigmoidSlope", "*= y[i] * (1 - y[i])", func(f *function, delta, y *expr) *expr {
		return mul(mul(y, sub(f.number(1), y)), delta)
	})
	slope("tanhSlope", "*= (1 + y[i]) * (1 - y[i])", func(f *function, delta, y *expr) *expr {
		return mul(mul(add(f.number(1), y), sub(f.number(1), y)), delta)
	})
	slope("reluSlope", "to 0 unless y[i] > 0", func(f *function, delta, y *expr) *expr {
		return and(less(f.number(0), y), delta)
	})
	softmaxKernels(t)
}
