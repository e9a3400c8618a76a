package main

func vectorKernels(t *target) {
	t.routine("scale", "sets x[i] *= alpha.", signature{params: "x []T, alpha T"}, func(f *function) {
		alpha := f.scalar("alpha")
		s := f.newSweep("x")
		s.run(assign(s.pointers[0], mul(element(s.pointers[0]), alpha)))
	})
	t.routine("addScaled", "sets dst[i] = y[i] + alpha*x[i].", signature{params: "dst, y, x []T, alpha T"}, func(f *function) {
		alpha := f.scalar("alpha")
		s := f.newSweep("dst", "y", "x")
		s.run(assign(s.pointers[0], mulAdd(element(s.pointers[2]), alpha, element(s.pointers[1]))))
	})
	t.routine("dot", "returns the sum of x[i] * y[i].", signature{params: "x, y []T", returns: true}, func(f *function) {
		s := f.newSweep("x", "y")
		s.sum(func(sum *expr) *expr { return mulAdd(element(s.pointers[0]), element(s.pointers[1]), sum) })
	})
	t.routine("squaredDistance", "is squaredDistanceGeneric.", signature{params: "x, y []T", returns: true}, func(f *function) {
		s := f.newSweep("x", "y")
		difference := sub(element(s.pointers[0]), element(s.pointers[1]))
		s.sum(func(sum *expr) *expr { return mulAdd(difference, difference, sum) })
	})
	t.routine("excess", "is excessGeneric, except that zeros pad the last vector.", signature{params: "x []T, low, high T", returns: true}, func(f *function) {
		f.useConstants()
		low, high := f.scalar("low"), f.scalar("high")
		s := f.newSweep("x")
		x := element(s.pointers[0])
		s.sum(func(sum *expr) *expr { return add(sum, abs(f, sub(x, atMost(atLeast(x, low), high)))) })
	})
	t.routine("peak", "runs independent FMAs on registers, rounds times twelve of them.", signature{params: "rounds int"}, func(f *function) {
		sums := f.zeroVecs(13)
		f.repeat("round", f.arg("rounds"), func() {
			for _, sum := range sums[1:] {
				f.mulAdd(sum, sums[0], sums[0])
			}
		})
	})
}
