package main

import "fmt"

// R15 comes last because dynamic linking overwrites it when a symbol is loaded, which kernels do first.
var x86Registers = []string{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R15"}

const (
	x86Tail  = "R14" // the tail's length in bytes
	x86Spare = "R15" // storeTail may overwrite it, so a kernel that fills all registers keeps it for an inner loop
)

// x86 is what AVX2 and AVX-512 share.
type x86 struct {
	*asmFile
	precision
	width int // of a vector, in bytes
}

func (x86) gprs() int          { return len(x86Registers) }
func (m x86) vectorBytes() int { return m.width }

func (x86) r(r gpr) string   { return x86Registers[r] }
func (m x86) v(v vec) string { return fmt.Sprint(map[int]string{32: "Y", 64: "Z"}[m.width], v) }
func xmm(v vec) string       { return fmt.Sprint("X", v) }
func ymm(v vec) string       { return fmt.Sprint("Y", v) }

func (m x86) mem(a address) string {
	if a.indexed {
		return fmt.Sprintf("%d(%s)(%s*1)", a.offset, m.r(a.base), m.r(a.index))
	}
	return fmt.Sprintf("%d(%s)", a.offset, m.r(a.base))
}

// packed and scalar complete a mnemonic for the precision.
func (m x86) packed(stem string) string { return stem + pick(m.precision, "PS", "PD") }
func (m x86) scalar(stem string) string { return stem + pick(m.precision, "SS", "SD") }

func (m x86) loadArg(r gpr, p param) {
	m.emit(map[int]string{1: "MOVBQZX", 8: "MOVQ"}[p.size], p.String(), m.r(r))
}
func (m x86) storeArg(p param, r gpr)         { m.emit("MOVQ", m.r(r), p.String()) }
func (m x86) loadSymbol(r gpr, symbol string) { m.emit("LEAQ", symbol+"(SB)", m.r(r)) }
func (m x86) set(r gpr, n int)                { m.emit("MOVQ", immediate(n), m.r(r)) }
func (m x86) move(r, from gpr)                { m.emit("MOVQ", m.r(from), m.r(r)) }
func (m x86) addImmediate(r gpr, n int)       { m.emit("ADDQ", immediate(n), m.r(r)) }
func (m x86) jump(label string)               { m.emit("JMP", label) }
func (m x86) prefetch(a address)              { m.emit("PREFETCHT0", m.mem(a)) }

func (m x86) advance(r, from, elements gpr) {
	m.emit("LEAQ", fmt.Sprintf("(%s)(%s*%d)", m.r(from), m.r(elements), m.precision), m.r(r))
}

func (m x86) jumpIfBelow(r gpr, n int, label string) {
	m.emit("CMPQ", m.r(r), immediate(n))
	m.emit("JLT", label)
}

func (m x86) jumpIfAtLeast(r gpr, n int, label string) {
	m.emit("CMPQ", m.r(r), immediate(n))
	m.emit("JGE", label)
}

func (m x86) countDown(r gpr, label string) {
	m.emit("DECQ", m.r(r))
	m.emit("JNE", label)
}

func (m x86) ret() {
	m.emit("VZEROUPPER")
	m.emit("RET")
}

func (m x86) load(v vec, a address)       { m.emit("VMOVUPS", m.mem(a), m.v(v)) }
func (m x86) store(a address, v vec)      { m.emit("VMOVUPS", m.v(v), m.mem(a)) }
func (m x86) broadcast(v vec, a address)  { m.emit(m.scalar("VBROADCAST"), m.mem(a), m.v(v)) }
func (m x86) broadcastArg(v vec, p param) { m.emit(m.scalar("VBROADCAST"), p.String(), m.v(v)) }
func (m x86) splat(v vec)                 { m.emit(m.scalar("VBROADCAST"), xmm(v), m.v(v)) }
func (m x86) loadFactor(v vec, a address) { m.broadcast(v, a) }
func (m x86) mulAddFactor(sum, v, f vec)  { m.mulAdd(sum, v, f) }
func (m x86) storeFirst(a address, v vec) { m.emit(m.scalar("VMOV"), xmm(v), m.mem(a)) }
func (m x86) returnFirst(p param, v vec)  { m.emit(m.scalar("VMOV"), xmm(v), p.String()) }
func (m x86) zero(v vec)                  { m.emit("VXORPS", xmm(v), xmm(v), xmm(v)) }
func (m x86) copyVec(v, from vec)         { m.emit("VMOVAPS", m.v(from), m.v(v)) }
func (m x86) mulAdd(sum, a, b vec)        { m.emit(m.packed("VFMADD231"), m.v(b), m.v(a), m.v(sum)) }

func (m x86) mulAddOver(v, factor, addend vec) {
	m.emit(m.packed("VFMADD213"), m.v(addend), m.v(factor), m.v(v))
}

func (m x86) shift(v, from vec, bits int) {
	stem := "VPSLL"
	if bits < 0 {
		stem, bits = "VPSRL", -bits
	}
	m.emit(stem+pick(m.precision, "D", "Q"), immediate(bits), m.v(from), m.v(v))
}

var x86Stems = map[operation]string{
	opAdd: "VADD", opSub: "VSUB", opMul: "VMUL", opDiv: "VDIV", opMin: "VMIN", opMax: "VMAX",
	opAnd: "VAND", opOr: "VOR", opXor: "VXOR", opZipLow: "VUNPCKL", opZipHigh: "VUNPCKH",
}

// x86LessThan is VCMPPS's predicate for an ordered, quiet a < b.
const x86LessThan = "$0x11"

func (m x86) apply(op operation, v, a, b vec) {
	switch op {
	case opSqrt:
		m.emit(m.packed("VSQRT"), m.v(a), m.v(v))
	case opAdd32:
		m.emit("VPADDD", m.v(b), m.v(a), m.v(v))
	case opMul32:
		m.emit("VPMULLD", m.v(b), m.v(a), m.v(v))
	default:
		m.emit(m.packed(x86Stems[op]), m.v(b), m.v(a), m.v(v))
	}
}

// reduceBlock folds the lanes of v's lowest 128 bits.
func (m x86) reduceBlock(op operation, v, spare vec) {
	m.emit("VUNPCKHPD", xmm(v), xmm(v), xmm(spare))
	m.emit(m.packed(x86Stems[op]), xmm(spare), xmm(v), xmm(v))
	if m.precision == single {
		m.emit("VMOVSHDUP", xmm(v), xmm(spare))
		m.emit(m.packed(x86Stems[op]), xmm(spare), xmm(v), xmm(v))
	}
}

func (m x86) loadWord(r gpr, a address)  { m.emit("MOVQ", m.mem(a), m.r(r)) }
func (m x86) storeWord(a address, r gpr) { m.emit("MOVQ", m.r(r), m.mem(a)) }
func (m x86) loadBytes(v vec, a address) { m.emit("VPMOVZXBD", m.mem(a), m.v(v)) }

func (m x86) orShifted(r, bits gpr, shift int) {
	m.emit("SHLQ", immediate(shift), m.r(bits))
	m.emit("ORQ", m.r(bits), m.r(r))
}

func (m x86) takeLowestBit(r, bits gpr) {
	m.emit("TZCNTQ", m.r(bits), m.r(r))
	m.emit("BLSRQ", m.r(bits), m.r(bits))
}

func (m x86) multiply(r, a, b gpr) {
	if r != a {
		m.move(r, a)
	}
	m.emit("IMULQ", m.r(b), m.r(r))
}

func (m x86) jumpIfZero(r gpr, label string) {
	m.emit("TESTQ", m.r(r), m.r(r))
	m.emit("JEQ", label)
}

func (m x86) jumpUnlessZero(r gpr, label string) {
	m.emit("TESTQ", m.r(r), m.r(r))
	m.emit("JNE", label)
}
