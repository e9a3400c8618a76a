package main

import "math"

// splitExp returns power = 2ⁿ and rest = eʳ − 1 for x = n·ln 2 + r, so that eˣ = power·rest + power.
// x must lie within ±expLimit, where power just reaches 0 and +Inf.
func splitExp(f *function, x *expr) (power, rest *expr) {
	mantissaBits, bias := pick(f.precision, 23, 52), pick(f.precision, 127.0, 1023.0)
	// Adding this rounds to an integer, and leaves n + bias in the lowest bits.
	magic := math.Ldexp(1.5, mantissaBits) + bias
	biased := mulAdd(x, f.number(math.Log2E), f.number(magic))
	n := sub(biased, f.number(magic))

	const ln2High = 0x1.62e4p-1 // short enough for n·ln2High to be exact
	r := mulAdd(n, f.number(ln2High-math.Ln2), mulAdd(n, f.number(-ln2High), x))

	series := polynomial(f, r, expm1Coefficients(f.precision))
	return shifted(biased, mantissaBits), mulAdd(series, mul(r, r), r)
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
func expLimits(f *function) (low, high *expr) {
	return f.number(pick(f.precision, -88, -709.0)), f.number(pick(f.precision, 88.6, 709.6))
}

// expNonPositive is eˣ for x ≤ 0, and exactly 0 for −Inf.
func expNonPositive(f *function, x *expr) *expr {
	low, _ := expLimits(f)
	power, rest := splitExp(f, atLeast(x, low))
	return mulAdd(rest, power, power)
}

func signBit(f *function) *expr { return f.number(math.Copysign(0, -1)) }

func sigmoid(f *function, x *expr) *expr {
	_, high := expLimits(f)
	// Below −40 the exponential vanishes beside 1; stopping there keeps denormals out.
	power, rest := splitExp(f, atMost(atLeast(xor(x, signBit(f)), f.number(-40)), high))
	one := f.number(1)
	return div(one, mulAdd(add(rest, one), power, one))
}

// tanh is g/(g + 2) with g = e^2|x| − 1, which loses nothing near zero.
func tanh(f *function, x *expr) *expr {
	sign := and(x, signBit(f))
	size := atMost(xor(x, sign), f.number(20))
	power, rest := splitExp(f, add(size, size))
	growth := mulAdd(rest, power, sub(power, f.number(1)))
	return or(div(growth, add(growth, f.number(2))), sign)
}

func relu(f *function, x *expr) *expr { return atLeast(x, f.number(0)) }

func activationKernels(t *target) {
	activation := func(name, formula string, apply func(*function, *expr) *expr) {
		t.routine(name, "sets dst[i] = "+formula+".", signature{params: "dst, src []T"}, func(f *function) {
			f.useConstants()
			s := f.newSweep(4, "dst", "src")
			s.run(assign(s.pointers[0], apply(f, element(s.pointers[1]))))
		})
	}
	activation("sigmoid", "1 / (1 + exp(-src[i]))", sigmoid)
	activation("tanh", "tanh(src[i])", tanh)
	activation("relu", "max(src[i], 0)", relu)

	slope := func(name, formula string, apply func(f *function, delta, y *expr) *expr) {
		t.routine(name, "sets delta[i] "+formula+".", signature{params: "delta, y []T"}, func(f *function) {
			f.useConstants()
			s := f.newSweep(3, "delta", "y")
			s.run(assign(s.pointers[0], apply(f, element(s.pointers[0]), element(s.pointers[1]))))
		})
	}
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
