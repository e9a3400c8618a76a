package machine

import (
	"fmt"
	"math/bits"
)

// Kernels get R0 to R15. R18 and R27 to R30 belong to the platform and to Go.
const (
	arm64Tail  = "R19" // the tail's length in elements
	arm64Spare = GPR(20)
)

// arm64 is the scalar half of the NEON machine.
type arm64 struct {
	*File
	Precision
}

func (arm64) GPRs() int      { return 16 }
func (arm64) r(r GPR) string { return fmt.Sprint("R", r) }

func (m arm64) mem(a Address) string {
	if a.indexed {
		return fmt.Sprintf("(%s)(%s)", m.r(a.base), m.r(a.index))
	}
	return fmt.Sprintf("%d(%s)", a.offset, m.r(a.base))
}

// resolve adds an address up, for the instructions that take nothing but a base register.
func (m arm64) resolve(a Address) Address {
	if a.indexed {
		m.emit("ADD", m.r(a.index), m.r(a.base), m.r(arm64Spare))
	} else if a.offset != 0 {
		m.emit("ADD", immediate(a.offset), m.r(a.base), m.r(arm64Spare))
	} else {
		return a
	}
	return At(arm64Spare, 0)
}

func (m arm64) LoadArg(r GPR, p Param) {
	m.emit(map[int]string{1: "MOVBU", 8: "MOVD"}[p.size], p.String(), m.r(r))
}
func (m arm64) StoreArg(p Param, r GPR)         { m.emit("MOVD", m.r(r), p.String()) }
func (m arm64) LoadSymbol(r GPR, symbol string) { m.emit("MOVD", "$"+symbol+"(SB)", m.r(r)) }
func (m arm64) Set(r GPR, n int)                { m.emit("MOVD", immediate(n), m.r(r)) }
func (m arm64) Move(r, from GPR)                { m.emit("MOVD", m.r(from), m.r(r)) }
func (m arm64) Jump(label string)               { m.emit("B", label) }
func (m arm64) Prefetch(a Address)              { m.emit("PRFM", m.mem(a), "PLDL1KEEP") }
func (m arm64) Ret()                            { m.emit("RET") }

func (m arm64) AddImmediate(r GPR, n int) {
	if n < 0 {
		m.emit("SUB", immediate(-n), m.r(r))
	} else {
		m.emit("ADD", immediate(n), m.r(r))
	}
}

func (m arm64) Advance(r, from, elements GPR) {
	m.emit("ADD", fmt.Sprintf("%s<<%d", m.r(elements), bits.TrailingZeros(uint(m.Precision))), m.r(from), m.r(r))
}

func (m arm64) JumpIfBelow(r GPR, n int, label string) {
	m.emit("CMP", immediate(n), m.r(r))
	m.emit("BLT", label)
}

func (m arm64) JumpIfAtLeast(r GPR, n int, label string) {
	m.emit("CMP", immediate(n), m.r(r))
	m.emit("BGE", label)
}

func (m arm64) CountDown(r GPR, label string) {
	m.emit("SUBS", "$1", m.r(r))
	m.emit("BNE", label)
}

func (m arm64) LoadWord(r GPR, a Address)          { m.emit("MOVD", m.mem(a), m.r(r)) }
func (m arm64) StoreWord(a Address, r GPR)         { m.emit("MOVD", m.r(r), m.mem(a)) }
func (m arm64) Multiply(r, a, b GPR)               { m.emit("MUL", m.r(b), m.r(a), m.r(r)) }
func (m arm64) JumpIfZero(r GPR, label string)     { m.emit("CBZ", m.r(r), label) }
func (m arm64) JumpUnlessZero(r GPR, label string) { m.emit("CBNZ", m.r(r), label) }

func (m arm64) OrShifted(r, bits GPR, shift int) {
	m.emit("ORR", fmt.Sprintf("%s<<%d", m.r(bits), shift), m.r(r))
}

func (m arm64) TakeLowestBit(r, bits GPR) {
	m.emit("RBIT", m.r(bits), m.r(r))
	m.emit("CLZ", m.r(r), m.r(r))
	m.emit("SUB", "$1", m.r(bits), m.r(arm64Spare))
	m.emit("AND", m.r(arm64Spare), m.r(bits))
}
