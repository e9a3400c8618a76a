package machine

// This file has a kernel's loops and branches.

// NewLabel returns a label that the kernel has not used.
func (f *Function) NewLabel(name string) string { return f.file.newLabel(name) }

// Mark puts a label here.
func (f *Function) Mark(label string) { f.file.mark(label) }

// AlignLoop pads the code so that a hot loop starts where instructions are fetched.
func (f *Function) AlignLoop() { f.file.emit("PCALIGN", "$32") }

// Repeat runs body count times, at least once.
func (f *Function) Repeat(name string, count GPR, body func()) {
	top := f.NewLabel(name)
	f.Mark(top)
	body()
	f.CountDown(count, top)
}

// WhileAtLeast runs body, and takes step from count, as long as count is at least step.
func (f *Function) WhileAtLeast(count GPR, step int, body func()) {
	top, done := f.NewLabel("loop"), f.NewLabel("done")
	f.JumpIfBelow(count, step, done)
	f.Mark(top)
	body()
	f.AddImmediate(count, -step)
	f.JumpIfAtLeast(count, step, top)
	f.Mark(done)
}

// IfPositive runs body if r is above zero.
func (f *Function) IfPositive(r GPR, body func()) {
	skip := f.NewLabel("skip")
	f.JumpIfBelow(r, 1, skip)
	body()
	f.Mark(skip)
}

// IfArg runs body if a bool argument is true.
func (f *Function) IfArg(name string, spare GPR, body func()) {
	f.LoadArg(spare, f.Param(name))
	f.IfPositive(spare, body)
}

// EachStep runs body as often as the argument count says, and between runs moves each
// slice argument x on by the argument xStep. Keeping all that in the frame leaves every
// register to body; the two spare ones are used only between runs.
func (f *Function) EachStep(slices []string, spare [2]GPR, body func()) {
	top, done := f.NewLabel("step"), f.NewLabel("done")
	f.Mark(top)
	body()
	f.LoadArg(spare[0], f.Param("count"))
	f.JumpIfBelow(spare[0], 2, done)
	f.AddImmediate(spare[0], -1)
	f.StoreArg(f.Param("count"), spare[0])
	for _, name := range slices {
		f.LoadArg(spare[0], f.Param(name))
		f.LoadArg(spare[1], f.Param(name+"Step"))
		f.Advance(spare[0], spare[0], spare[1])
		f.StoreArg(f.Param(name), spare[0])
	}
	f.Jump(top)
	f.Mark(done)
}
