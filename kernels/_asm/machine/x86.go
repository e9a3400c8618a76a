package machine

import (
	"cmp"
	"fmt"
)

// R15 comes last because dynamic linking overwrites it when a symbol is loaded, which kernels do first.
var x86Registers = []string{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R15"}

// x86Tail holds the tail's length in bytes.
const x86Tail = "R14"

// x86 is what AVX2 and AVX-512 share.
type x86 struct {
	*File
	Precision
	width int // of a vector, in bytes
}

func (x86) GPRs() int          { return len(x86Registers) }
func (m x86) VectorBytes() int { return m.width }

func (x86) r(r GPR) string   { return x86Registers[r] }
func (m x86) v(v Vec) string { return fmt.Sprint(map[int]string{32: "Y", 64: "Z"}[m.width], v) }
func xmm(v Vec) string       { return fmt.Sprint("X", v) }
func ymm(v Vec) string       { return fmt.Sprint("Y", v) }

func (m x86) mem(a Address) string {
	if a.indexed {
		return fmt.Sprintf("%d(%s)(%s*1)", a.offset, m.r(a.base), m.r(a.index))
	}
	return fmt.Sprintf("%d(%s)", a.offset, m.r(a.base))
}

// packed and scalar complete a mnemonic for the precision.
func (m x86) packed(stem string) string { return stem + Pick(m.Precision, "PS", "PD") }
func (m x86) scalar(stem string) string { return stem + Pick(m.Precision, "SS", "SD") }

func (m x86) LoadArg(r GPR, p Param) {
	m.emit(map[int]string{1: "MOVBQZX", 8: "MOVQ"}[p.size], p.String(), m.r(r))
}
func (m x86) StoreArg(p Param, r GPR)         { m.emit("MOVQ", m.r(r), p.String()) }
func (m x86) LoadSymbol(r GPR, symbol string) { m.emit("LEAQ", symbol+"(SB)", m.r(r)) }
func (m x86) Set(r GPR, n int)                { m.emit("MOVQ", immediate(n), m.r(r)) }
func (m x86) Move(r, from GPR)                { m.emit("MOVQ", m.r(from), m.r(r)) }
func (m x86) AddImmediate(r GPR, n int)       { m.emit("ADDQ", immediate(n), m.r(r)) }
func (m x86) Jump(label string)               { m.emit("JMP", label) }
func (m x86) Prefetch(a Address)              { m.emit("PREFETCHT0", m.mem(a)) }

func (m x86) Advance(r, from, elements GPR) {
	m.emit("LEAQ", fmt.Sprintf("(%s)(%s*%d)", m.r(from), m.r(elements), m.Precision), m.r(r))
}

func (m x86) JumpIfBelow(r GPR, n int, label string) {
	m.emit("CMPQ", m.r(r), immediate(n))
	m.emit("JLT", label)
}

func (m x86) JumpIfAtLeast(r GPR, n int, label string) {
	m.emit("CMPQ", m.r(r), immediate(n))
	m.emit("JGE", label)
}

func (m x86) CountDown(r GPR, label string) {
	m.emit("DECQ", m.r(r))
	m.emit("JNE", label)
}

func (m x86) Ret() {
	m.emit("VZEROUPPER")
	m.emit("RET")
}

func (m x86) Load(v Vec, a Address)       { m.emit("VMOVUPS", m.mem(a), m.v(v)) }
func (m x86) Store(a Address, v Vec)      { m.emit("VMOVUPS", m.v(v), m.mem(a)) }
func (m x86) Broadcast(v Vec, a Address)  { m.emit(m.scalar("VBROADCAST"), m.mem(a), m.v(v)) }
func (m x86) BroadcastArg(v Vec, p Param) { m.emit(m.scalar("VBROADCAST"), p.String(), m.v(v)) }
func (m x86) Splat(v Vec)                 { m.emit(m.scalar("VBROADCAST"), xmm(v), m.v(v)) }
func (m x86) LoadFactor(v Vec, a Address) { m.Broadcast(v, a) }
func (m x86) MulAddFactor(sum, v, f Vec)  { m.MulAdd(sum, v, f) }
func (m x86) StoreFirst(a Address, v Vec) { m.emit(m.scalar("VMOV"), xmm(v), m.mem(a)) }
func (m x86) ReturnFirst(p Param, v Vec)  { m.emit(m.scalar("VMOV"), xmm(v), p.String()) }
func (m x86) Zero(v Vec)                  { m.emit("VXORPS", xmm(v), xmm(v), xmm(v)) }
func (m x86) CopyVec(v, from Vec)         { m.emit("VMOVAPS", m.v(from), m.v(v)) }
func (m x86) MulAdd(sum, a, b Vec)        { m.emit(m.packed("VFMADD231"), m.v(b), m.v(a), m.v(sum)) }

func (m x86) MulAddFrom(sum Vec, v Address, factor Vec) {
	m.emit(m.packed("VFMADD231"), m.mem(v), m.v(factor), m.v(sum))
}

func (m x86) MulAddOverFrom(v, factor Vec, addend Address) {
	m.emit(m.packed("VFMADD213"), m.mem(addend), m.v(factor), m.v(v))
}

func (m x86) MulAddOver(v, factor, addend Vec) {
	m.emit(m.packed("VFMADD213"), m.v(addend), m.v(factor), m.v(v))
}

func (m x86) Shift(v, from Vec, bits int) {
	stem := "VPSLL"
	if bits < 0 {
		stem, bits = "VPSRL", -bits
	}
	m.emit(stem+Pick(m.Precision, "D", "Q"), immediate(bits), m.v(from), m.v(v))
}

var x86Stems = map[Operation]string{
	OpAdd: "VADD", OpSub: "VSUB", OpMul: "VMUL", OpDiv: "VDIV", OpMin: "VMIN", OpMax: "VMAX",
	OpAnd: "VAND", OpOr: "VOR", OpXor: "VXOR", OpZipLow: "VUNPCKL", OpZipHigh: "VUNPCKH",
}

// x86LessThan is VCMPPS's predicate for an ordered, quiet a < b.
const x86LessThan = "$0x11"

var x86Integers = map[Operation]string{OpAdd32: "VPADDD", OpMul32: "VPMULLD", OpMax32: "VPMAXSD"}

func (m x86) mnemonic(op Operation) string { return cmp.Or(x86Integers[op], m.packed(x86Stems[op])) }

func (m x86) onThree(mnemonic string, v, a, b Vec) { m.emit(mnemonic, m.v(b), m.v(a), m.v(v)) }

func (m x86) Apply(op Operation, v, a, b Vec) {
	switch op {
	case OpSqrt:
		m.emit(m.packed("VSQRT"), m.v(a), m.v(v))
	case OpToFloat:
		m.emit("VCVTDQ2PS", m.v(a), m.v(v))
	default:
		m.onThree(m.mnemonic(op), v, a, b)
	}
}

// reduceBlock folds the lanes of v's lowest 128 bits.
func (m x86) reduceBlock(op Operation, v, spare Vec) {
	m.emit("VUNPCKHPD", xmm(v), xmm(v), xmm(spare))
	m.emit(m.mnemonic(op), xmm(spare), xmm(v), xmm(v))
	if m.Precision == Single {
		m.emit("VMOVSHDUP", xmm(v), xmm(spare))
		m.emit(m.mnemonic(op), xmm(spare), xmm(v), xmm(v))
	}
}

func (m x86) LoadWord(r GPR, a Address)  { m.emit("MOVQ", m.mem(a), m.r(r)) }
func (m x86) StoreWord(a Address, r GPR) { m.emit("MOVQ", m.r(r), m.mem(a)) }
func (m x86) LoadBytes(v Vec, a Address) { m.emit("VPMOVZXBD", m.mem(a), m.v(v)) }

func (m x86) OrShifted(r, bits GPR, shift int) {
	m.emit("SHLQ", immediate(shift), m.r(bits))
	m.emit("ORQ", m.r(bits), m.r(r))
}

func (m x86) TakeLowestBit(r, bits GPR) {
	m.emit("TZCNTQ", m.r(bits), m.r(r))
	m.emit("BLSRQ", m.r(bits), m.r(bits))
}

func (m x86) Multiply(r, a, b GPR) {
	if r != a {
		m.Move(r, a)
	}
	m.emit("IMULQ", m.r(b), m.r(r))
}

func (m x86) JumpIfZero(r GPR, label string) {
	m.emit("TESTQ", m.r(r), m.r(r))
	m.emit("JEQ", label)
}

func (m x86) JumpUnlessZero(r GPR, label string) {
	m.emit("TESTQ", m.r(r), m.r(r))
	m.emit("JNE", label)
}
