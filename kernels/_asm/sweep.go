package main

// mostVectors is how many vectors a sweep works on at once, registers permitting.
const mostVectors = 4

// A sweep walks along slices of one length, that of the first.
type sweep struct {
	*function
	count    gpr
	pointers []gpr
}

func (f *function) newSweep(slices ...string) sweep {
	s := sweep{function: f, count: f.arg("len(" + slices[0] + ")")}
	for _, name := range slices {
		s.pointers = append(s.pointers, f.arg(name))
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
	vectors := mostVectors
	for s.registersNeeded(vectors, statements...) > len(s.freeVecs) {
		vectors--
	}
	short := s.newLabel("short")
	s.jumpIfBelow(s.count, vectors*s.lanes, short)
	drop := s.hoist(len(s.freeVecs)-s.registersNeeded(vectors, statements...), statements...)
	s.loop(vectors, statements)
	drop()
	s.mark(short)
	s.loop(1, statements)
}

func (s sweep) loop(vectors int, statements []statement) {
	s.whileAtLeast(s.count, vectors*s.lanes, func() {
		s.evaluate(vectors, false, statements...)
		for _, pointer := range s.pointers {
			s.addImmediate(pointer, vectors*s.vectorBytes())
		}
	})
}

// sum returns from the kernel what accumulate adds up over all elements. It runs the statements alongside.
func (s sweep) sum(accumulate func(sum *expr) *expr, statements ...statement) {
	sums := s.zeroVecs(mostVectors)
	s.run(append(statements, keep(sums, accumulate(held(sums...))))...)
	s.returnFirst(s.param("ret"), s.fold(opAdd, sums))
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
