package main

import "slices"

// An evaluation writes the instructions for statements on several vectors at once, interleaved so
// that their latencies overlap. All values are computed before the first is stored.
type evaluation struct {
	*function
	vectors   int
	tail      bool
	uses      map[*expr]int
	registers map[*expr][]vec
}

func (f *function) evaluate(vectors int, tail bool, statements ...statement) {
	e := &evaluation{f, vectors, tail, map[*expr]int{}, map[*expr][]vec{}}
	for _, s := range statements {
		e.countUses(s.value)
	}
	for _, s := range statements {
		e.compute(s.value, s.into)
	}
	for _, s := range statements {
		if s.into != nil {
			continue
		}
		for vector, v := range e.registers[s.value] {
			e.storePart(e.vectorAt(s.pointer, vector), v, tail)
		}
		e.release(e.registers[s.value]...)
	}
}

// registersNeeded rehearses an evaluation with plenty of registers, and takes its text back.
func (f *function) registersNeeded(vectors int, statements ...statement) int {
	const plenty = 64
	defer f.text.Truncate(f.text.Len())
	rehearsal := *f
	rehearsal.freeVecs, rehearsal.highestVec = nil, plenty-1
	for v := range vec(plenty) {
		rehearsal.release(plenty + v)
	}
	rehearsal.evaluate(vectors, false, statements...)
	return int(rehearsal.highestVec) + 1 - plenty
}

// hoist loads up to limit of the statements' constants into registers, until the returned function is called.
func (f *function) hoist(limit int, statements ...statement) (drop func()) {
	var hoisted []*expr
	var visit func(x *expr)
	visit = func(x *expr) {
		if x.uniform && x.held == nil && len(hoisted) < limit {
			x.held, hoisted = []vec{f.newVec()}, append(hoisted, x)
			x.write(&evaluation{function: f}, x.held[0], nil, 0)
		}
		for _, operand := range x.operands {
			visit(operand)
		}
	}
	for _, s := range statements {
		visit(s.value)
	}
	return func() {
		for _, x := range hoisted {
			f.release(x.held...)
			x.held = nil
		}
	}
}

func (e *evaluation) countUses(x *expr) {
	if e.uses[x]++; e.uses[x] == 1 {
		for _, operand := range x.operands {
			e.countUses(operand)
		}
	}
}

// compute leaves x in registers: in those given, if any.
func (e *evaluation) compute(x *expr, into []vec) {
	if x.held != nil {
		e.registers[x] = x.held
	}
	if e.registers[x] != nil {
		return
	}
	// Constants go last, so that they hold a register briefly.
	for _, uniform := range []bool{false, true} {
		for _, operand := range x.operands {
			if operand.uniform == uniform {
				e.compute(operand, nil)
			}
		}
	}
	var dying []*expr
	for _, operand := range x.operands {
		if e.uses[operand]--; e.uses[operand] == 0 && operand.held == nil {
			dying = append(dying, operand)
		}
	}
	vectors := e.vectors
	if x.uniform {
		vectors = 1
	}
	for vector := range vectors {
		e.registers[x] = append(e.registers[x], e.computeVector(x, vector, dying, into))
	}
	for _, operand := range dying {
		if operand.uniform {
			e.release(e.registers[operand]...)
		}
	}
}

func (e *evaluation) computeVector(x *expr, vector int, dying []*expr, into []vec) vec {
	of := func(operand *expr) vec { return e.registers[operand][vector%len(e.registers[operand])] }
	var in, spent []vec
	for _, operand := range x.operands {
		in = append(in, of(operand))
	}
	for _, operand := range dying {
		if !operand.uniform {
			spent = append(spent, of(operand))
		}
	}
	overwriter, canOverwrite := e.machine.(factorOverwriter)
	write := x.write
	var v vec
	switch {
	case into != nil:
		v = into[vector]
	case x.fused && canOverwrite && slices.Contains(spent, in[1]):
		v, in[0], in[1] = in[1], in[1], in[0]
		write = func(_ *evaluation, v vec, in []vec, _ int) { overwriter.mulAddOver(v, in[2], in[1]) }
	case x.inPlace && slices.Contains(spent, in[0]):
		v = in[0]
	case !x.inPlace && len(spent) > 0:
		v = spent[0]
	default:
		v = e.newVec()
	}
	if x.inPlace && v != in[0] {
		e.copyVec(v, in[0])
	}
	write(e, v, in, vector)
	e.release(slices.DeleteFunc(spent, func(s vec) bool { return s == v })...)
	return v
}
