package main

import "fmt"

// avx512 keeps the tail as a mask in K1. It needs the F, DQ and VL extensions, and BMI2.
type avx512 struct{ x86 }

func newAVX512(f *asmFile, p precision) machine { return avx512{x86{f, p, 64}} }

func (avx512) vecs() int { return 32 }

func (m avx512) setTail(r gpr) {
	m.emit("MOVL", "$-1", x86Tail)
	m.emit("BZHIL", m.r(r), x86Tail, x86Tail)
	m.emit("KMOVW", x86Tail, "K1")
}

func (m avx512) loadTail(v vec, a address)  { m.emit(m.packed("VMOVU")+".Z", m.mem(a), "K1", m.v(v)) }
func (m avx512) storeTail(a address, v vec) { m.emit(m.packed("VMOVU"), m.v(v), "K1", m.mem(a)) }

func (m avx512) apply(op operation, v, a, b vec) {
	switch op {
	case opLess:
		m.emit(m.packed("VCMP"), x86LessThan, m.v(b), m.v(a), "K2")
		m.emit("VPMOVM2"+pick(m.precision, "D", "Q"), "K2", m.v(v))
	case opEvenBlocks:
		m.emit("VSHUFF32X4", "$0x88", m.v(b), m.v(a), m.v(v))
	case opOddBlocks:
		m.emit("VSHUFF32X4", "$0xdd", m.v(b), m.v(a), m.v(v))
	default:
		m.x86.apply(op, v, a, b)
	}
}

func (m avx512) reduce(op operation, v, spare vec) {
	m.emit("VEXTRACTF64X4", "$1", m.v(v), ymm(spare))
	m.emit(m.packed(x86Stems[op]), ymm(spare), ymm(v), ymm(v))
	m.emit("VEXTRACTF32X4", "$1", ymm(v), xmm(spare))
	m.emit(m.packed(x86Stems[op]), xmm(spare), xmm(v), xmm(v))
	m.reduceBlock(op, v, spare)
}

func (m avx512) nonzeroLanes(r gpr, v, _ vec) {
	m.emit("VPTESTM"+pick(m.precision, "D", "Q"), m.v(v), m.v(v), "K2")
	m.emit("KMOVW", "K2", m.r(r))
}

func (m avx512) gather(v vec, base gpr, offsets, _ vec) {
	m.zero(v)
	m.emit("KXNORW", "K0", "K0", "K2")
	m.emit("VPGATHERDD", fmt.Sprintf("(%s)(%s*1)", m.r(base), m.v(offsets)), "K2", m.v(v))
}

func (m avx512) mulAddBroadcast(sum, v vec, factor address) {
	m.emit(m.packed("VFMADD231")+".BCST", m.mem(factor), m.v(v), m.v(sum))
}
