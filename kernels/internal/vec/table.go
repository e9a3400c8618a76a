// Package vec is the kernels that go along vectors: element-wise, reducing, random and pixel ones,
// and the inner loops of the factorisations.
//
// It checks nothing. A call works on as many elements as its first slice has, and the other slices are at least
// as long. A result is the same slice as an operand, or does not overlap it.
//
// Any length will do, except for the calls that say that they take one piece: at most [LongestSweep] elements.
// Those go straight to the assembly, which matters on the short rows that an epilogue may have.
package vec

import (
	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/mem"
)

// Kernels is what an instruction set supplies for one element type. Each has a Go twin, which is its contract.
// The generator reads the kernels' arguments from this file.
type Kernels[T mem.Float] struct {
	lanes int // elements in a vector

	sigmoid, tanh, relu, gelu, silu                 func(dst, src []T)
	linearSlope, sigmoidSlope, tanhSlope, reluSlope func(delta, saved []T)
	geluSlope, siluSlope                            func(delta, saved []T)

	softmax func(dst, src []T)
	largest func(x []T) T
	expSum  func(dst, src []T, top T) T

	deviations func(x []T, centre T) (sum, squares T)
	normalise  func(dst, x, gain, bias []T, centre, rest, factor T)

	scale           func(x []T, alpha T)
	addScaled       func(dst, y, x []T, alpha T)
	swap            func(x, y []T)
	rotate          func(x, y []T, cos, sin T)
	dot             func(x, y []T) T
	squaredDistance func(x, y []T) T
	excess          func(x []T, low, high T) T  // assembly pads the last vector with zeros
	markNonzeros    func(masks []uint64, x []T) // assembly takes whole words only

	sumMagnitudes, largestMagnitude func(x []T) T
	addMagnitudes                   func(sums, x []T) T

	addRows func(dst []T, rows *T, stride int, factors *T, step, count int, alpha, gain T)
	dotRows func(dots *T, count int, rows *T, stride int, x []T)

	dotAndAddRows, dotAndAddEarlier func(x []T, y, rows *T, stride int, factors, dots *T)

	subtractSign func(w []T, step T)
	momentum     func(w, velocity []T, decay T)
	adam         func(args adamArgs[T])
	logisticLoss func(logits, targets []T) T
	squaredLoss  func(outputs, targets []T) T

	// Assembly has these for float32 only.
	bernoulli, addNormal, keepSome func(args randomArgs[T])
	widen                          func(dst []T, src []byte, gain T) // assembly takes whole vectors only
	resample                       func(args resampleArgs[T])

	// Assembly has these for float64 only.
	reflect       func(x []T, y, z *T, v1, v2, t0, t1, t2 T)
	rotateStrip   func(rotations []T, row *T, stride int)
	poleSums      func(d []T, z *T, at Point[T]) (value, derivative T)
	poleQuotients func(dst []T, d, z *T, at Point[T]) T
	poleRatios    func(products []T, d *T, at Point[T], pole, poleOffset T)
}

// A Point is a place among the poles of a secular equation, told from one of them so that its distances keep all their
// digits. The pole of d lies (d − Origin)·(Slope·d + Offset) − Shift beyond it.
type Point[T mem.Float] struct{ Origin, Slope, Offset, Shift T }

// An AdamStep is the constants of w = Keep·w − Rate·mean/(√square + Epsilon).
type AdamStep[T mem.Float] struct {
	MeanShare, SquareShare T // of the new gradient in each moment
	Epsilon, Rate, Keep    T
}

// adamArgs is a stretch of weights with their moments.
type adamArgs[T mem.Float] struct {
	w, gradient, mean, square []T
	AdamStep[T]
}

// randomArgs gives each element a random number that depends only on its position and the two keys.
type randomArgs[T mem.Float] struct {
	dst, src     []T
	positions    []uint32
	key, salt    uint32
	chance, gain T
}

// resampleArgs is an image and the points to read it at. Four bytes are read at each, from upper and from lower.
type resampleArgs[T mem.Float] struct {
	dst, x, y     []T
	upper, lower  []byte // the image from its first row, and from its second
	stride        T
	right, bottom T // the largest coordinates
	gain          T
}

var (
	singles [cpu.Sets]*Kernels[float32]
	doubles [cpu.Sets]*Kernels[float64]
)

// install is called at start-up for each instruction set in the build.
func install(set cpu.Set, single *Kernels[float32], double *Kernels[float64]) {
	singles[set] = single
	doubles[set] = double
}

// For returns the kernels of an instruction set that is in the build.
func For[T mem.Float](set cpu.Set) *Kernels[T] {
	return mem.Pick[Kernels[T]](singles[set], doubles[set])
}
