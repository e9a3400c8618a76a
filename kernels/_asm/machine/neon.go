package machine

import "fmt"

// neon encodes its vector arithmetic by hand, since Go's assembler knows little of it.
// Each word carries its mnemonic, which a test checks against a disassembler.
type neon struct{ arm64 }

func newNEON(f *File, p Precision) Machine { return neon{arm64{f, p}} }

func (neon) Vecs() int        { return 32 }
func (neon) VectorBytes() int { return 16 }

func (neon) f(v Vec) string        { return fmt.Sprint("F", v) }
func (m neon) arrangement() string { return Pick(m.Precision, "4s", "2d") }
func (m neon) element() string     { return Pick(m.Precision, "s", "d") }
func (m neon) moveElement() string { return Pick(m.Precision, "FMOVS", "FMOVD") }

// lanes names a register with its arrangement, as Go's assembler does.
func (m neon) lanes(v Vec) string { return fmt.Sprintf("V%d.%s", v, Pick(m.Precision, "S4", "D2")) }

// sizeBit selects double precision in floating-point and permuting instructions alike.
func (m neon) sizeBit() uint32 { return Pick[uint32](m.Precision, 0, 1<<22) }

// word emits an instruction with registers d, n and m in their usual fields.
func (m neon) word(opcode uint32, rd, rn, rm Vec, mnemonic string) {
	m.emit("WORD", fmt.Sprintf("$0x%08x // %s", opcode|uint32(rd|rn<<5|rm<<16), mnemonic))
}

func (m neon) threeSame(name string, opcode uint32, arrangement string, v, a, b Vec) {
	m.word(opcode, v, a, b, fmt.Sprintf("%s v%d.%[5]s, v%[3]d.%[5]s, v%[4]d.%[5]s", name, v, a, b, arrangement))
}

func (m neon) Load(v Vec, a Address) {
	if a.indexed {
		m.word(0x3ce06800, v, Vec(a.base), Vec(a.index), fmt.Sprintf("ldr q%d, [x%d,x%d]", v, a.base, a.index))
	} else {
		m.emit("FMOVQ", m.mem(a), m.f(v))
	}
}

func (m neon) Store(a Address, v Vec) { m.emit("FMOVQ", m.f(v), m.mem(a)) }

func (m neon) SetTail(r GPR) { m.emit("MOVD", m.r(r), arm64Tail) }

func (m neon) LoadTail(v Vec, a Address) {
	m.eachTailLength(a, func(a Address) { m.Load(v, a) },
		func(move string, a Address) { m.emit(move, m.mem(a), m.f(v)) },
		func(a Address) { m.emit("VLD1", "("+m.r(a.base)+")", fmt.Sprintf("V%d.S[2]", v)) })
}

func (neon) ForTail(body func()) { body() }

func (m neon) StoreTail(a Address, v Vec) {
	m.eachTailLength(a, func(a Address) { m.Store(a, v) },
		func(move string, a Address) { m.emit(move, m.f(v), m.mem(a)) },
		func(a Address) { m.emit("VST1", fmt.Sprintf("V%d.S[2]", v), "("+m.r(a.base)+")") })
}

// eachTailLength branches on the tail's length, NEON having no masks. It moves the whole
// vector, or its low 4 or 8 bytes and perhaps the third lane.
func (m neon) eachTailLength(a Address,
	whole func(Address), low func(move string, a Address), third func(Address)) {
	if a.indexed {
		a = m.resolve(a)
	}
	part, done := m.newLabel("part"), m.newLabel("moved")
	m.emit("TBZ", immediate(Pick(m.Precision, 2, 1)), arm64Tail, part)
	whole(a)
	m.Jump(done)
	m.mark(part)
	if m.Precision == Single {
		pair := m.newLabel("pair")
		m.emit("TBNZ", "$1", arm64Tail, pair)
		low("FMOVS", a)
		m.Jump(done)
		m.mark(pair)
		low("FMOVD", a)
		m.emit("TBZ", "$0", arm64Tail, done)
		third(m.resolve(At(a.base, a.offset+8)))
	} else {
		low("FMOVD", a)
	}
	m.mark(done)
}

func (m neon) Broadcast(v Vec, a Address) {
	m.emit("VLD1R", "("+m.r(m.resolve(a).base)+")", "["+m.lanes(v)+"]")
}

func (m neon) BroadcastArg(v Vec, p Param) {
	m.emit(m.moveElement(), p.String(), m.f(v))
	m.Splat(v)
}

func (m neon) Splat(v Vec) {
	first := fmt.Sprintf("V%d.%s[0]", v, Pick(m.Precision, "S", "D"))
	m.emit("VDUP", first, m.lanes(v))
}

func (m neon) LoadFactor(v Vec, a Address) { m.emit(m.moveElement(), m.mem(a), m.f(v)) }
func (m neon) StoreFirst(a Address, v Vec) { m.emit(m.moveElement(), m.f(v), m.mem(a)) }
func (m neon) ReturnFirst(p Param, v Vec)  { m.emit(m.moveElement(), m.f(v), p.String()) }
func (m neon) Zero(v Vec)                  { m.emit("VMOVI", "$0", fmt.Sprintf("V%d.B16", v)) }
func (m neon) CopyVec(v, from Vec) {
	m.emit("VMOV", fmt.Sprintf("V%d.B16", from), fmt.Sprintf("V%d.B16", v))
}

func (m neon) MulAdd(sum, a, b Vec) {
	m.threeSame("fmla", 0x4e20cc00|m.sizeBit(), m.arrangement(), sum, a, b)
}

func (m neon) MulAddFactor(sum, v, factor Vec) {
	m.word(0x4f801000|m.sizeBit(), sum, v, factor,
		fmt.Sprintf("fmla v%d.%s, v%d.%[2]s, v%[4]d.%[5]s[0]", sum, m.arrangement(), v, factor, m.element()))
}

// dotByElement adds to each lane of sum the product of v's four bytes there with the first four of factor.
func (m neon) dotByElement(sum, v, factor Vec) {
	m.word(0x4f80e000, sum, v, factor, fmt.Sprintf("sdot v%d.4s, v%d.16b, v%d.4b[0]", sum, v, factor))
}

// A neonOpcode without an arrangement takes the precision's.
type neonOpcode struct {
	name        string
	bits        uint32
	arrangement string
}

var neonOpcodes = map[Operation]neonOpcode{
	OpAdd: {"fadd", 0x4e20d400, ""}, OpSub: {"fsub", 0x4ea0d400, ""},
	OpMul: {"fmul", 0x6e20dc00, ""}, OpDiv: {"fdiv", 0x6e20fc00, ""},
	OpMin: {"fmin", 0x4ea0f400, ""}, OpMax: {"fmax", 0x4e20f400, ""},
	OpLess:   {"fcmgt", 0x6ea0e400, ""},
	OpZipLow: {"zip1", 0x4e803800, ""}, OpZipHigh: {"zip2", 0x4e807800, ""},
	OpAnd: {"and", 0x4e201c00, "16b"}, OpOr: {"orr", 0x4ea01c00, "16b"}, OpXor: {"eor", 0x6e201c00, "16b"},
	OpAdd32: {"add", 0x4ea08400, "4s"}, OpMul32: {"mul", 0x4ea09c00, "4s"}, OpMax32: {"smax", 0x4ea06400, "4s"},
}

func (m neon) Apply(op Operation, v, a, b Vec) {
	if op == OpLess {
		a, b = b, a
	}
	code := neonOpcodes[op]
	switch {
	case op == OpSqrt:
		m.word(0x6ea1f800|m.sizeBit(), v, a, 0, fmt.Sprintf("fsqrt v%d.%s, v%d.%[2]s", v, m.arrangement(), a))
	case op == OpToFloat:
		m.word(0x4e21d800, v, a, 0, fmt.Sprintf("scvtf v%d.4s, v%d.4s", v, a))
	case code.arrangement == "":
		m.threeSame(code.name, code.bits|m.sizeBit(), m.arrangement(), v, a, b)
	default:
		m.threeSame(code.name, code.bits, code.arrangement, v, a, b)
	}
}

func (m neon) Shift(v, from Vec, bits int) {
	mnemonic := "VSHL"
	if bits < 0 {
		mnemonic, bits = "VUSHR", -bits
	}
	m.emit(mnemonic, immediate(bits), m.lanes(from), m.lanes(v))
}

func (m neon) Reduce(op Operation, v, _ Vec) {
	code := neonOpcodes[op]
	pairwise := code.bits | 1<<29 | m.sizeBit()
	if op == OpMax32 {
		pairwise = 0x4ea0a400
	}
	for range Pick(m.Precision, 2, 1) {
		m.threeSame(code.name+"p", pairwise, m.arrangement(), v, v, v)
	}
}

func (m neon) NonzeroLanes(r GPR, v, spare Vec) {
	lanes := m.lanes(v)
	m.emit("VCMTST", lanes, lanes, lanes)
	m.emit("VMOVQ", Pick(m.Precision, "$0x200000001, $0x800000004", "$1, $2"), fmt.Sprint("V", spare))
	m.Apply(OpAnd, v, v, spare)
	m.emit("VADDV", fmt.Sprintf("V%d.S4", v), fmt.Sprint("V", v))
	m.emit("VMOV", fmt.Sprintf("V%d.S[0]", v), m.r(r))
}

func (m neon) LoadBytes(v Vec, a Address) {
	m.emit("FMOVS", m.mem(a), m.f(v))
	m.emit("VUXTL", fmt.Sprintf("V%d.B8", v), fmt.Sprintf("V%d.H8", v))
	m.emit("VUXTL", fmt.Sprintf("V%d.H4", v), fmt.Sprintf("V%d.S4", v))
}

func (m neon) Gather(v Vec, base GPR, offsets, _ Vec) {
	for lane := range 4 {
		m.emit("VMOV", fmt.Sprintf("V%d.S[%d]", offsets, lane), m.r(arm64Spare))
		m.emit("ADD", m.r(base), m.r(arm64Spare))
		m.emit("VLD1", "("+m.r(arm64Spare)+")", fmt.Sprintf("V%d.S[%d]", v, lane))
	}
}
