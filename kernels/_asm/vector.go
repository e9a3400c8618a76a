package main

func vectorKernels(t *target) {
	t.routine("scale", "sets x[i] *= alpha.", signature{params: "x []T, alpha T"}, func(f *function) {
		alpha := f.scalar("alpha")
		s := f.newSweep(1, "x")
		s.run(assign(s.pointers[0], mul(element(s.pointers[0]), alpha)))
	})
	t.routine("addScaled", "sets dst[i] = y[i] + alpha*x[i].", signature{params: "dst, y, x []T, alpha T"}, func(f *function) {
		alpha := f.scalar("alpha")
		s := f.newSweep(2, "dst", "y", "x")
		s.run(assign(s.pointers[0], mulAdd(element(s.pointers[2]), alpha, element(s.pointers[1]))))
	})
	t.routine("subtractSign", "moves w[i] by step against its sign.", signature{params: "w []T, step T"}, func(f *function) {
		f.useConstants()
		step := f.scalar("step")
		s := f.newSweep(3, "w")
		w, zero := element(s.pointers[0]), f.number(0)
		s.run(assign(s.pointers[0], add(sub(w, and(less(zero, w), step)), and(less(w, zero), step))))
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
