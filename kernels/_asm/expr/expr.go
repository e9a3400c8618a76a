// Package expr turns formulas into element-wise kernels. It unrolls them, and gives them registers and a tail.
package expr

import (
	"math"
	"slices"

	"github.com/quern/quern/kernels/_asm/machine"
)

// An Expr is a value computed lane by lane.
type Expr struct {
	operands []*Expr
	write    writer
	// held, if set, are the registers that already hold the value: one in all, or one for each vector.
	held []machine.Vec
	// uniform values are the same for every vector, and are computed once.
	uniform bool
	// inPlace values start as a copy of their first operand.
	inPlace bool
	// fused marks a MulAdd, which some machines can also compute over a factor.
	fused bool
}

// A writer computes a value into v, for one of the vectors that are worked on together.
type writer func(e *evaluation, v machine.Vec, operands []machine.Vec, vector int)

// Custom returns a value that write computes into v with any instructions. v may be an operand's register.
func Custom(write func(f *machine.Function, v machine.Vec, operands []machine.Vec), operands ...*Expr) *Expr {
	return &Expr{
		operands: operands,
		write:    func(e *evaluation, v machine.Vec, in []machine.Vec, _ int) { write(e.Function, v, in) },
	}
}

func binary(op machine.Operation) func(a, b *Expr) *Expr {
	return func(a, b *Expr) *Expr {
		return Custom(func(f *machine.Function, v machine.Vec, in []machine.Vec) { f.Apply(op, v, in[0], in[1]) }, a, b)
	}
}

// These are the machine's operations of the same names.
var (
	Add   = binary(machine.OpAdd)
	Sub   = binary(machine.OpSub)
	Mul   = binary(machine.OpMul)
	Div   = binary(machine.OpDiv)
	And   = binary(machine.OpAnd)
	Or    = binary(machine.OpOr)
	Xor   = binary(machine.OpXor)
	Less  = binary(machine.OpLess)
	Add32 = binary(machine.OpAdd32)
	Mul32 = binary(machine.OpMul32)
	Max32 = binary(machine.OpMax32)
)

// Sqrt is the square root.
func Sqrt(x *Expr) *Expr {
	root := func(f *machine.Function, v machine.Vec, in []machine.Vec) { f.Apply(machine.OpSqrt, v, in[0], in[0]) }
	return Custom(root, x)
}

// AtMost clamps x, and keeps its NaN.
func AtMost(x, limit *Expr) *Expr { return binary(machine.OpMin)(limit, x) }

// AtLeast clamps x, and keeps its NaN.
func AtLeast(x, limit *Expr) *Expr { return binary(machine.OpMax)(limit, x) }

// MulAdd is a·b + c, rounded once.
func MulAdd(a, b, c *Expr) *Expr {
	x := Custom(func(f *machine.Function, v machine.Vec, in []machine.Vec) { f.MulAdd(v, in[1], in[2]) }, c, a, b)
	x.inPlace = true
	x.fused = true
	return x
}

// Shifted moves x's bits left, or right if bits is negative.
func Shifted(x *Expr, bits int) *Expr {
	return Custom(func(f *machine.Function, v machine.Vec, in []machine.Vec) { f.Shift(v, in[0], bits) }, x)
}

// Held is a value that is in registers already: one in all, or one for each vector.
func Held(registers ...machine.Vec) *Expr { return &Expr{held: registers} }

// Arg is an argument, in every lane. It is loaded at once, and keeps its register.
func Arg(f *machine.Function, name string) *Expr { return Held(f.VecArg(name)) }

// Number is a constant.
func Number(x float64) *Expr {
	return constant(func(p machine.Precision) uint64 { return p.Bits(x) })
}

// Bits is a constant with this pattern.
func Bits(bits uint64) *Expr {
	return constant(func(machine.Precision) uint64 { return bits })
}

func constant(bits func(machine.Precision) uint64) *Expr {
	x := Custom(func(f *machine.Function, v machine.Vec, _ []machine.Vec) {
		f.Broadcast(v, f.Constant(bits(f.Precision)))
	})
	x.uniform = true
	return x
}

// Element is the current element of the array that pointer walks along. Lanes past its end are zero.
func Element(pointer machine.GPR) *Expr {
	return &Expr{write: func(e *evaluation, v machine.Vec, _ []machine.Vec, vector int) {
		e.LoadPart(v, e.VectorAt(pointer, vector), e.tail)
	}}
}

// Padded is an element of a slice with padding, in place of zeros, in the lanes past the slice's end.
func Padded(element *Expr, padding float64) *Expr {
	pad := func(e *evaluation, v machine.Vec, _ []machine.Vec, _ int) {
		if !e.tail {
			return
		}
		table := e.Constant(slices.Repeat([]uint64{e.Bits(padding)}, e.Lanes)...)
		inside, everywhere := e.NewVec(), e.NewVec()
		e.LoadTail(inside, table)
		e.Load(everywhere, table)
		e.Apply(machine.OpXor, inside, inside, everywhere)
		e.Apply(machine.OpOr, v, v, inside)
		e.Release(inside, everywhere)
	}
	return &Expr{operands: []*Expr{element}, inPlace: true, write: pad}
}

// Inside is x, with zeros in the lanes past the slices' end.
func Inside(x *Expr) *Expr {
	mask := func(e *evaluation, v machine.Vec, _ []machine.Vec, _ int) {
		if !e.tail {
			return
		}
		inside := e.NewVec()
		e.LoadTail(inside, e.Constant(slices.Repeat([]uint64{math.MaxUint64}, e.Lanes)...))
		e.Apply(machine.OpAnd, v, v, inside)
		e.Release(inside)
	}
	return &Expr{operands: []*Expr{x}, inPlace: true, write: mask}
}

// A Statement stores a value through a pointer, or if into is set, leaves it in those registers.
type Statement struct {
	value   *Expr
	pointer machine.GPR
	into    []machine.Vec
}

// Store stores a value through a pointer.
func Store(pointer machine.GPR, value *Expr) Statement {
	return Statement{value: value, pointer: pointer}
}

// Keep leaves a value in registers, one for each vector.
func Keep(into []machine.Vec, value *Expr) Statement { return Statement{value: value, into: into} }
