package machine

import "fmt"

// avx512 keeps the tail as a mask in K1. It needs the F, DQ, BW and VL extensions, and BMI2.
type avx512 struct{ x86 }

func newAVX512(f *File, p Precision) Machine { return avx512{x86{f, p, 64}} }

func (avx512) Vecs() int { return 32 }

func (m avx512) SetTail(r GPR) {
	m.emit("MOVL", "$-1", x86Tail)
	m.emit("BZHIL", m.r(r), x86Tail, x86Tail)
	m.emit("KMOVW", x86Tail, "K1")
}

func (avx512) ForTail(body func())          { body() }
func (m avx512) LoadTail(v Vec, a Address)  { m.emit(m.packed("VMOVU")+".Z", m.mem(a), "K1", m.v(v)) }
func (m avx512) StoreTail(a Address, v Vec) { m.emit(m.packed("VMOVU"), m.v(v), "K1", m.mem(a)) }

func (m avx512) Apply(op Operation, v, a, b Vec) {
	switch op {
	case OpLess:
		m.emit(m.packed("VCMP"), x86LessThan, m.v(b), m.v(a), "K2")
		m.emit("VPMOVM2"+Pick(m.Precision, "D", "Q"), "K2", m.v(v))
	case OpEvenBlocks:
		m.emit("VSHUFF32X4", "$0x88", m.v(b), m.v(a), m.v(v))
	case OpOddBlocks:
		m.emit("VSHUFF32X4", "$0xdd", m.v(b), m.v(a), m.v(v))
	default:
		m.x86.Apply(op, v, a, b)
	}
}

func (m avx512) Reduce(op Operation, v, spare Vec) {
	m.emit("VEXTRACTF64X4", "$1", m.v(v), ymm(spare))
	m.emit(m.mnemonic(op), ymm(spare), ymm(v), ymm(v))
	m.emit("VEXTRACTF32X4", "$1", ymm(v), xmm(spare))
	m.emit(m.mnemonic(op), xmm(spare), xmm(v), xmm(v))
	m.reduceBlock(op, v, spare)
}

func (m avx512) NonzeroLanes(r GPR, v, _ Vec) {
	m.emit("VPTESTM"+Pick(m.Precision, "D", "Q"), m.v(v), m.v(v), "K2")
	m.emit("KMOVW", "K2", m.r(r))
}

func (m avx512) Gather(v Vec, base GPR, offsets, _ Vec) {
	m.Zero(v)
	m.emit("KXNORW", "K0", "K0", "K2")
	m.emit("VPGATHERDD", fmt.Sprintf("(%s)(%s*1)", m.r(base), m.v(offsets)), "K2", m.v(v))
}

func (m avx512) MulAddBroadcast(sum, v Vec, factor Address) {
	m.emit(m.packed("VFMADD231")+".BCST", m.mem(factor), m.v(v), m.v(sum))
}
