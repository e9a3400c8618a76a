package main

import (
	"fmt"
	"slices"
	"strings"
)

// A target is one instruction set at one precision: what fills one table of routines in package kernels.
type target struct {
	instructionSet
	precision
	file  *asmFile
	stubs *strings.Builder // the Go declarations
	table strings.Builder  // the fields of the table's literal
}

func (t *target) lanes() int { return t.machine(t.file, t.precision).vectorBytes() / int(t.precision) }

// entry sets a field of the table.
func (t *target) entry(field, value string) { fmt.Fprintf(&t.table, "%s: %s,\n", field, value) }

// define writes a kernel and its Go declaration, and returns its symbol.
// The summary completes a sentence that starts with that symbol.
func (t *target) define(name, summary string, s signature, body func(*function)) string {
	symbol := fmt.Sprintf("%sF%d%s", name, 8*t.precision, strings.ToUpper(t.name))
	fmt.Fprintf(t.stubs, "\n// %s %s\n//\n//go:noescape\nfunc %[1]s%[3]s\n", symbol, summary, s.goSyntax(t.precision))

	params, frameSize := s.layout(t.precision)
	fmt.Fprintf(&t.file.text, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", symbol, s.goSyntax(t.precision), frameSize)
	t.file.labels = 0
	f := &function{machine: t.machine(t.file, t.precision), asmFile: t.file, precision: t.precision, lanes: t.lanes(), params: params}
	for v := range f.vecs() {
		f.freeVecs = append(f.freeVecs, vec(v))
	}
	body(f)
	f.ret()
	return symbol
}

// routine defines a kernel that has the table's field of the same name to itself.
func (t *target) routine(name, summary string, s signature, body func(*function)) {
	t.entry(name, t.define(name, summary, s, body))
}

// A function is a kernel being written. It hands out registers and knows the arguments.
type function struct {
	machine
	*asmFile
	precision
	lanes      int
	params     map[string]param
	usedGPRs   int
	freeVecs   []vec
	highestVec vec // ever handed out
	pool       gpr // points at the constants, after useConstants
}

func (f *function) param(name string) param {
	p, ok := f.params[name]
	if !ok {
		panic("no argument named " + name)
	}
	return p
}

func (f *function) newGPR() gpr {
	if f.usedGPRs == f.gprs() {
		panic("out of general registers")
	}
	f.usedGPRs++
	return gpr(f.usedGPRs - 1)
}

func (f *function) newVec() vec {
	if len(f.freeVecs) == 0 {
		panic("out of vector registers")
	}
	v := f.freeVecs[0]
	f.freeVecs, f.highestVec = f.freeVecs[1:], max(f.highestVec, v)
	return v
}

func (f *function) release(vs ...vec) {
	f.freeVecs = append(f.freeVecs, vs...)
	slices.Sort(f.freeVecs)
}

// several calls next n times.
func several[R gpr | vec | []vec](n int, next func() R) []R {
	registers := make([]R, n)
	for i := range registers {
		registers[i] = next()
	}
	return registers
}

// zeroVecs returns n new registers, cleared.
func (f *function) zeroVecs(n int) []vec {
	vs := several(n, f.newVec)
	for _, v := range vs {
		f.zero(v)
	}
	return vs
}

// arg loads an integer argument, or a slice's address, into a new register.
func (f *function) arg(name string) gpr {
	r := f.newGPR()
	f.loadArg(r, f.param(name))
	return r
}

// vecArg broadcasts an argument into a new register.
func (f *function) vecArg(name string) vec {
	v := f.newVec()
	f.broadcastArg(v, f.param(name))
	return v
}

func (f *function) useConstants() {
	f.pool = f.newGPR()
	f.loadSymbol(f.pool, constantPool)
}

// vectorAt is the address of the i-th whole vector after base.
func (f *function) vectorAt(base gpr, i int) address { return at(base, i*f.vectorBytes()) }

func (f *function) loadPart(v vec, a address, tail bool) {
	if tail {
		f.loadTail(v, a)
	} else {
		f.load(v, a)
	}
}

func (f *function) storePart(a address, v vec, tail bool) {
	if tail {
		f.storeTail(a, v)
	} else {
		f.store(a, v)
	}
}

// setTailArg takes the tail's length from an argument, by way of spare.
func (f *function) setTailArg(name string, spare gpr) {
	f.loadArg(spare, f.param(name))
	f.setTail(spare)
}

// repeat runs body count times, at least once.
func (f *function) repeat(name string, count gpr, body func()) {
	top := f.newLabel(name)
	f.mark(top)
	body()
	f.countDown(count, top)
}

// whileAtLeast runs body, and takes step from count, as long as count is at least step.
func (f *function) whileAtLeast(count gpr, step int, body func()) {
	top, done := f.newLabel("loop"), f.newLabel("done")
	f.jumpIfBelow(count, step, done)
	f.mark(top)
	body()
	f.addImmediate(count, -step)
	f.jumpIfAtLeast(count, step, top)
	f.mark(done)
}

// ifPositive runs body if r is above zero.
func (f *function) ifPositive(r gpr, body func()) {
	skip := f.newLabel("skip")
	f.jumpIfBelow(r, 1, skip)
	body()
	f.mark(skip)
}

// ifArg runs body if a bool argument is true.
func (f *function) ifArg(name string, spare gpr, body func()) {
	f.loadArg(spare, f.param(name))
	f.ifPositive(spare, body)
}

// pointAtRows points rows at successive rows of a slice argument.
func (f *function) pointAtRows(rows []gpr, slice, stride string, spare gpr) {
	f.loadArg(rows[0], f.param(slice))
	if len(rows) > 1 {
		f.loadArg(spare, f.param(stride))
	}
	for i := 1; i < len(rows); i++ {
		f.advance(rows[i], rows[i-1], spare)
	}
}

// eachStep runs body as often as the argument count says, and between runs moves each
// slice argument x on by the argument xStep. Keeping all that in the frame leaves every
// register to body; the two spare ones are used only between runs.
func (f *function) eachStep(slices []string, spare [2]gpr, body func()) {
	top, done := f.newLabel("step"), f.newLabel("done")
	f.mark(top)
	body()
	f.loadArg(spare[0], f.param("count"))
	f.jumpIfBelow(spare[0], 2, done)
	f.addImmediate(spare[0], -1)
	f.storeArg(f.param("count"), spare[0])
	for _, name := range slices {
		f.loadArg(spare[0], f.param(name))
		f.loadArg(spare[1], f.param(name+"Step"))
		f.advance(spare[0], spare[0], spare[1])
		f.storeArg(f.param(name), spare[0])
	}
	f.jump(top)
	f.mark(done)
}
