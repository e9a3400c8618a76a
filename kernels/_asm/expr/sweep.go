package expr

import (
	"slices"

	"github.com/quern/quern/kernels/_asm/machine"
)

// MostVectors is how many vectors a sweep works on at once, registers permitting.
const MostVectors = 4

// A Sweep walks along slices of one length, that of the first.
type Sweep struct {
	Left machine.GPR // how many elements are left

	f        *machine.Function
	names    []string
	pointers []machine.GPR
}

// NewSweep starts on the slice arguments with these names.
func NewSweep(f *machine.Function, names ...string) Sweep {
	s := Sweep{f: f, names: names, Left: f.Arg("len(" + names[0] + ")")}
	for _, name := range names {
		s.pointers = append(s.pointers, f.Arg(name))
	}
	return s
}

// SweepAlong starts where the pointers are, for as many elements as left says. It has no names, and cannot rewind.
func SweepAlong(f *machine.Function, left machine.GPR, pointers ...machine.GPR) Sweep {
	return Sweep{f: f, Left: left, pointers: pointers}
}

// Rewind goes back to the start.
func (s Sweep) Rewind() {
	for i, name := range s.names {
		s.f.LoadArg(s.pointers[i], s.f.Param(name))
	}
	s.f.LoadArg(s.Left, s.f.Param("len("+s.names[0]+")"))
}

// Pointer returns the register that walks along a slice.
func (s Sweep) Pointer(name string) machine.GPR { return s.pointers[slices.Index(s.names, name)] }

// Get is the current element of a slice. Lanes past its end are zero.
func (s Sweep) Get(name string) *Expr { return Element(s.Pointer(name)) }

// Set stores the current element of a slice.
func (s Sweep) Set(name string, value *Expr) Statement { return Store(s.Pointer(name), value) }

// Run applies the statements to every element.
func (s Sweep) Run(statements ...Statement) {
	s.WholeVectors(statements...)
	s.tail(statements)
}

// OneByOne is Run without unrolling.
func (s Sweep) OneByOne(statements ...Statement) {
	s.loop(1, statements)
	s.tail(statements)
}

func (s Sweep) tail(statements []Statement) {
	s.f.IfPositive(s.Left, func() {
		s.f.SetTail(s.Left)
		Evaluate(s.f, 1, true, statements...)
	})
}

// WholeVectors applies the statements until less than a vector is left.
func (s Sweep) WholeVectors(statements ...Statement) {
	f := s.f
	spareWith := func(vectors int) int {
		needed := f.VecsNeeded(func(f *machine.Function) { Evaluate(f, vectors, false, statements...) })
		return f.FreeVecs() - needed
	}
	vectors := MostVectors
	for spareWith(vectors) < 0 {
		vectors--
	}
	short := f.NewLabel("short")
	f.JumpIfBelow(s.Left, vectors*f.Lanes, short)
	drop := hoist(f, spareWith(vectors), statements)
	s.loop(vectors, statements)
	drop()
	f.Mark(short)
	s.loop(1, statements)
}

func (s Sweep) loop(vectors int, statements []Statement) {
	f := s.f
	f.WhileAtLeast(s.Left, vectors*f.Lanes, func() {
		Evaluate(f, vectors, false, statements...)
		for _, pointer := range s.pointers {
			f.AddImmediate(pointer, vectors*f.VectorBytes())
		}
	})
}

// Sum returns from the kernel what accumulate adds up over all elements. It runs the statements alongside.
func (s Sweep) Sum(accumulate func(sum *Expr) *Expr, statements ...Statement) {
	sums := s.f.ZeroVecs(MostVectors)
	addUp := Keep(sums, accumulate(Held(sums...)))
	s.Run(append(statements, addUp)...)
	s.f.ReturnFirst(s.f.Param("ret"), Fold(s.f, machine.OpAdd, sums))
}

// Fold combines all lanes of the registers into lane 0 of the first, and releases the others.
func Fold(f *machine.Function, op machine.Operation, registers []machine.Vec) machine.Vec {
	for _, v := range registers[1:] {
		f.Apply(op, registers[0], registers[0], v)
	}
	f.Release(registers[1:]...)
	spare := f.NewVec()
	f.Reduce(op, registers[0], spare)
	f.Release(spare)
	return registers[0]
}
