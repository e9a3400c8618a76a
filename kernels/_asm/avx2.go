package main

import (
	"fmt"
	"math"
	"slices"
)

// avx2 keeps the tail as a mask in Y15 for loads and as a length for stores. It needs FMA and BMI1 too.
type avx2 struct{ x86 }

const avx2Mask = "Y15"

func newAVX2(f *asmFile, p precision) machine { return avx2{x86{f, p, 32}} }

func (avx2) vecs() int { return 15 }

func (m avx2) setTail(r gpr) {
	// The mask is a window on a vector of ones followed by a vector of zeros.
	window := m.intern(double, append(slices.Repeat([]uint64{math.MaxUint64}, 4), 0, 0, 0, 0)...)
	m.emit("LEAQ", fmt.Sprintf("%s+%d(SB)", constantPool, window+m.width), x86Tail)
	m.emit("NEGQ", m.r(r))
	m.emit("VMOVUPS", fmt.Sprintf("(%s)(%s*%d)", x86Tail, m.r(r), m.precision), avx2Mask)
	m.emit("IMUL3Q", immediate(-int(m.precision)), m.r(r), x86Tail)
}

func (m avx2) loadTail(v vec, a address) { m.emit(m.packed("VMASKMOV"), m.mem(a), avx2Mask, m.v(v)) }

// storeTail writes whole pieces, because AMD's masked stores are microcoded. Each bit of
// the tail's length in bytes calls for one piece, which starts where the higher bits end.
func (m avx2) storeTail(a address, v vec) {
	for size := m.width; size >= int(m.precision); size /= 2 {
		skip := m.newLabel("skip")
		m.emit("TESTQ", immediate(size), x86Tail)
		m.emit("JEQ", skip)
		switch size {
		case 32:
			m.store(a, v)
		case 16:
			m.emit("VMOVUPS", xmm(v), m.mem(a))
			m.emit("VEXTRACTF128", "$1", m.v(v), xmm(v))
		case 8:
			m.emit("MOVQ", x86Tail, x86Spare)
			m.emit("ANDQ", "$16", x86Spare)
			m.emit("VMOVSD", xmm(v), fmt.Sprintf("%s(%s*1)", m.mem(a), x86Spare))
			m.emit("VUNPCKHPD", xmm(v), xmm(v), xmm(v))
		case 4:
			m.emit("VMOVSS", xmm(v), fmt.Sprintf("%s(%s*1)", m.mem(at(a.base, a.offset-4)), x86Tail))
		}
		m.mark(skip)
	}
}

func (m avx2) apply(op operation, v, a, b vec) {
	switch op {
	case opLess:
		m.emit(m.packed("VCMP"), x86LessThan, m.v(b), m.v(a), m.v(v))
	case opEvenBlocks:
		m.emit("VPERM2F128", "$0x20", m.v(b), m.v(a), m.v(v))
	case opOddBlocks:
		m.emit("VPERM2F128", "$0x31", m.v(b), m.v(a), m.v(v))
	default:
		m.x86.apply(op, v, a, b)
	}
}

func (m avx2) reduce(op operation, v, spare vec) {
	m.emit("VEXTRACTF128", "$1", m.v(v), xmm(spare))
	m.emit(m.packed(x86Stems[op]), xmm(spare), xmm(v), xmm(v))
	m.reduceBlock(op, v, spare)
}

func (m avx2) nonzeroLanes(r gpr, v, spare vec) {
	m.zero(spare)
	m.emit("VPCMPEQ"+pick(m.precision, "D", "Q"), m.v(spare), m.v(v), m.v(v))
	m.emit(m.packed("VMOVMSK"), m.v(v), m.r(r))
	m.emit("XORL", immediate(pick(m.precision, 0xff, 0xf)), m.r(r))
}

func (m avx2) gather(v vec, base gpr, offsets, spare vec) {
	m.zero(v)
	m.emit("VPCMPEQD", m.v(spare), m.v(spare), m.v(spare))
	m.emit("VPGATHERDD", m.v(spare), fmt.Sprintf("(%s)(%s*1)", m.r(base), m.v(offsets)), m.v(v))
}
