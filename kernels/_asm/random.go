package main

import "math"

// randomBits hashes each element's position with the two keys, as randomBits in package kernels does.
func randomBits(f *function, positions gpr) *expr {
	round := func(x *expr, shift int, factor uint64) *expr {
		return mul32(xor(x, shifted(x, -shift)), f.bitPattern(factor))
	}
	x := round(add32(element(positions), f.scalar("key")), 16, 0x21f0aaad)
	x = round(xor(x, f.scalar("salt")), 15, 0x735a2d97)
	return round(x, 15, 0x9e3779b1)
}

// unitInterval turns the top 23 bits into a number in [0, 1).
func unitInterval(f *function, bits *expr) *expr {
	one := f.number(1)
	return sub(or(shifted(bits, -9), one), one)
}

// logarithm is for positive normal numbers. Setting 2²³'s bits above an integer converts it.
func logarithm(f *function, x *expr) *expr {
	one := f.number(1)
	exponent := sub(or(shifted(x, -23), f.number(0x1p23)), f.number(0x1p23+127))
	mantissa := or(and(x, f.bitPattern(1<<23-1)), one)
	return mulAdd(exponent, f.number(math.Ln2), twiceAtanh(f, div(sub(mantissa, one), add(mantissa, one))))
}

// normal is Box and Muller's transform, with the radius from the top 20 bits and the angle from the other 12.
func normal(f *function, bits *expr) *expr {
	u := add(unitInterval(f, and(bits, f.bitPattern(0xfffff000))), f.number(0x1p-21))
	radius := sqrt(abs(f, mul(logarithm(f, u), f.number(2))))
	angle := mul(add(unitInterval(f, shifted(bits, 20)), f.number(0x1p-13-0.5)), f.number(math.Pi))
	sine := make([]float64, 6)
	for i := range sine {
		sine[i] = math.Pow(-1, float64(i)) / math.Gamma(float64(2*i+2))
	}
	return mul(radius, mul(polynomial(f, mul(angle, angle), sine), angle))
}

func randomKernels(t *target) {
	kernel := func(name string, value func(f *function, x, bits *expr) *expr) {
		s := signature{record: "randomArgs", params: "dst, src []T, positions []uint32, key, salt uint32, chance, gain T"}
		t.routine(name, "is "+name+"Generic.", s, func(f *function) {
			f.useConstants()
			s := f.newSweep("dst", "src", "positions")
			s.run(assign(s.pointers[0], value(f, element(s.pointers[1]), randomBits(f, s.pointers[2]))))
		})
	}
	kernel("bernoulli", func(f *function, x, bits *expr) *expr { return and(less(unitInterval(f, bits), x), f.number(1)) })
	kernel("addNormal", func(f *function, x, bits *expr) *expr { return mulAdd(normal(f, bits), f.scalar("gain"), x) })
	kernel("keepSome", func(f *function, x, bits *expr) *expr {
		return and(less(unitInterval(f, bits), f.scalar("chance")), mul(x, f.scalar("gain")))
	})
}
