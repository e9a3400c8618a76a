package main

import (
	"fmt"
	"math/bits"
)

// Kernels get R0 to R15. R18 and R27 to R30 belong to the platform and to Go.
const (
	arm64Tail  = "R19" // the tail's length in elements
	arm64Spare = gpr(20)
)

// arm64 is the scalar half of the NEON machine.
type arm64 struct {
	*asmFile
	precision
}

func (arm64) gprs() int      { return 16 }
func (arm64) r(r gpr) string { return fmt.Sprint("R", r) }

func (m arm64) mem(a address) string {
	if a.indexed {
		return fmt.Sprintf("(%s)(%s)", m.r(a.base), m.r(a.index))
	}
	return fmt.Sprintf("%d(%s)", a.offset, m.r(a.base))
}

// resolve adds an address up, for the instructions that take nothing but a base register.
func (m arm64) resolve(a address) address {
	if a.indexed {
		m.emit("ADD", m.r(a.index), m.r(a.base), m.r(arm64Spare))
	} else if a.offset != 0 {
		m.emit("ADD", immediate(a.offset), m.r(a.base), m.r(arm64Spare))
	} else {
		return a
	}
	return at(arm64Spare, 0)
}

func (m arm64) loadArg(r gpr, p param) {
	m.emit(map[int]string{1: "MOVBU", 8: "MOVD"}[p.size], p.String(), m.r(r))
}
func (m arm64) storeArg(p param, r gpr)         { m.emit("MOVD", m.r(r), p.String()) }
func (m arm64) loadSymbol(r gpr, symbol string) { m.emit("MOVD", "$"+symbol+"(SB)", m.r(r)) }
func (m arm64) set(r gpr, n int)                { m.emit("MOVD", immediate(n), m.r(r)) }
func (m arm64) move(r, from gpr)                { m.emit("MOVD", m.r(from), m.r(r)) }
func (m arm64) jump(label string)               { m.emit("B", label) }
func (m arm64) prefetch(a address)              { m.emit("PRFM", m.mem(a), "PLDL1KEEP") }
func (m arm64) ret()                            { m.emit("RET") }

func (m arm64) addImmediate(r gpr, n int) {
	if n < 0 {
		m.emit("SUB", immediate(-n), m.r(r))
	} else {
		m.emit("ADD", immediate(n), m.r(r))
	}
}

func (m arm64) advance(r, from, elements gpr) {
	m.emit("ADD", fmt.Sprintf("%s<<%d", m.r(elements), bits.TrailingZeros(uint(m.precision))), m.r(from), m.r(r))
}

func (m arm64) jumpIfBelow(r gpr, n int, label string) {
	m.emit("CMP", immediate(n), m.r(r))
	m.emit("BLT", label)
}

func (m arm64) jumpIfAtLeast(r gpr, n int, label string) {
	m.emit("CMP", immediate(n), m.r(r))
	m.emit("BGE", label)
}

func (m arm64) countDown(r gpr, label string) {
	m.emit("SUBS", "$1", m.r(r))
	m.emit("BNE", label)
}

func (m arm64) loadWord(r gpr, a address)          { m.emit("MOVD", m.mem(a), m.r(r)) }
func (m arm64) storeWord(a address, r gpr)         { m.emit("MOVD", m.r(r), m.mem(a)) }
func (m arm64) multiply(r, a, b gpr)               { m.emit("MUL", m.r(b), m.r(a), m.r(r)) }
func (m arm64) jumpIfZero(r gpr, label string)     { m.emit("CBZ", m.r(r), label) }
func (m arm64) jumpUnlessZero(r gpr, label string) { m.emit("CBNZ", m.r(r), label) }

func (m arm64) orShifted(r, bits gpr, shift int) {
	m.emit("ORR", fmt.Sprintf("%s<<%d", m.r(bits), shift), m.r(r))
}

func (m arm64) takeLowestBit(r, bits gpr) {
	m.emit("RBIT", m.r(bits), m.r(r))
	m.emit("CLZ", m.r(r), m.r(r))
	m.emit("SUB", "$1", m.r(bits), m.r(arm64Spare))
	m.emit("AND", m.r(arm64Spare), m.r(bits))
}
