package main

import "math"

func softmaxKernels(t *target) {
	t.routine("softmax", "is softmaxGeneric.", signature{params: "dst, src []T"}, softmax)

	// Rows too long for one call take the same passes from Go.
	t.routine("largest", "returns the largest x[i].", signature{params: "x []T", returns: true}, func(f *function) {
		f.useConstants()
		s := f.newSweep("x")
		tops := several(mostVectors, f.newVec)
		f.evaluate(mostVectors, false, keep(tops, atLeast(f.number(math.Inf(-1)), f.number(math.Inf(-1)))))
		s.run(keep(tops, atLeast(paddedElement(s.pointers[0], math.Inf(-1)), held(tops...))))
		f.returnFirst(f.param("ret"), f.fold(opMax, tops))
	})
	t.routine("expSum", "sets dst[i] = exp(src[i] - top) and returns their sum.", signature{params: "dst, src []T, top T", returns: true}, func(f *function) {
		f.useConstants()
		top := f.scalar("top")
		s := f.newSweep("dst", "src")
		y := expNonPositive(f, sub(paddedElement(s.pointers[1], math.Inf(-1)), top))
		s.sum(func(sum *expr) *expr { return add(sum, y) }, assign(s.pointers[0], y))
	})
}

// softmax makes three passes over a row. The last vector, whole or not, stays in a
// register throughout, so a short row never waits for its own stores.
func softmax(f *function) {
	f.useConstants()
	last, top := []vec{f.newVec()}, f.newVec()
	s := f.newSweep("dst", "src")
	dst, src := s.pointers[0], s.pointers[1]
	restart := func() {
		f.loadArg(dst, f.param("dst"))
		f.loadArg(src, f.param("src"))
		f.loadArg(s.count, f.param("len(dst)"))
		f.addImmediate(s.count, -1)
	}

	restart()
	f.broadcast(top, at(src, 0))
	tops := append([]vec{top}, several(mostVectors-1, f.newVec)...)
	for _, v := range tops[1:] {
		f.copyVec(v, top)
	}
	s.wholeVectors(keep(tops, atLeast(element(src), held(tops...))))
	f.addImmediate(s.count, 1)
	f.setTail(s.count)
	f.evaluate(1, true, keep(last, paddedElement(src, math.Inf(-1))))
	f.apply(opMax, top, top, last[0])
	f.splat(f.fold(opMax, tops))

	restart()
	sums := f.zeroVecs(mostVectors)
	y := expNonPositive(f, sub(element(src), held(top)))
	s.wholeVectors(assign(dst, y), keep(sums, add(held(sums...), y)))
	f.evaluate(1, false, keep(last, expNonPositive(f, sub(held(last...), held(top)))))
	f.apply(opAdd, sums[0], sums[0], last[0])
	f.splat(f.fold(opAdd, sums))

	restart()
	f.evaluate(1, false, keep(sums, div(f.number(1), held(sums[0]))))
	s.wholeVectors(assign(dst, mul(element(dst), held(sums[0]))))
	f.evaluate(1, true, assign(dst, mul(held(last...), held(sums[0]))))
}
