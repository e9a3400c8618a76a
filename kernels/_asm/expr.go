package main

import "slices"

// An expr is a value computed lane by lane. Element-wise kernels are written as
// expressions, and an evaluation gives them registers.
type expr struct {
	operands []*expr
	// write computes the value into v for one of the vectors that are worked on together.
	write func(e *evaluation, v vec, operands []vec, vector int)
	// held, if set, are the registers that already hold the value: one in all, or one for each vector.
	held []vec
	// uniform values are the same for every vector, and are computed once.
	uniform bool
	// inPlace values start as a copy of their first operand.
	inPlace bool
	// fused marks a mulAdd, which some machines can also compute over a factor.
	fused bool
}

func binaryOp(op operation) func(a, b *expr) *expr {
	return func(a, b *expr) *expr {
		return &expr{operands: []*expr{a, b}, write: func(e *evaluation, v vec, in []vec, _ int) { e.apply(op, v, in[0], in[1]) }}
	}
}

var (
	add, sub, mul, div = binaryOp(opAdd), binaryOp(opSub), binaryOp(opMul), binaryOp(opDiv)
	and, or, xor, less = binaryOp(opAnd), binaryOp(opOr), binaryOp(opXor), binaryOp(opLess)
)

// atMost and atLeast clamp x and keep its NaN.
func atMost(x, limit *expr) *expr  { return binaryOp(opMin)(limit, x) }
func atLeast(x, limit *expr) *expr { return binaryOp(opMax)(limit, x) }

// mulAdd is a·b + c, rounded once.
func mulAdd(a, b, c *expr) *expr {
	return &expr{operands: []*expr{c, a, b}, inPlace: true, fused: true, write: func(e *evaluation, v vec, in []vec, _ int) { e.mulAdd(v, in[1], in[2]) }}
}

func shifted(x *expr, bits int) *expr {
	return &expr{operands: []*expr{x}, write: func(e *evaluation, v vec, in []vec, _ int) { e.shift(v, in[0], bits) }}
}

func held(registers ...vec) *expr { return &expr{held: registers} }

func (f *function) number(x float64) *expr { return f.bitPattern(f.bits(x)) }

func (f *function) bitPattern(bits uint64) *expr {
	return &expr{uniform: true, write: func(e *evaluation, v vec, _ []vec, _ int) {
		e.broadcast(v, at(e.pool, e.intern(e.precision, bits)))
	}}
}

// element is the current element of the array that pointer walks along. Lanes past its end are zero.
func element(pointer gpr) *expr {
	return &expr{write: func(e *evaluation, v vec, _ []vec, vector int) { e.loadPart(v, e.vectorAt(pointer, vector), e.tail) }}
}

// paddedElement is element with padding in the lanes past the array's end.
func paddedElement(pointer gpr, padding float64) *expr {
	return &expr{operands: []*expr{element(pointer)}, inPlace: true, write: func(e *evaluation, v vec, _ []vec, _ int) {
		if !e.tail {
			return
		}
		table := at(e.pool, e.intern(e.precision, slices.Repeat([]uint64{e.bits(padding)}, e.lanes)...))
		inside, everywhere := e.newVec(), e.newVec()
		e.loadTail(inside, table)
		e.load(everywhere, table)
		e.apply(opXor, inside, inside, everywhere)
		e.apply(opOr, v, v, inside)
		e.release(inside, everywhere)
	}}
}

// A statement stores a value through a pointer, or if into is set, leaves it in those registers.
type statement struct {
	value   *expr
	pointer gpr
	into    []vec
}

func assign(pointer gpr, value *expr) statement { return statement{value: value, pointer: pointer} }
func keep(into []vec, value *expr) statement    { return statement{value: value, into: into} }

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
	if m, ok := e.machine.(factorOverwriter); ok && x.fused && into == nil && len(spent) == 1 && spent[0] == in[1] {
		m.mulAddOver(in[1], in[2], in[0])
		return in[1]
	}
	var v vec
	switch {
	case into != nil:
		v = into[vector]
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
	x.write(e, v, in, vector)
	e.release(slices.DeleteFunc(spent, func(s vec) bool { return s == v })...)
	return v
}
