package machine

import (
	"fmt"
	"math"
	"slices"
)

// avx2 keeps the tail as a mask in Y15 for loads and as a length for stores. It needs FMA and BMI1 too.
type avx2 struct {
	x86
	tailBytes *int // in the body of ForTail
}

const avx2Mask = "Y15"

func newAVX2(f *File, p Precision) Machine { return avx2{x86{f, p, 32}, new(int)} }

func (avx2) Vecs() int { return 15 }

func (m avx2) SetTail(r GPR) {
	// The mask is a window on a vector of ones followed by a vector of zeros.
	window := m.intern(Double, append(slices.Repeat([]uint64{math.MaxUint64}, 4), 0, 0, 0, 0)...)
	m.emit("LEAQ", fmt.Sprintf("%s+%d(SB)", constantPool, window+m.width), x86Tail)
	m.emit("NEGQ", m.r(r))
	m.emit("VMOVUPS", fmt.Sprintf("(%s)(%s*%d)", x86Tail, m.r(r), m.Precision), avx2Mask)
	m.emit("IMUL3Q", immediate(-int(m.Precision)), m.r(r), x86Tail)
}

func (m avx2) LoadTail(v Vec, a Address) { m.emit(m.packed("VMASKMOV"), m.mem(a), avx2Mask, m.v(v)) }

// ForTail branches on the length, because AMD's masked stores are microcoded.
func (m avx2) ForTail(body func()) {
	done := m.newLabel("stored")
	lanes, partial := m.width/int(m.Precision), m.newLabel("partial")
	m.emit("CMPQ", x86Tail, immediate(m.width))
	m.emit("JNE", partial)
	m.forLengths(lanes, lanes, done, body)
	m.mark(partial)
	m.forLengths(1, lanes-1, done, body)
	m.mark(done)
}

func (m avx2) forLengths(low, high int, done string, body func()) {
	if low == high {
		*m.tailBytes = low * int(m.Precision)
		body()
		*m.tailBytes = 0
		m.Jump(done)
		return
	}
	middle := (low + high) / 2
	longer := m.newLabel("longer")
	m.emit("CMPQ", x86Tail, immediate(middle*int(m.Precision)))
	m.emit("JGT", longer)
	m.forLengths(low, middle, done, body)
	m.mark(longer)
	m.forLengths(middle+1, high, done, body)
}

// StoreTail writes a piece for each bit of the length in bytes, and moves the rest of v down.
func (m avx2) StoreTail(a Address, v Vec) {
	left := *m.tailBytes
	switch left {
	case 0:
		panic("StoreTail outside ForTail")
	case m.width:
		m.Store(a, v)
		return
	}
	for _, piece := range []struct {
		bytes    int
		store    string
		moveDown []string
	}{
		{16, "VMOVUPS", []string{"VEXTRACTF128", "$1", m.v(v), xmm(v)}},
		{8, "VMOVSD", []string{"VUNPCKHPD", xmm(v), xmm(v), xmm(v)}},
		{4, "VMOVSS", nil},
	} {
		if left < piece.bytes {
			continue
		}
		m.emit(piece.store, xmm(v), m.mem(a))
		a.offset += piece.bytes
		left -= piece.bytes
		if left > 0 {
			m.emit(piece.moveDown[0], piece.moveDown[1:]...)
		}
	}
}

func (m avx2) Apply(op Operation, v, a, b Vec) {
	switch op {
	case OpLess:
		m.emit(m.packed("VCMP"), x86LessThan, m.v(b), m.v(a), m.v(v))
	case OpEvenBlocks:
		m.emit("VPERM2F128", "$0x20", m.v(b), m.v(a), m.v(v))
	case OpOddBlocks:
		m.emit("VPERM2F128", "$0x31", m.v(b), m.v(a), m.v(v))
	default:
		m.x86.Apply(op, v, a, b)
	}
}

func (m avx2) Reduce(op Operation, v, spare Vec) {
	m.emit("VEXTRACTF128", "$1", m.v(v), xmm(spare))
	m.emit(m.mnemonic(op), xmm(spare), xmm(v), xmm(v))
	m.reduceBlock(op, v, spare)
}

func (m avx2) NonzeroLanes(r GPR, v, spare Vec) {
	m.Zero(spare)
	m.emit("VPCMPEQ"+Pick(m.Precision, "D", "Q"), m.v(spare), m.v(v), m.v(v))
	m.emit(m.packed("VMOVMSK"), m.v(v), m.r(r))
	m.emit("XORL", immediate(Pick(m.Precision, 0xff, 0xf)), m.r(r))
}

func (m avx2) Gather(v Vec, base GPR, offsets, spare Vec) {
	m.Zero(v)
	m.emit("VPCMPEQD", m.v(spare), m.v(spare), m.v(spare))
	m.emit("VPGATHERDD", m.v(spare), fmt.Sprintf("(%s)(%s*1)", m.r(base), m.v(offsets)), m.v(v))
}
