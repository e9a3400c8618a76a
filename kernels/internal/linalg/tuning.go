package linalg

// This file is every block size and threshold of the package. Most fix the order of some sum.

const (
	// halvingUnit is a whole number of vectors with any instruction set, so that halves have no ragged edge.
	halvingUnit = 16

	// elementsPerNanosecond is about how fast a thread goes through a matrix. It does termsPerElement
	// times as many multiplications, if it meets each element often. These decide the threads.
	elementsPerNanosecond, termsPerElement = 4, 8
	// Up to cachedElements may be in L2, and fetching them from there would cost another thread more than one pass.
	cachedElements = 1 << 17
	// sharedElements are a task of a pass over a matrix. A copy takes at least copiedRows, to use whole cache lines.
	sharedElements, copiedRows = 1 << 14, 32
)

// Strips of columns.
const (
	// A matrix is cut into strips from leastStripped columns, unless it has more than strippedAspect rows for each.
	leastStripped, strippedAspect = 96, 4
	// There are wantedStrips, as long as that leaves them from narrowestStrip to widestStrip columns.
	wantedStrips, narrowestStrip, widestStrip = 8, 128, 256
	// stripUnit is a cache line of float64.
	stripUnit = 8
)

// Vectors.
const (
	// copiedElements of a strided vector are a task.
	copiedElements = 2048
	// A matrix of up to unplannedElements has multiplied a vector in not much more than the time
	// for a product's plan, unless its rows are under shortestRow.
	unplannedElements, shortestRow = 1 << 15, 8
	// A result up to dottedSide is found by inner products, if they have dottedDepth for each of its rows.
	dottedSide, dottedDepth = 4, 10
)

// Sweeps of rows.
const (
	// sweptPartRows are the least that repay a sum of their own, and mostSweptParts bounds the work of adding those up.
	sweptPartRows, mostSweptParts = 96, 16
	// SweptBandRows are dealt out at a time: whole groups of rows, and whole stripes of a product.
	SweptBandRows = 24
)

// Products with mostly zeros.
const (
	// probedSide is the shortest side from which skipping zeros can repay finding them.
	probedSide = 16
	// Of so many probes, at most so many are nonzero where the sparse method is surely faster.
	probes, mostNonzeroProbes = 32, 6
)

// Symmetric matrices.
const (
	// wholeUpdateOrder is the largest triangle that is updated as a square, which wastes less than more calls would.
	wholeUpdateOrder = 64
	// shortUpdateDepth is the longest k for which such a square has one thread, and goes in stairs of stairRows.
	shortUpdateDepth, stairRows = 256, 24
	// mirroredOrder and mirroredDepth are the least for which mirroring an element is quicker than summing its terms.
	mirroredOrder, mirroredDepth = 96, 64
	// filledOrder is the largest diagonal block that is filled in for a product, which keeps it in L2.
	filledOrder = 256
	// filledOrderPerVector keeps it smaller for few vectors, since filling it in costs more than using it once.
	filledOrderPerVector = 32
)

// Triangular matrices.
const (
	// TinyOrder is the most rows and columns of the vectors for which plain loops do all the work.
	TinyOrder = 8
	// A triangle up to stripOrder is applied to stripVectors at a time, within L2.
	stripOrder, stripVectors = 128, 64
	// rowOrder is the largest triangle that goes through a strip row by row, within L1.
	rowOrder = 32
	// A strip under narrowStrip has too few sums for that to be fast, and takes narrowRowOrder.
	narrowStrip, narrowRowOrder = 24, 16
	// fewVectors that lie as rows do not repay turning them over.
	fewVectors = 3
	// A triangle up to groupedOrder is applied to a vector by one thread, groupOrder rows at a time.
	groupedOrder, groupOrder = 256, 4
	// elementOrder is the largest triangle that is copied element by element.
	elementOrder = 16
	// invertedCols of an inverse are solved for together, or half as many where strips would be too few.
	invertedCols = 64
)

// Complex matrices.
const (
	// A factor is written out as a real one expandedDepth rows at a time, or more up to expandedElements.
	expandedDepth, expandedElements = 128, 4096
	// sharedComplexTerms are the least that repay a second thread.
	sharedComplexTerms = 64_000
	// complexOrder is the largest triangle that is updated as a square, or applied row by row.
	complexOrder = 32
	// turnedRows are filled together from a transposed matrix, so that each of its cache lines is fetched once.
	turnedRows = 8
)

// Factorisations.
const (
	// choleskyOrder is the largest block that is factorised row by row, within L1.
	choleskyOrder = 64
	// luPanel and qrLeaf are the most columns that are factorised one by one.
	luPanel, qrLeaf = 16, 16
	// luElements of a wider block stay in L1 too.
	luElements = 64 * 64
	// qrChunk is a task's share of a column of such a leaf, all of which stays in L2 between its two uses.
	qrChunk = 2048
)

// reflectorsPerBlock returns how many are applied together to a matrix. A wider block costs
// more to set up, but makes faster products, and fewer passes over a matrix that is not in the cache.
func reflectorsPerBlock(rows, cols int) int {
	const nearElements = 1 << 20
	switch {
	case cols <= 32, cols <= 128 && rows <= nearElements/cols:
		return 16
	case cols <= 300:
		return 32
	case cols <= 1200:
		return 48
	default:
		return 96
	}
}

// pivotRatio is how many times its first element another may be in a vector that is reflected as it is.
const pivotRatio = 16
