package main

// A gpr is a general register and a vec a vector register, both counted from 0.
type (
	gpr int
	vec int
)

// An address is base + index + offset, in bytes. It has an index or an offset, not both.
type address struct {
	base, index gpr
	indexed     bool
	offset      int
}

func at(base gpr, offset int) address { return address{base: base, offset: offset} }
func indexed(base, index gpr) address { return address{base: base, index: index, indexed: true} }

// An operation works on two vectors, or on one where it says so.
type operation int

const (
	opAdd operation = iota
	opSub
	opMul
	opDiv
	opMin  // NaN if the second operand is
	opMax  // NaN if the second operand is
	opLess // all ones where a < b, else zero
	opSqrt // of a
	opAnd
	opOr
	opXor
	opAdd32 // on 32-bit integers
	opMul32
	opZipLow // interleaves the low halves of each 128-bit block
	opZipHigh
	opEvenBlocks // a's even 128-bit blocks, then b's
	opOddBlocks
)

// A machine writes the instructions of one instruction set at one precision.
// The kernels are described once, in its terms.
type machine interface {
	scalarUnit
	vectorUnit
	bitUnit
	pixelUnit
}

// A scalarUnit does the counting, addressing and branching.
type scalarUnit interface {
	gprs() int
	loadArg(r gpr, p param)
	storeArg(p param, r gpr)
	loadSymbol(r gpr, symbol string)
	set(r gpr, n int)
	move(r, from gpr)
	addImmediate(r gpr, n int)
	// advance sets r to from plus a number of elements.
	advance(r, from, elements gpr)
	jump(label string)
	jumpIfBelow(r gpr, n int, label string)
	jumpIfAtLeast(r gpr, n int, label string)
	// countDown decrements r and jumps unless that leaves zero.
	countDown(r gpr, label string)
	prefetch(a address)
	ret()
}

// A vectorUnit does the arithmetic.
type vectorUnit interface {
	vecs() int
	vectorBytes() int
	load(v vec, a address)
	store(a address, v vec)

	// setTail makes the tail r elements long, from one to a whole vector. It may change r.
	setTail(r gpr)
	// loadTail zeroes the lanes past the tail and does not touch their memory.
	loadTail(v vec, a address)
	// storeTail may change v.
	storeTail(a address, v vec)

	broadcast(v vec, a address)
	broadcastArg(v vec, p param)
	// splat copies lane 0 to every lane.
	splat(v vec)
	// loadFactor loads one element in the form that mulAddFactor wants; lane 0 holds it.
	loadFactor(v vec, a address)
	mulAddFactor(sum, v, factor vec)
	storeFirst(a address, v vec)
	returnFirst(p param, v vec)

	zero(v vec)
	copyVec(v, from vec)
	apply(op operation, v, a, b vec)
	// mulAdd adds a·b to sum, rounding once.
	mulAdd(sum, a, b vec)
	// shift moves each lane's bits left, or right if bits is negative.
	shift(v, from vec, bits int)
	// reduce folds v's lanes into lane 0 with opAdd or opMax.
	reduce(op operation, v, spare vec)
}

// A bitUnit builds and walks the 64-bit masks that mark a sparse matrix's nonzero elements.
type bitUnit interface {
	loadWord(r gpr, a address)
	storeWord(a address, r gpr)
	// nonzeroLanes gives r a bit for each lane of v that has any bit set. It may change v and spare.
	nonzeroLanes(r gpr, v, spare vec)
	// orShifted sets r |= bits << shift. It may change bits.
	orShifted(r, bits gpr, shift int)
	// takeLowestBit clears the lowest set bit of bits, and gives r its position.
	takeLowestBit(r, bits gpr)
	multiply(r, a, b gpr)
	jumpIfZero(r gpr, label string)
	jumpUnlessZero(r gpr, label string)
}

// A pixelUnit reads bytes into 32-bit lanes.
type pixelUnit interface {
	// loadBytes puts one byte in each lane.
	loadBytes(v vec, a address)
	// gather puts in each lane the four bytes at base plus that lane of offsets. All three registers differ.
	gather(v vec, base gpr, offsets, spare vec)
}

// A factorOverwriter can set v = v·factor + addend, which saves Horner's rule a copy at each step.
type factorOverwriter interface {
	mulAddOver(v, factor, addend vec)
}

// A memoryBroadcaster can multiply by an element in memory, which saves an instruction where it is used once.
type memoryBroadcaster interface {
	mulAddBroadcast(sum, v vec, factor address)
}
