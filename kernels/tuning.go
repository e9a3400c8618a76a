package kernels

import "github.com/quern/quern/internal/cpu"

// This file is every block size and threshold of the products and of sharing work among threads.
// The tile's shape is the generator's, and the length of a vector kernel's call is package vec's.
// internal/linalg and gonumblas, which lie above, each have a tuning.go for their own.
//
// A number in the first two parts fixes the order of a sum, so changing it changes results' last bits.
// One in the later parts changes only the speed, unless it says otherwise.

// Part 1: what differs by instruction set.

type tuning struct {
	// plannedL1 and plannedL2 are the bytes of cache that are usual with the instruction set. Plans go by these
	// and not by the real ones, which differ even between the cores of one CPU.
	plannedL1, plannedL2 int
	// widePanels is whether a row of a panel spans more than two cache lines,
	// so that little is wasted when it is read unaligned and far from the next.
	widePanels bool
	// inPlaceBytes is the largest block of A for which a wide B is not packed. That block has to stay in L2.
	inPlaceBytes int
	// deepPanels is the most panels that get longDepth, since they still fit L2.
	deepPanels int
	// uncopiedRows is the most rows of A that do not repay copying a narrow panel on the way.
	uncopiedRows int
	// blockQuarters of L2 hold a block. The rest is for the other operands, and for a core's other hardware thread.
	blockQuarters int
	// twoPorts is whether vectors are added only where they are multiplied. Int16 without VNNI is then no faster
	// than FMA, and serves only to halve packed weights.
	twoPorts bool
}

func narrowTuning(uncopiedRows int) tuning {
	return tuning{
		plannedL1:     32 << 10,
		plannedL2:     512 << 10,
		uncopiedRows:  uncopiedRows,
		blockQuarters: 2,
	}
}

var tunings = [cpu.Sets]tuning{
	cpu.Generic: narrowTuning(64),
	cpu.AVX2:    narrowTuning(18),
	cpu.NEON:    narrowTuning(18),
	cpu.AVX512: {
		plannedL1:     48 << 10,
		plannedL2:     1 << 20,
		widePanels:    true,
		inPlaceBytes:  (1 << 20) * 2 / 5,
		deepPanels:    2,
		blockQuarters: 3,
		twoPorts:      true,
	},
}

// Part 2: the choice of a method, and of its depth along k (BLIS's KC).

const (
	// usualDepthBytes makes a tile's trip to C a small part of its time.
	usualDepthBytes = 2048
	// longDepthBytes is for a B so narrow that a block this deep still fits L2.
	longDepthBytes = 8192
	// dotsDepthBytes is for inner products with a group of rows that would not fit L1 at that depth.
	dotsDepthBytes = 5120
	// cacheableBytes is the size of an operand beyond which it probably comes from main memory.
	cacheableBytes = 8 << 20

	// thinVectors is the width of C, in vectors, under which outer products leave too many lanes empty.
	thinVectors = 2
	// reductionVectors is how many vectors of an inner product cost as much as adding up its lanes.
	reductionVectors = 4
	// colsPerWastedLane is the most columns for each empty lane at which inner products win.
	colsPerWastedLane = 3
	// flippedVectors, along k, and flippedAspect, rows for each column, are the least that repay turning C over.
	// With both factors transposed, the aspect is that of k to the rows.
	flippedVectors, flippedAspect = 4, 4
	// flippedDepthPerCol is the same along k for each column, since a wider C gains less.
	flippedDepthPerCol = 2
	// flippedWaste is the most columns for each empty one at which tiles lose to the other way round.
	flippedWaste = 8
	// flippedRows of C are turned over at a time, which keeps them in cache.
	flippedRows = 512
	// flatRows is the most rows of A for which inner products beat turning a transposed B over.
	flatRows = 40
	// flatRowsPerVector is how many such rows each vector along k repays, as each row has its own lanes to add up.
	flatRowsPerVector = 2

	// streamedRows is the most rows of A for which only reading B counts.
	streamedRows = 4
	// streamedDepth is as many rows of B as the hardware prefetches at once from main memory.
	streamedDepth = 16
	// cachedStreamDepth is the same from L3, or for a transposed A.
	cachedStreamDepth = 32
	// streamedElements is the least of B that repays a call.
	streamedElements = 8192

	// shortDepth is the longest k for which a call and a prefetch would cost as much as the tile.
	// smallDepth is the same for a C that has at most so many rows, or twice as many columns.
	shortDepth, smallDepth = 16, 64

	// The next few are for narrow panels.
	// smallFactorBytes is the size up to which factors stay in L2, and need neither copies nor prefetches,
	// unless B's rows are a multiple of crowdedLineBytes, and so share few of L1's sets.
	smallFactorBytes, crowdedLineBytes = 112 << 10, 1024
	// directDepth and copiedDepth keep a panel of B in L1.
	directDepth, copiedDepth = 256, 384
	// transposedDepth keeps the cache lines of a transposed A's stripe there.
	transposedDepth = 256
	// shallowDepth keeps most of a transposed A there too, beside a copied panel, if it has at most shallowRows.
	shallowDepth, shallowRows = 112, 96
	// copiedRows is the most rows of A that stay in L2 while the panels pass.
	// Under copiedCols it is half that, since few panels then share the cost of fetching them.
	copiedRows, copiedCols = 256, 128
	// narrowPanels is the most that meet a transposed A so seldom that only reading it counts,
	// if its stored rows are from pagedBytes long, and so have a page nearly to themselves.
	narrowPanels, pagedBytes = 2, 2048

	// The next two are for wide panels.
	// inPlaceRows is the most rows of A that do not repay packing B, which costs as much as about ten of them.
	inPlaceRows = 64
	// inPlaceRowsInL1 is the same for a B that fits L1, where it is read almost as fast as a packed one.
	inPlaceRowsInL1 = 256

	// inPlaceDepth is how many rows of an unpacked panel stay in L1.
	inPlaceDepth = 128
	// leastInPlaceDepth keeps the trips to C in bounds where rows of B crowd into few of L2's sets.
	leastInPlaceDepth = 64
	// crowdedRowBytes is the power of two beyond which rows' lengths crowd no further: a page.
	crowdedRowBytes = 4096
	// inPlaceShareOfL2 divides L2 for an unpacked panel, and leaves the rest to A and to the next panel.
	inPlaceShareOfL2 = 2
	// oneStreamLines is the length, in cache lines, up to which the rows of B are read as one stream.
	oneStreamLines = 2

	// raggedShare divides a vector for the most last columns that go by inner products, and not by a tile.
	raggedShare = 4
	// raggedRows and raggedVectors, along k, are the least that repay this second pass over A.
	raggedRows, raggedVectors = 32, 2

	// smallSide is the most rows and columns of a C that is too small to share, so that k is cut instead.
	smallSide = 128
	// halvedDepth is the length of a part of k from which two halves repay adding up their results.
	halvedDepth = 1536
	// halvedTerms is the same for its multiplications, which have to be worth two threads.
	halvedTerms = 1 << 20
	// mostParts bounds the memory for those results.
	mostParts = 32

	// densestSparse is the share of nonzeros at which a sparse product, with a load for each FMA, only ties.
	densestSparse = 0.55
	// sampledRows are enough to show that data is dense, when their share of nonzeros is above densestSample.
	// It should not pay for marking the rest.
	sampledRows, densestSample = 4, 0.875
	// sparseVectors is the least width of C with enough sums to hide the work of finding each nonzero.
	sparseVectors = 4
	// turningRows is how many rows of a dense product take as long as turning a transposed B over.
	turningRows = 10
	// sparseReuseRows is the fewest rows of A that repay keeping a strip of B in L1.
	sparseReuseRows = 8
	// sparseDeepWords is the depth for fewer, in words of masks. It spares them trips to C.
	sparseDeepWords = 16

	// integerDepth is the most terms whose sum can neither overflow in Int16, nor outgrow a float32's digits in Int8.
	// integerDepthUnit is a multiple of every tile's step.
	integerDepth, integerDepthUnit = 512, 16
	// Integers gain nothing on a product with only so many rows, columns or terms, even if its other sides are long:
	// coding B, coding A or scaling the sums then costs all that they save.
	integerRows, integerCols, integerTerms = 22, 16, 20
	// copiedIntegerCols adds to those columns if A is copied first. integerRowTerms is what each of its rows costs.
	copiedIntegerCols, integerRowTerms = 20, 1000
	// int16Gain and int8Gain are their speeds over that of floats, and dotsGain what VNNI or SDOT adds.
	int16Gain, int8Gain, dotsGain = 1.5, 2.2, 1.4
)

// Part 3: blocks of rows and columns (BLIS's MC and NC), which may follow the real caches.

const (
	// largestL2Bytes is the most that is counted on. It bounds the scratch memory.
	largestL2Bytes = 2 << 20
	// widestBlock, in columns, bounds the time in one call of assembly.
	widestBlock = 2048
	// outerBlockBytes is a block in an L3 that keeps up with the tiles. A tall A, from outerBlockRows,
	// then comes from memory less often, and L2 is free for the core's other hardware thread.
	outerBlockBytes, outerBlockRows = 2 << 20, 500
	// directBytes is the size of a block of B for package tiny. Longer rows of C count for more than staying in L1.
	directBytes = 128 << 10
	// directCopyBytes is the same for a transposed B, whose copy is then written and read in L1.
	directCopyBytes = 16 << 10

	// turnedDepth and turnedPanels are the depth above which, and the width from which,
	// a transposed A is read often enough to repay turning it over first.
	turnedDepth, turnedPanels = 32, 12

	// stripesPerCall and stepsPerCall, along k, bound the time in one call that runs down a single panel.
	stripesPerCall, stepsPerCall = 16, 8192
	// termsPerCall does so for package tiny.
	termsPerCall = 1 << 18
	// sweptStride is the stride of A, in depths, up to which a stripe is prefetched as one run with its gaps.
	sweptStride = 2

	// dotsShareOfL2 divides L2 for a batch of rows, which stays there while each group of columns passes over it.
	dotsShareOfL2 = 8
	// dotsRowsPerCall bounds the time in one call.
	dotsRowsPerCall = 1024
	// dotsRowUnit is a multiple of every height that an inner-product tile has, so only the last batch has a rest.
	dotsRowUnit = 60

	// sparseRowsPerCall bounds the time in one call.
	sparseRowsPerCall = 128

	// integerBlockBytes of coded A stay in L2 while the panels pass.
	integerBlockBytes = 160 << 10
	// codedCols of B are coded at a time, so that their floats are still in L2 for the second pass.
	codedCols = 64
	// codedRows of a transposed A are turned over at a time, in L1.
	codedRows = 16
	// directStride is the longest row of a B that is coded where it lies. Longer ones are packed first.
	directStride = 256

	// streamAheadBytes is how far a single stripe prefetches a coded B.
	streamAheadBytes = 2048

	// packedSide is the side of the squares that Pack copies, so that each is a short call within L2.
	packedSide = 256
	// packAheadRows and transposeAheadSquares are how far copies prefetch, to hide the way from memory.
	packAheadRows, transposeAheadSquares = 3, 2

	// epilogueBytes is the length of row from which the hardware prefetches an epilogue's other operands.
	epilogueBytes = 1024
)

// Part 4: sharing among threads.

const (
	// fmasPerCycle and cyclesPerNanosecond are those of a usual core, for estimates of time.
	fmasPerCycle, cyclesPerNanosecond = 2, 3
	// tasksPerThread is the most that a product is cut into. Two slow threads in eight then cost little.
	tasksPerThread = 8
	// leastSliceCycles and slicingCost keep that from slowing a team down whose threads are all alike.
	leastSliceCycles, slicingCost = 100_000, 0.015
	// A block of longBlockCycles is likely to meet another process or a slower core, and may pay longSlicingCost.
	longBlockCycles, longSlicingCost = 50e6, 0.035
	// leastProductCycles is what even the smallest product of a batch takes.
	leastProductCycles = 16
	// leastProductsPerThread is the fewest large products of a batch that keep a team evenly busy.
	leastProductsPerThread = 4
	// summedPerTask is the least elements of the parts' results that repay another thread for adding them up.
	summedPerTask = 8192
	// elementCost is what moving an element of an operand costs, in multiplications.
	elementCost = 2
	// rowCost and colCost are what fetching a row of A or a column of B costs a thread, in multiplications by it.
	rowCost, colCost = 8, 16
	// inPlaceColCost is lower, because the column is not packed.
	inPlaceColCost = 4
	// codedRowCost and codedColCost are rowCost and colCost with the coding as integers, in multiplications of floats.
	codedRowCost, codedColCost = 10, 18
	// ownedRows is the fewest rows for each thread that repay its fetching all of a packed B.
	ownedRows, ownedIntegerRows = 32, 64
	// inPlaceVectors is the width of the narrowest panel whose sums hide the latency of FMA.
	inPlaceVectors = 2
	// contestedLineCycles is what it costs to write a cache line that another core is writing.
	contestedLineCycles = 200
	// A block of C up to asideBytes that is written more than asidePasses times is kept away from its neighbours.
	asideBytes, asidePasses = 32 << 10, 2
	// tallestTask, in rows, bounds the memory for a copy of A.
	tallestTask = 1100
	// vectorsPerYield are about a millisecond of multiplications, after which a long product yields its processor.
	vectorsPerYield = 6 << 20

	// passCycles and curveCycles are about what a row, and each vector of it, cost in Activate and its like.
	passCycles, curveCycles = 40, 8

	// vectorTasks is the most stretches that long vectors are cut into. Unlike the rest
	// of this part it fixes the order of a sum, Dot's, and so does not follow the threads.
	vectorTasks = 32
)

// Part 5: scripts. The first group fixes the order of sums.

const (
	// panelVectors is the width of a panel of weights: the sums of a sparse strip on AVX2.
	// With leastPanelCols, a row of it is at least four cache lines.
	panelVectors, leastPanelCols = 8, 64
	// mostStackedRows is the largest batch that stays in L2 from one panel to the next.
	mostStackedRows = 384
	// mostSummedRows is the largest batch whose few outputs are summed from each panel's inputs.
	// A larger one gives each thread enough rows to repay fetching all the weights.
	mostSummedRows = 64
	// mostDottedRows is the largest batch that does not repay turning the weights over.
	mostDottedRows = 6
	// copiedPanelRows is the fewest rows that repay copying a panel of weights on the way.
	copiedPanelRows = 72

	// leastTaskRows and leastTaskCycles are what repays a task of its own.
	leastTaskRows, leastTaskCycles = 4, 4000
	// forwardOverheadRows and updateOverheadRows are how many rows cost as much as fetching a task's B.
	forwardOverheadRows, updateOverheadRows = 4, 12
	// owningGain is the share of the time that cutting a panel has to save, since its threads then share the weights.
	owningGain = 0.1
	// refereedCycles is the longest script that threads far apart may make slower.
	refereedCycles = 3_000_000
	// rowCycles and elementsPerCycle estimate the calls that go row by row.
	rowCycles, elementsPerCycle = 100, 4
)

// In an epilogue, a call for each short row costs more than its arithmetic, so rows without gaps are joined.
const (
	narrowCols   = 64  // from here a row pays for its own call
	joinedRows   = 4   // fewer do not repay repeating the bias
	joinedLength = 256 // elements, which are kept on the stack
)
