package kernels

//go:generate go run -C _asm .

// routines is what an instruction set supplies for one precision. The generic files have each in Go.
// Kernels check nothing, and those with a count or a k need it to be at least 1.
type routines[T Float] struct {
	lanes     int               // elements in a vector
	tileCols  int               // width of a full tile and of a packed panel
	tiles     []tileKernel[T]   // full width, by rows−1
	edgeTiles [][]tileKernel[T] // by rows−1 and vectors−1
	rowCols   int               // width of row
	row       tileKernel[T]     // one wide row, for matrix-vector products
	dots      []dotKernels[T]   // by columns−1

	packRows, transposeSquares, transposeEdges func(moveArgs[T])

	sigmoid, tanh, relu, softmax                    func(dst, src []T)
	linearSlope, sigmoidSlope, tanhSlope, reluSlope func(delta, y []T)
	largest                                         func(x []T) T
	expSum                                          func(dst, src []T, top T) T

	scale           func(x []T, alpha T)
	addScaled       func(dst, y, x []T, alpha T)
	dot             func(x, y []T) T
	squaredDistance func(x, y []T) T
	excess          func(x []T, low, high T) T
	peak            func(rounds int)

	sparse       []func(sparseArgs[T]) // by vectors−1
	markNonzeros func(masks []uint64, x []T)

	subtractSign func(w []T, step T)
	momentum     func(w, velocity []T, decay T)
	adam         func(adamArgs[T])
	logisticLoss func(logits, targets []T) T

	// These are used in single precision only.
	bernoulli, addNormal, keepSome func(randomArgs[T])
	widen                          func(dst []T, src []byte, gain T)
	resample                       func(resampleArgs[T])
}

// A tileKernel computes C = alpha·A·B + beta·C for count tiles, as sums of outer products.
type tileKernel[T Float] func(tileArgs[T])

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

	alpha, beta         T
	scales, accumulates bool // alpha is not 1; beta is not 0
}

// dotKernels compute C = alpha·A·Bᵀ + beta·C for count tiles, as inner products of rows.
type dotKernels[T Float] struct {
	rows         int // height of tall
	tall, single func(dotArgs[T])
}

// dotArgs locates the operands of dotKernels.
type dotArgs[T Float] struct {
	a, b, c []T

	k                      int
	aRow, bRow, cRow, cCol int
	count                  int
	aStep, bStep, cStep    int

	alpha, beta         T
	scales, accumulates bool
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

// sparseArgs locates the operands of a kernel that computes count rows of C = alpha·A·B + beta·C.
// It reads A only where masks has a bit set: bit i of a row's word w stands for column 64w + i.
type sparseArgs[T Float] struct {
	a, b, c []T
	masks   []uint64

	words, maskRow         int
	aRow, aCol, bRow, cRow int
	count, tail            int

	alpha, beta         T
	scales, accumulates bool
	skipsEmpty          bool // beta is 1, so a row without bits is left alone
}

// adamArgs is a stretch of weights with their moments, and one step's constants.
type adamArgs[T Float] struct {
	w, gradient, mean, square []T

	meanShare, squareShare T // of the new gradient in each moment
	epsilon, rate, keep    T
}

// randomArgs gives each element a random number that depends only on its position and the two keys.
type randomArgs[T Float] struct {
	dst, src     []T
	positions    []uint32
	key, salt    uint32
	chance, gain T
}

// resampleArgs is an image and the points to read it at. Four bytes are read at each, from upper and from lower.
type resampleArgs[T Float] struct {
	dst, x, y     []T
	upper, lower  []byte // the image from its first row, and from its second
	stride        T
	right, bottom T // the largest coordinates
	gain          T
}

// longestSweep is the most elements that one call of a vector kernel gets, since the collector cannot preempt assembly.
const longestSweep = 1 << 14
