package kernels

import (
	"github.com/quern/quern/kernels/internal/tiny"
	"github.com/quern/quern/kernels/internal/vec"
)

//go:generate go run -C _asm .

// routines is what an instruction set supplies for one precision. generic.go has each kernel in Go, which is its
// contract. Kernels check nothing, and those with a count or a k need it to be at least 1.
// They leave their arguments as they are, and are given them by mem.OnStack. The generator reads those from this file.
type routines[T Float] struct {
	tuning
	vec  *vec.Kernels[T]
	tiny *tiny.Kernels[T]

	lanes        int               // elements in a vector
	tileCols     int               // width of a full tile and of a packed panel: BLIS's NR
	tiles        []tileKernel[T]   // full width, by rows−1; their number is BLIS's MR
	packedTiles  []tileKernel[T]   // the same for a packed B; they prefetch only once in packedSteps
	copyingTiles []tileKernel[T]   // the same, and they pack their panel of B into ahead
	edgeTiles    [][]tileKernel[T] // by rows−1 and vectors−1; narrow ones may be taller than a full one
	rowCols      int               // width of row
	row          tileKernel[T]     // one wide row, for matrix-vector products
	// sweep adds alpha·A·B to one row of C, for count times sweptRows of B. The row has k whole vectors and a tail.
	sweep  tileKernel[T]
	dots   []dotKernels[T]   // by columns−1
	sparse []sparseKernel[T] // by vectors−1

	packRows         func(args *moveArgs[T])
	transposeSquares func(args *moveArgs[T]) // of lanes×lanes
	transposeEdges   func(args *moveArgs[T]) // up to that size

	multipliers []multiplier[T]                     // float32 only; a later one is faster
	integers    [len(precisionNames)]*multiplier[T] // the one in use for each precision, or nil
	atAnySize   bool                                // tests run those where they would not pay

	peak func(rounds int) // twelve independent FMAs a round, on registers; nil in Go
}

// These are built into the kernels.
const packedSteps, sweptRows = 4, 8

// blend is how a kernel's sums go into C: as alpha·sum + beta·C.
type blend[T Float] struct {
	alpha, beta               T
	scales, accumulates, adds bool // alpha is not 1; beta is not 0; beta is 1
}

func (b *blend[T]) set(alpha, beta T) {
	b.alpha, b.beta = alpha, beta
	b.scales = alpha != 1
	b.accumulates = beta != 0
	b.adds = beta == 1
}

// A tileKernel computes C = alpha·A·B + beta·C for count tiles, as sums of outer products.
type tileKernel[T Float] func(args *tileArgs[T])

// tileArgs locates the operands of a tileKernel. All distances are in elements.
// A may have any layout and B any row stride, so packed and unpacked operands share the kernels.
type tileArgs[T Float] struct {
	a, b, c []T
	ahead   []T // one cache line is prefetched for each step along k

	k                                int
	aRow, aCol, bRow, cRow, aheadRow int
	count                            int
	aStep, bStep, cStep, aheadStep   int // from one tile to the next
	tail                             int // elements in an edge tile's last vector

	blend[T]
}

// A dotKernel computes C = alpha·A·Bᵀ + beta·C for count tiles, as inner products of rows.
type dotKernel[T Float] func(args *dotArgs[T])

// dotKernels are those of one width.
type dotKernels[T Float] struct {
	rows         int // height of tall
	tall, single dotKernel[T]
}

// dotArgs locates the operands of a dotKernel.
type dotArgs[T Float] struct {
	a, b, c []T

	k                      int
	aRow, bRow, cRow, cCol int
	count                  int
	aStep, bStep, cStep    int

	blend[T]
}

// moveArgs describes count blocks of rows×cols source elements to copy.
type moveArgs[T Float] struct {
	dst, src         []T
	rows, cols       int
	dstRow, srcRow   int
	count            int
	dstStep, srcStep int
	ahead            int // how far beyond each read to prefetch
}

// A sparseKernel computes count rows of C = alpha·A·B + beta·C.
type sparseKernel[T Float] func(args *sparseArgs[T])

// sparseArgs locates the operands of a sparseKernel.
// A is read only where masks has a bit set: bit i of a row's word w stands for column 64w + i.
type sparseArgs[T Float] struct {
	a, b, c []T
	masks   []uint64

	words, maskRow         int
	aRow, aCol, bRow, cRow int
	count, tail            int

	blend[T] // if beta is 1, a row without bits is left alone
}

// A multiplier is the kernels of a product in integers.
type multiplier[T Float] struct {
	coding
	needsDots bool // VNNI or SDOT

	// quantiseRows codes rows of A. Each becomes its words, its scale, and minus its integer for zero.
	// quantiseCols codes whole panels of B. Each becomes rows of words, a row of scales and, for Int8, one of sums.
	quantiseRows, quantiseCols quantiser[T]
	// tiles, by rows−1 and vectors−1, multiply those. Their k counts steps, and they all have a tail.
	tiles [][]tileKernel[T]
}

// A coding says how numbers become integers, and how those lie in words of 32 bits, which are stored as float32.
// Of n words, word w holds elements w, w + n and so on, the first in its lowest bits.
type coding struct {
	terms           int // in a word
	stepWords       int // in a tile's step along k
	lowest, highest int // of A
	limit           int // of B's magnitudes
}

// A quantiser codes count rows, or count panels.
type quantiser[T Float] func(args *quantiseArgs[T])

// quantiseArgs locates the operands of a quantiser.
type quantiseArgs[T Float] struct {
	dst, src []T

	words, depth     int // depth is that of the terms in all words
	srcRow, termStep int // for a panel: from one row to the next, and over as many as there are words
	count            int
	dstStep, srcStep int
}
