package main

import "fmt"

// neon encodes its vector arithmetic by hand, since Go's assembler knows little of it.
// Each word carries its mnemonic, which a test in package kernels checks against a disassembler.
type neon struct{ arm64 }

func newNEON(f *asmFile, p precision) machine { return neon{arm64{f, p}} }

func (neon) vecs() int        { return 32 }
func (neon) vectorBytes() int { return 16 }

func (neon) f(v vec) string        { return fmt.Sprint("F", v) }
func (m neon) arrangement() string { return pick(m.precision, "4s", "2d") }
func (m neon) element() string     { return pick(m.precision, "s", "d") }
func (m neon) moveElement() string { return pick(m.precision, "FMOVS", "FMOVD") }

// sizeBit selects double precision in floating-point and permuting instructions alike.
func (m neon) sizeBit() uint32 { return pick[uint32](m.precision, 0, 1<<22) }

// word emits an instruction with registers d, n and m in their usual fields.
func (m neon) word(opcode uint32, rd, rn, rm vec, mnemonic string) {
	m.emit("WORD", fmt.Sprintf("$0x%08x // %s", opcode|uint32(rd|rn<<5|rm<<16), mnemonic))
}

func (m neon) threeSame(name string, opcode uint32, arrangement string, v, a, b vec) {
	m.word(opcode, v, a, b, fmt.Sprintf("%s v%d.%[5]s, v%[3]d.%[5]s, v%[4]d.%[5]s", name, v, a, b, arrangement))
}

func (m neon) load(v vec, a address) {
	if a.indexed {
		m.word(0x3ce06800, v, vec(a.base), vec(a.index), fmt.Sprintf("ldr q%d, [x%d,x%d]", v, a.base, a.index))
	} else {
		m.emit("FMOVQ", m.mem(a), m.f(v))
	}
}

func (m neon) store(a address, v vec) { m.emit("FMOVQ", m.f(v), m.mem(a)) }

func (m neon) setTail(r gpr) { m.emit("MOVD", m.r(r), arm64Tail) }

func (m neon) loadTail(v vec, a address) {
	m.eachTailLength(a, func(a address) { m.load(v, a) },
		func(move string, a address) { m.emit(move, m.mem(a), m.f(v)) },
		func(a address) { m.emit("VLD1", "("+m.r(a.base)+")", fmt.Sprintf("V%d.S[2]", v)) })
}

func (m neon) storeTail(a address, v vec) {
	m.eachTailLength(a, func(a address) { m.store(a, v) },
		func(move string, a address) { m.emit(move, m.f(v), m.mem(a)) },
		func(a address) { m.emit("VST1", fmt.Sprintf("V%d.S[2]", v), "("+m.r(a.base)+")") })
}

// eachTailLength branches on the tail's length, NEON having no masks. It moves the whole
// vector, or its low 4 or 8 bytes and perhaps the third lane.
func (m neon) eachTailLength(a address, whole func(address), low func(move string, a address), third func(address)) {
	if a.indexed {
		a = m.resolve(a)
	}
	part, done := m.newLabel("part"), m.newLabel("moved")
	m.emit("TBZ", immediate(pick(m.precision, 2, 1)), arm64Tail, part)
	whole(a)
	m.jump(done)
	m.mark(part)
	if m.precision == single {
		pair := m.newLabel("pair")
		m.emit("TBNZ", "$1", arm64Tail, pair)
		low("FMOVS", a)
		m.jump(done)
		m.mark(pair)
		low("FMOVD", a)
		m.emit("TBZ", "$0", arm64Tail, done)
		third(m.resolve(at(a.base, a.offset+8)))
	} else {
		low("FMOVD", a)
	}
	m.mark(done)
}

func (m neon) broadcast(v vec, a address) {
	m.emit("VLD1R", "("+m.r(m.resolve(a).base)+")", fmt.Sprintf("[V%d.%s]", v, pick(m.precision, "S4", "D2")))
}

func (m neon) broadcastArg(v vec, p param) {
	m.emit(m.moveElement(), p.String(), m.f(v))
	m.splat(v)
}

func (m neon) splat(v vec) {
	m.emit("VDUP", fmt.Sprintf("V%d.%s[0]", v, pick(m.precision, "S", "D")), fmt.Sprintf("V%d.%s", v, pick(m.precision, "S4", "D2")))
}

func (m neon) loadFactor(v vec, a address) { m.emit(m.moveElement(), m.mem(a), m.f(v)) }
func (m neon) storeFirst(a address, v vec) { m.emit(m.moveElement(), m.f(v), m.mem(a)) }
func (m neon) returnFirst(p param, v vec)  { m.emit(m.moveElement(), m.f(v), p.String()) }
func (m neon) zero(v vec)                  { m.emit("VMOVI", "$0", fmt.Sprintf("V%d.B16", v)) }
func (m neon) copyVec(v, from vec) {
	m.emit("VMOV", fmt.Sprintf("V%d.B16", from), fmt.Sprintf("V%d.B16", v))
}

func (m neon) mulAdd(sum, a, b vec) {
	m.threeSame("fmla", 0x4e20cc00|m.sizeBit(), m.arrangement(), sum, a, b)
}

func (m neon) mulAddFactor(sum, v, factor vec) {
	m.word(0x4f801000|m.sizeBit(), sum, v, factor,
		fmt.Sprintf("fmla v%d.%s, v%d.%[2]s, v%[4]d.%[5]s[0]", sum, m.arrangement(), v, factor, m.element()))
}

// A neonOpcode without an arrangement takes the precision's.
type neonOpcode struct {
	name        string
	bits        uint32
	arrangement string
}

var neonOpcodes = map[operation]neonOpcode{
	opAdd: {"fadd", 0x4e20d400, ""}, opSub: {"fsub", 0x4ea0d400, ""},
	opMul: {"fmul", 0x6e20dc00, ""}, opDiv: {"fdiv", 0x6e20fc00, ""},
	opMin: {"fmin", 0x4ea0f400, ""}, opMax: {"fmax", 0x4e20f400, ""},
	opLess:   {"fcmgt", 0x6ea0e400, ""},
	opZipLow: {"zip1", 0x4e803800, ""}, opZipHigh: {"zip2", 0x4e807800, ""},
	opAnd: {"and", 0x4e201c00, "16b"}, opOr: {"orr", 0x4ea01c00, "16b"}, opXor: {"eor", 0x6e201c00, "16b"},
	opAdd32: {"add", 0x4ea08400, "4s"}, opMul32: {"mul", 0x4ea09c00, "4s"},
}

func (m neon) apply(op operation, v, a, b vec) {
	if op == opLess {
		a, b = b, a
	}
	switch code := neonOpcodes[op]; {
	case op == opSqrt:
		m.word(0x6ea1f800|m.sizeBit(), v, a, 0, fmt.Sprintf("fsqrt v%d.%s, v%d.%[2]s", v, m.arrangement(), a))
	case code.arrangement == "":
		m.threeSame(code.name, code.bits|m.sizeBit(), m.arrangement(), v, a, b)
	default:
		m.threeSame(code.name, code.bits, code.arrangement, v, a, b)
	}
}

func (m neon) shift(v, from vec, bits int) {
	mnemonic, lanes := "VSHL", pick(m.precision, "S4", "D2")
	if bits < 0 {
		mnemonic, bits = "VUSHR", -bits
	}
	m.emit(mnemonic, immediate(bits), fmt.Sprintf("V%d.%s", from, lanes), fmt.Sprintf("V%d.%s", v, lanes))
}

func (m neon) reduce(op operation, v, _ vec) {
	const pairwise = 1 << 29
	code := neonOpcodes[op]
	for range pick(m.precision, 2, 1) {
		m.threeSame(code.name+"p", code.bits|pairwise|m.sizeBit(), m.arrangement(), v, v, v)
	}
}

func (m neon) nonzeroLanes(r gpr, v, spare vec) {
	lanes := fmt.Sprintf("V%d.%s", v, pick(m.precision, "S4", "D2"))
	m.emit("VCMTST", lanes, lanes, lanes)
	m.emit("VMOVQ", pick(m.precision, "$0x200000001, $0x800000004", "$1, $2"), fmt.Sprint("V", spare))
	m.apply(opAnd, v, v, spare)
	m.emit("VADDV", fmt.Sprintf("V%d.S4", v), fmt.Sprint("V", v))
	m.emit("VMOV", fmt.Sprintf("V%d.S[0]", v), m.r(r))
}

func (m neon) loadBytes(v vec, a address) {
	m.emit("FMOVS", m.mem(a), m.f(v))
	m.emit("VUXTL", fmt.Sprintf("V%d.B8", v), fmt.Sprintf("V%d.H8", v))
	m.emit("VUXTL", fmt.Sprintf("V%d.H4", v), fmt.Sprintf("V%d.S4", v))
}

func (m neon) gather(v vec, base gpr, offsets, _ vec) {
	for lane := range 4 {
		m.emit("VMOV", fmt.Sprintf("V%d.S[%d]", offsets, lane), m.r(arm64Spare))
		m.emit("ADD", m.r(base), m.r(arm64Spare))
		m.emit("VLD1", "("+m.r(arm64Spare)+")", fmt.Sprintf("V%d.S[%d]", v, lane))
	}
}
