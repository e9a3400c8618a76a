package main

// A sweep walks along slices of one length, that of the first.
type sweep struct {
	*function
	count    gpr
	pointers []gpr
	vectors  int // how many are worked on at once
}

// newSweep starts a sweep over slice arguments. Each vector in flight may take the given number of registers.
func (f *function) newSweep(registersEach int, slices ...string) sweep {
	s := sweep{function: f, count: f.arg("len(" + slices[0] + ")"), vectors: 4}
	for _, name := range slices {
		s.pointers = append(s.pointers, f.arg(name))
	}
	for s.vectors*registersEach > len(f.freeVecs)-2 {
		s.vectors--
	}
	return s
}

// run applies the statements to every element.
func (s sweep) run(statements ...statement) {
	s.wholeVectors(statements...)
	s.ifPositive(s.count, func() {
		s.setTail(s.count)
		s.evaluate(1, true, statements...)
	})
}

// wholeVectors applies the statements until less than a vector is left.
func (s sweep) wholeVectors(statements ...statement) {
	for _, vectors := range []int{s.vectors, 1} {
		s.whileAtLeast(s.count, vectors*s.lanes, func() {
			s.evaluate(vectors, false, statements...)
			for _, pointer := range s.pointers {
				s.addImmediate(pointer, vectors*s.vectorBytes())
			}
		})
	}
}

// fold combines all lanes of the registers into lane 0 of the first, and releases the others.
func (f *function) fold(op operation, registers []vec) vec {
	for _, v := range registers[1:] {
		f.apply(op, registers[0], registers[0], v)
	}
	f.release(registers[1:]...)
	spare := f.newVec()
	f.reduce(op, registers[0], spare)
	f.release(spare)
	return registers[0]
}

// scalar is an argument, in every lane.
func (f *function) scalar(name string) *expr { return held(f.vecArg(name)) }
