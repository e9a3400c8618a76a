package expr

import (
	"slices"

	"github.com/quern/quern/kernels/_asm/machine"
)

// An evaluation writes the instructions for statements on several vectors at once, interleaved so
// that their latencies overlap. All values are computed before the first is stored.
type evaluation struct {
	*machine.Function
	vectors   int
	tail      bool
	uses      map[*Expr]int
	registers map[*Expr][]machine.Vec
}

// Evaluate carries out the statements once, on so many whole vectors, or on one that is the tail.
func Evaluate(f *machine.Function, vectors int, tail bool, statements ...Statement) {
	e := &evaluation{f, vectors, tail, map[*Expr]int{}, map[*Expr][]machine.Vec{}}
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
			e.Storing(tail, func() { e.StorePart(e.VectorAt(s.pointer, vector), v, tail) })
		}
		e.Release(e.registers[s.value]...)
	}
}

// hoist loads up to limit of the statements' constants into registers, until the returned function is called.
func hoist(f *machine.Function, limit int, statements []Statement) (drop func()) {
	var hoisted []*Expr
	var visit func(x *Expr)
	visit = func(x *Expr) {
		if x.uniform && x.held == nil && len(hoisted) < limit {
			x.held = []machine.Vec{f.NewVec()}
			x.write(&evaluation{Function: f}, x.held[0], nil, 0)
			hoisted = append(hoisted, x)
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
			f.Release(x.held...)
			x.held = nil
		}
	}
}

func (e *evaluation) countUses(x *Expr) {
	e.uses[x]++
	if e.uses[x] > 1 {
		return
	}
	for _, operand := range x.operands {
		e.countUses(operand)
	}
}

// compute leaves x in registers: in those given, if any.
func (e *evaluation) compute(x *Expr, into []machine.Vec) {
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
	var dying []*Expr
	for _, operand := range x.operands {
		e.uses[operand]--
		if e.uses[operand] == 0 && operand.held == nil {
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
			e.Release(e.registers[operand]...)
		}
	}
}

// computeVector prefers the register of an operand that is not needed again.
func (e *evaluation) computeVector(x *Expr, vector int, dying []*Expr, into []machine.Vec) machine.Vec {
	of := func(operand *Expr) machine.Vec { return e.registers[operand][vector%len(e.registers[operand])] }
	var in, spent []machine.Vec
	for _, operand := range x.operands {
		in = append(in, of(operand))
	}
	for _, operand := range dying {
		if !operand.uniform {
			spent = append(spent, of(operand))
		}
	}
	overwriter, canOverwrite := e.Machine.(machine.FactorOverwriter)
	write := x.write
	var v machine.Vec
	switch {
	case into != nil:
		v = into[vector]
	case x.fused && canOverwrite && slices.Contains(spent, in[1]):
		in[0], in[1] = in[1], in[0]
		v = in[0]
		write = func(_ *evaluation, v machine.Vec, in []machine.Vec, _ int) { overwriter.MulAddOver(v, in[2], in[1]) }
	case x.inPlace && slices.Contains(spent, in[0]):
		v = in[0]
	case !x.inPlace && len(spent) > 0:
		v = spent[0]
	default:
		v = e.NewVec()
	}
	if x.inPlace && v != in[0] {
		e.CopyVec(v, in[0])
	}
	write(e, v, in, vector)
	e.Release(slices.DeleteFunc(spent, func(s machine.Vec) bool { return s == v })...)
	return v
}
