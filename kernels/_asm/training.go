package main

// negligible is so small that training cannot notice it, and so large that its square is a normal number.
const negligible = 0x1p-60

func abs(f *function, x *expr) *expr { return and(x, f.bitPattern(1<<(8*f.precision-1)-1)) }

// flushed is x, or zero if x is negligible. Denormals would otherwise build up in long runs and slow them.
func flushed(f *function, x *expr) *expr {
	return xor(x, and(x, less(abs(f, x), f.number(negligible))))
}

// twiceAtanh is log((1 + z)/(1 − z)) for |z| ≤ 1/3.
func twiceAtanh(f *function, z *expr) *expr {
	coefficients := make([]float64, pick(f.precision, 7, 16))
	for i := range coefficients {
		coefficients[i] = 2 / float64(2*i+1)
	}
	return mul(polynomial(f, mul(z, z), coefficients), z)
}

func trainingKernels(t *target) {
	t.routine("subtractSign", "moves w[i] by step against its sign.", signature{params: "w []T, step T"}, func(f *function) {
		f.useConstants()
		step := f.scalar("step")
		s := f.newSweep("w")
		w, zero := element(s.pointers[0]), f.number(0)
		s.run(assign(s.pointers[0], add(sub(w, and(less(zero, w), step)), and(less(w, zero), step))))
	})
	t.routine("momentum", "is momentumGeneric.", signature{params: "w, velocity []T, decay T"}, func(f *function) {
		f.useConstants()
		decay := f.scalar("decay")
		s := f.newSweep("w", "velocity")
		w := element(s.pointers[0])
		velocity := flushed(f, sub(element(s.pointers[1]), mul(w, decay)))
		s.run(assign(s.pointers[1], velocity), assign(s.pointers[0], add(w, velocity)))
	})
	t.routine("adam", "is adamGeneric.", signature{record: "adamArgs", params: "w, gradient, mean, square []T, meanShare, squareShare, epsilon, rate, keep T"}, adam)
	t.routine("logisticLoss", "is logisticLossGeneric.", signature{params: "logits, targets []T", returns: true}, logisticLoss)
}

func adam(f *function) {
	f.useConstants()
	meanShare, squareShare, epsilon, rate, keep := f.scalar("meanShare"), f.scalar("squareShare"), f.scalar("epsilon"), f.scalar("rate"), f.scalar("keep")
	s := f.newSweep("w", "gradient", "mean", "square")
	w, gradient, mean, square := element(s.pointers[0]), element(s.pointers[1]), element(s.pointers[2]), element(s.pointers[3])
	mean = flushed(f, mulAdd(sub(gradient, mean), meanShare, mean))
	square = atLeast(mulAdd(sub(mul(gradient, gradient), square), squareShare, square), f.number(negligible*negligible))
	step := div(mul(mean, rate), add(sqrt(square), epsilon))
	s.run(assign(s.pointers[2], mean), assign(s.pointers[3], square), assign(s.pointers[0], flushed(f, sub(mul(w, keep), step))))
}

// logisticLoss uses softplus(z) = max(z, 0) + log(1 + e) with e = exp(−|z|), which cannot overflow.
func logisticLoss(f *function) {
	f.useConstants()
	s := f.newSweep("logits", "targets")
	z, target := paddedElement(s.pointers[0], -1e30), element(s.pointers[1])
	e := flushed(f, expNonPositive(f, or(z, signBit(f))))
	side := and(less(f.number(0), z), f.number(1))
	linear := sub(relu(f, z), mul(z, target))
	// Where the target is z's side this part is 0, but an infinite z would have made it NaN.
	linear = xor(linear, and(linear, less(abs(f, sub(side, target)), f.number(negligible*negligible))))
	loss := add(linear, twiceAtanh(f, div(e, add(e, f.number(2)))))
	numerator := atLeast(e, side)
	s.sum(func(sum *expr) *expr { return add(sum, loss) }, assign(s.pointers[0], sub(div(numerator, add(e, f.number(1))), target)))
}
