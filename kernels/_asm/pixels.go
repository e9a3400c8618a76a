package main

// byteValue converts a lane that holds a byte: under 2²³'s bits it is the end of the mantissa.
func byteValue(f *function, x *expr) *expr {
	magic := f.number(0x1p23)
	return sub(or(x, magic), magic)
}

func pixelKernels(t *target) {
	t.routine("widen", "sets dst[i] = src[i] * gain, for whole vectors.", signature{params: "dst []T, src []byte, gain T"}, func(f *function) {
		f.useConstants()
		gain, src := f.scalar("gain"), f.arg("src")
		s := f.newSweep("dst")
		bytes := &expr{write: func(e *evaluation, v vec, _ []vec, _ int) {
			e.loadBytes(v, at(src, 0))
			e.prefetch(at(src, 2048)) // the next images, when they are read in order
			e.addImmediate(src, e.lanes)
		}}
		s.wholeVectors(assign(s.pointers[0], mul(byteValue(f, bytes), gain)))
	})
	t.routine("resample", "is resampleGeneric.",
		signature{record: "resampleArgs", params: "dst, x, y []T, upper, lower []byte, stride, right, bottom, gain T"}, resample)
}

func resample(f *function) {
	f.useConstants()
	index := f.newVec() // a low register, since Bochs rejects a gather indexed by a high one
	s := f.newSweep("dst", "x", "y")
	// cell returns the whole and fractional parts of a coordinate, held within the image. NaN becomes 0.
	cell := func(pointer gpr, limit string) (whole, fraction *expr) {
		x := element(pointer)
		x = atMost(and(less(f.number(0), x), x), f.scalar(limit))
		magic := f.number(0x1.8p23)
		whole = sub(add(sub(x, f.number(0.5)), magic), magic)
		return whole, sub(x, whole)
	}
	column, across := cell(s.pointers[1], "right")
	row, down := cell(s.pointers[2], "bottom")
	offsets := and(add(mulAdd(row, f.scalar("stride"), column), f.number(0x1p23)), f.bitPattern(1<<23-1))
	between := func(a, b, share *expr) *expr { return mulAdd(sub(b, a), share, a) }
	line := func(slice string) *expr {
		base := f.arg(slice)
		four := &expr{operands: []*expr{offsets}, write: func(e *evaluation, v vec, in []vec, _ int) {
			spare := e.newVec()
			e.copyVec(index, in[0])
			e.gather(v, base, index, spare)
			e.release(spare)
		}}
		lowByte := f.bitPattern(0xff)
		return between(byteValue(f, and(four, lowByte)), byteValue(f, and(shifted(four, -8), lowByte)), across)
	}
	s.run(assign(s.pointers[0], mul(between(line("upper"), line("lower"), down), f.scalar("gain"))))
}
