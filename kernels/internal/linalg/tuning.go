package linalg

// This file is every block size and threshold of the package. Most fix the order of some sum.

const (
	// halvingUnit is a whole number of vectors with any instruction set, so that halves have no ragged edge.
	halvingUnit = 16

	// swappedElements are exchanged at a time: enough for copy's wide moves, and few enough to clear on the stack.
	swappedElements = 128
)

// Symmetric matrices.
const (
	// wholeUpdateOrder is the largest triangle that is updated as a square, which wastes less than more calls would.
	wholeUpdateOrder = 64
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
	stripOrder, stripVectors = 64, 128
	// stripTermsPerNanosecond is about how fast a strip goes, which decides the threads.
	stripTermsPerNanosecond = 4
	// rowOrder is the largest triangle that goes through a strip row by row, being too small to repay a product.
	rowOrder = 6
	// So few columns or rows go element by element, because the calls for a strip would cost more than they save.
	fewColumns, fewRows = 15, 31
	// elementOrder is the largest triangle that does so. For more than elementVectors, products pay from half of that.
	elementOrder, elementVectors = 16, 4
)
