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
	add32, mul32       = binaryOp(opAdd32), binaryOp(opMul32)
)

func sqrt(x *expr) *expr {
	return &expr{operands: []*expr{x}, write: func(e *evaluation, v vec, in []vec, _ int) { e.apply(opSqrt, v, in[0], in[0]) }}
}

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
