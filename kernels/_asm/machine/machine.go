// Package machine writes Go assembly. Each instruction set is a [Machine], and a [Function] hands out its registers.
package machine

import "slices"

// An InstructionSet is a machine and the width of its GEMM tile.
type InstructionSet struct {
	Name        string // as package cpu spells it
	FileSuffix  string
	TileVectors int
	Multipliers []Multiplier // of integers; a later one is faster
	newMachine  func(*File, Precision) Machine
}

// InstructionSets lists those that get assembly.
var InstructionSets = []InstructionSet{
	{"AVX2", "_amd64", 2, x86Multipliers, newAVX2},
	{"AVX512", "_avx512_amd64", 4, slices.Concat(x86Multipliers, vnniMultipliers), newAVX512},
	{"NEON", "_arm64", 4, neonMultipliers, newNEON},
}

// VectorBytes returns the size of a vector register.
func (s InstructionSet) VectorBytes() int { return s.newMachine(nil, Single).VectorBytes() }

// Vecs returns how many vector registers a kernel may use.
func (s InstructionSet) Vecs() int { return s.newMachine(nil, Single).Vecs() }

// A GPR is a general register, counted from 0.
type GPR int

// A Vec is a vector register, counted from 0.
type Vec int

// An Address is base + index + offset, in bytes. Only x86 has an index and an offset together.
type Address struct {
	base, index GPR
	indexed     bool
	offset      int
}

// At returns the address base + offset.
func At(base GPR, offset int) Address { return Address{base: base, offset: offset} }

// Plus returns an address that is so many bytes further on.
func (a Address) Plus(bytes int) Address {
	a.offset += bytes
	return a
}

// Indexed returns the address base + index.
func Indexed(base, index GPR) Address { return Address{base: base, index: index, indexed: true} }

// An Operation works on two vectors, or on one where it says so.
type Operation int

// The operations.
const (
	OpAdd Operation = iota
	OpSub
	OpMul
	OpDiv
	OpMin  // NaN if the second operand is
	OpMax  // NaN if the second operand is
	OpLess // all ones where a < b, else zero
	OpSqrt // of a
	OpAnd
	OpOr
	OpXor
	OpAdd32 // on 32-bit integers
	OpMul32
	OpMax32
	OpToFloat // of a
	OpZipLow  // interleaves the low halves of each 128-bit block
	OpZipHigh
	OpEvenBlocks // a's even 128-bit blocks, then b's
	OpOddBlocks
)

// A Machine writes the instructions of one instruction set at one precision.
// The kernels are described once, in its terms.
type Machine interface {
	scalarUnit
	vectorUnit
	bitUnit
	pixelUnit
}

// A scalarUnit does the counting, addressing and branching.
type scalarUnit interface {
	GPRs() int
	mem(a Address) string
	LoadArg(r GPR, p Param)
	StoreArg(p Param, r GPR)
	LoadSymbol(r GPR, symbol string)
	Set(r GPR, n int)
	Move(r, from GPR)
	AddImmediate(r GPR, n int)
	// Advance sets r to from plus a number of elements.
	Advance(r, from, elements GPR)
	Jump(label string)
	JumpIfBelow(r GPR, n int, label string)
	JumpIfAtLeast(r GPR, n int, label string)
	// CountDown decrements r and jumps unless that leaves zero.
	CountDown(r GPR, label string)
	Prefetch(a Address)
	Ret()
}

// A vectorUnit does the arithmetic.
type vectorUnit interface {
	Vecs() int
	VectorBytes() int
	Load(v Vec, a Address)
	Store(a Address, v Vec)

	// SetTail makes the tail r elements long, from one to a whole vector. It may change r.
	SetTail(r GPR)
	// LoadTail zeroes the lanes past the tail and does not touch their memory.
	LoadTail(v Vec, a Address)
	// ForTail writes code that stores tails. It may call body for each length, with one branch in front of them all.
	ForTail(body func())
	// StoreTail is for the body of ForTail. It may change v.
	StoreTail(a Address, v Vec)

	Broadcast(v Vec, a Address)
	BroadcastArg(v Vec, p Param)
	// Splat copies lane 0 to every lane.
	Splat(v Vec)
	// LoadFactor loads one element in the form that MulAddFactor wants; lane 0 holds it.
	LoadFactor(v Vec, a Address)
	MulAddFactor(sum, v, factor Vec)
	StoreFirst(a Address, v Vec)
	ReturnFirst(p Param, v Vec)

	Zero(v Vec)
	CopyVec(v, from Vec)
	Apply(op Operation, v, a, b Vec)
	// MulAdd adds a·b to sum, rounding once.
	MulAdd(sum, a, b Vec)
	// Shift moves each lane's bits left, or right if bits is negative.
	Shift(v, from Vec, bits int)
	// Reduce folds v's lanes into lane 0 with OpAdd, OpMax or OpMax32.
	Reduce(op Operation, v, spare Vec)
}

// A bitUnit builds and walks the 64-bit masks that mark a sparse matrix's nonzero elements.
type bitUnit interface {
	LoadWord(r GPR, a Address)
	StoreWord(a Address, r GPR)
	// NonzeroLanes gives r a bit for each lane of v that has any bit set. It may change v and spare.
	NonzeroLanes(r GPR, v, spare Vec)
	// OrShifted sets r |= bits << shift. It may change bits.
	OrShifted(r, bits GPR, shift int)
	// TakeLowestBit clears the lowest set bit of bits, and gives r its position.
	TakeLowestBit(r, bits GPR)
	Multiply(r, a, b GPR)
	JumpIfZero(r GPR, label string)
	JumpUnlessZero(r GPR, label string)
}

// A pixelUnit reads bytes into 32-bit lanes.
type pixelUnit interface {
	// LoadBytes puts one byte in each lane.
	LoadBytes(v Vec, a Address)
	// Gather puts in each lane the four bytes at base plus that lane of offsets. All three registers differ.
	Gather(v Vec, base GPR, offsets, spare Vec)
}

// A FactorOverwriter can set v = v·factor + addend, which saves Horner's rule a copy at each step.
type FactorOverwriter interface {
	MulAddOver(v, factor, addend Vec)
}

// A MemoryBroadcaster can multiply by an element in memory, which saves an instruction where it is used once.
type MemoryBroadcaster interface {
	MulAddBroadcast(sum, v Vec, factor Address)
}

// A MemoryMultiplier can take a vector from memory, likewise.
type MemoryMultiplier interface {
	MulAddFrom(sum Vec, v Address, factor Vec)
	MulAddOverFrom(v, factor Vec, addend Address)
}
