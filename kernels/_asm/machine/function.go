package machine

import (
	"fmt"
	"slices"
	"strings"
)

// A Function is a kernel being written. It hands out registers and knows the arguments.
type Function struct {
	Machine
	Precision
	Lanes        int // elements in a vector
	PanelVectors int // across a packed panel

	file       *File
	declared   Declaration
	record     GPR // points at the declared Record
	localBytes int
	usedGPRs   int
	freeVecs   []Vec
	highestVec Vec // ever handed out
	pool       GPR // points at the constants, after UseConstants
}

// A Declaration is how Go sees a kernel.
type Declaration struct {
	Symbol    string
	Signature string // what follows the symbol
	Frame     *Frame
	Record    *Frame // the struct that the argument args points at, if there is one
	InPlace   bool   // whether the kernel spends a register on reading that where it lies
}

// Define adds a kernel to the file.
func (s InstructionSet) Define(file *File, p Precision, d Declaration, body func(*Function)) {
	fmt.Fprintf(&file.text, "\n// func %s%s\n", d.Symbol, d.Signature)
	start := file.text.Len()
	file.labels = 0
	f := &Function{
		Machine:      s.newMachine(file, p),
		Precision:    p,
		Lanes:        s.VectorBytes() / int(p),
		PanelVectors: s.TileVectors,
		file:         file,
		declared:     d,
	}
	for v := range Vec(f.Vecs()) {
		f.Release(v)
	}
	switch {
	case d.Record != nil && d.InPlace:
		f.record = f.Arg("args")
	case d.Record != nil:
		f.copyRecord()
	}
	body(f)
	f.Ret()

	// Only now is the size of the local variables known.
	instructions := string(file.text.Bytes()[start:])
	file.text.Truncate(start)
	fmt.Fprintf(&file.text, "TEXT ·%s(SB), NOSPLIT, $%d-%d\n%s", d.Symbol, f.localBytes, d.Frame.size, instructions)
}

// copyRecord copies it to the stack, where it costs no register and may be changed. Go's own copy of a struct
// would read two words at a time, and so wait until the caller's stores, and all before them, had left the core.
func (f *Function) copyRecord() {
	const from, spare = GPR(0), GPR(1)
	record := f.declared.Record
	record.Align(wordSize)
	f.localBytes = record.size
	f.LoadArg(from, f.Param("args"))
	needed := make([]bool, record.size/wordSize)
	for key, w := range record.words {
		if !strings.Contains(key, "(") { // neither a length nor a capacity
			needed[w.offset/wordSize] = true
		}
	}
	for i := range needed {
		if needed[i] {
			f.LoadWord(spare, At(from, i*wordSize))
			f.StoreArg(local("word", record.size-i*wordSize, wordSize), spare)
		}
	}
}

func local(name string, depth, size int) Param {
	return Param{fmt.Sprintf("%s-%d(SP)", name, depth), size}
}

const wordSize = 8

// Param returns the argument, or the record's field, with this name.
func (f *Function) Param(name string) Param {
	if w, ok := f.declared.Frame.words[name]; ok {
		return Param{fmt.Sprintf("%s+%d(FP)", w.name, w.offset), w.size}
	}
	if f.declared.Record != nil {
		w, ok := f.declared.Record.words[name]
		if ok && f.declared.InPlace {
			return Param{f.mem(At(f.record, w.offset)), w.size}
		}
		if ok {
			return local(w.name, f.declared.Record.size-w.offset, w.size)
		}
	}
	panic("no argument named " + name)
}

// NewLocal returns a word on the stack, for what the registers have no room for.
func (f *Function) NewLocal(name string) Param {
	f.localBytes += wordSize
	return local(name, f.localBytes, wordSize)
}

// NewGPR returns a general register, which is never given back.
func (f *Function) NewGPR() GPR {
	if f.usedGPRs == f.GPRs() {
		panic("out of general registers")
	}
	f.usedGPRs++
	return GPR(f.usedGPRs - 1)
}

// NewVec returns the lowest free vector register.
func (f *Function) NewVec() Vec {
	if len(f.freeVecs) == 0 {
		panic("out of vector registers")
	}
	v := f.freeVecs[0]
	f.freeVecs = f.freeVecs[1:]
	f.highestVec = max(f.highestVec, v)
	return v
}

// Release frees vector registers.
func (f *Function) Release(vs ...Vec) {
	f.freeVecs = append(f.freeVecs, vs...)
	slices.Sort(f.freeVecs)
}

// FreeVecs returns how many are free.
func (f *Function) FreeVecs() int { return len(f.freeVecs) }

// VecsNeeded rehearses body with plenty of vector registers, takes its text back, and returns how many it used.
func (f *Function) VecsNeeded(body func(*Function)) int {
	const plenty = 64 // and numbered from here, apart from those in use
	defer f.file.text.Truncate(f.file.text.Len())
	rehearsal := *f
	rehearsal.freeVecs = nil
	rehearsal.highestVec = plenty - 1
	for v := range Vec(plenty) {
		rehearsal.Release(plenty + v)
	}
	body(&rehearsal)
	return int(rehearsal.highestVec) + 1 - plenty
}

// Several calls next n times.
func Several[R GPR | Vec | []Vec](n int, next func() R) []R {
	registers := make([]R, n)
	for i := range registers {
		registers[i] = next()
	}
	return registers
}

// ZeroVecs returns n new registers, cleared.
func (f *Function) ZeroVecs(n int) []Vec {
	vs := Several(n, f.NewVec)
	for _, v := range vs {
		f.Zero(v)
	}
	return vs
}

// Arg loads an integer argument, or a slice's address, into a new register.
func (f *Function) Arg(name string) GPR {
	r := f.NewGPR()
	f.LoadArg(r, f.Param(name))
	return r
}

// VecArg broadcasts an argument into a new register.
func (f *Function) VecArg(name string) Vec {
	v := f.NewVec()
	f.BroadcastArg(v, f.Param(name))
	return v
}

// UseConstants must come first in a kernel that calls Constant.
func (f *Function) UseConstants() {
	f.pool = f.NewGPR()
	f.LoadSymbol(f.pool, constantPool)
}

// Constant returns the address of read-only elements with these bits.
func (f *Function) Constant(elements ...uint64) Address {
	return At(f.pool, f.file.intern(f.Precision, elements...))
}

// AlignedConstant is Constant for a whole vector that a hot loop reads.
func (f *Function) AlignedConstant(elements ...uint64) Address {
	return At(f.pool, f.file.internAligned(f.VectorBytes(), f.Precision, elements...))
}

// WithTailRegister lends body the register in which AVX2 keeps the tail, which has to be set afterwards.
func (f *Function) WithTailRegister(body func()) {
	if _, hasOne := f.Machine.(avx2); !hasOne {
		body()
		return
	}
	lent := Vec(f.Vecs())
	f.Release(lent)
	body()
	f.freeVecs = slices.DeleteFunc(f.freeVecs, func(v Vec) bool { return v == lent })
}

// VectorAt is the address of the i-th whole vector after base.
func (f *Function) VectorAt(base GPR, i int) Address { return At(base, i*f.VectorBytes()) }

// LoadPart loads a whole vector, or the tail.
func (f *Function) LoadPart(v Vec, a Address, tail bool) {
	if tail {
		f.LoadTail(v, a)
	} else {
		f.Load(v, a)
	}
}

// MulAddPart adds a whole vector in memory, or the tail, times a factor whose lane 0 counts. It may change spare.
func (f *Function) MulAddPart(sum Vec, v Address, tail bool, factor, spare Vec) {
	if m, ok := f.Machine.(MemoryMultiplier); ok && !tail {
		m.MulAddFrom(sum, v, factor)
		return
	}
	f.LoadPart(spare, v, tail)
	f.MulAddFactor(sum, spare, factor)
}

// ScaleAndAddPart sets v to v·factor plus a whole vector in memory, or the tail, rounding once. It may change spare.
func (f *Function) ScaleAndAddPart(v, factor Vec, addend Address, tail bool, spare Vec) {
	if m, ok := f.Machine.(MemoryMultiplier); ok && !tail {
		m.MulAddOverFrom(v, factor, addend)
		return
	}
	f.LoadPart(spare, addend, tail)
	f.MulAdd(spare, v, factor)
	f.CopyVec(v, spare)
}

// Storing writes code with calls of StorePart, which may be for tails.
func (f *Function) Storing(tails bool, body func()) {
	if tails {
		f.ForTail(body)
	} else {
		body()
	}
}

// StorePart stores a whole vector, or the tail. It is for the body of Storing.
func (f *Function) StorePart(a Address, v Vec, tail bool) {
	if tail {
		f.StoreTail(a, v)
	} else {
		f.Store(a, v)
	}
}

// SetTailArg takes the tail's length from an argument, by way of spare.
func (f *Function) SetTailArg(name string, spare GPR) {
	f.LoadArg(spare, f.Param(name))
	f.SetTail(spare)
}

// PointAtRows points rows at successive rows of a slice argument.
func (f *Function) PointAtRows(rows []GPR, slice, stride string, spare GPR) {
	f.LoadArg(rows[0], f.Param(slice))
	if len(rows) > 1 {
		f.LoadArg(spare, f.Param(stride))
	}
	for i := 1; i < len(rows); i++ {
		f.Advance(rows[i], rows[i-1], spare)
	}
}
