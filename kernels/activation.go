package kernels

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// An Activation is the function that a layer applies to each of its outputs.
type Activation uint8

// The activations. Softmax is not among them, since it needs a whole row.
const (
	Linear Activation = iota
	Logistic
	HyperbolicTangent
	ReLU
)

var activationNames = []string{"linear", "sigmoid", "tanh", "relu"}

// ParseActivation returns the activation named linear, sigmoid, tanh or relu.
func ParseActivation(name string) (Activation, error) {
	if i := slices.Index(activationNames, name); i >= 0 {
		return Activation(i), nil
	}
	return 0, fmt.Errorf("unknown activation %q: choose from %s", name, strings.Join(activationNames, ", "))
}

// String returns the name that [ParseActivation] takes.
func (f Activation) String() string {
	f.check()
	return activationNames[f]
}

func (f Activation) check() {
	if f > ReLU {
		panic(fmt.Sprintf("kernels: f is %d, which is no activation", uint8(f)))
	}
}

// activation returns f's kernels, of which Linear has only the slope.
func (r *routines[T]) activation(f Activation) (function, slope func(dst, src []T)) {
	switch f {
	case Logistic:
		return r.sigmoid, r.sigmoidSlope
	case HyperbolicTangent:
		return r.tanh, r.tanhSlope
	case ReLU:
		return r.relu, r.reluSlope
	default:
		return nil, r.linearSlope
	}
}

// Sigmoid sets dst[i] = 1/(1 + exp(−src[i])), to within 4 ULP; a result too small to be
// a normal number may be 0. The slices have one length, and are the same or do not overlap.
func Sigmoid(dst, src []float32) { sweep(chosen.single.sigmoid, dst, src) }

// Sigmoid64 is [Sigmoid] in double precision.
func Sigmoid64(dst, src []float64) { sweep(chosen.double.sigmoid, dst, src) }

// Tanh sets dst[i] = tanh(src[i]), to within 4 ULP.
// The slices have one length, and are the same or do not overlap.
func Tanh(dst, src []float32) { sweep(chosen.single.tanh, dst, src) }

// Tanh64 is [Tanh] in double precision.
func Tanh64(dst, src []float64) { sweep(chosen.double.tanh, dst, src) }

// Softmax sets dst to the probabilities for one row of logits. A logit of −Inf gets exactly 0.
// A row that is all −Inf, or holds NaN or +Inf, becomes NaN.
// The slices have one length, and are the same or do not overlap.
func Softmax(dst, src []float32) { chosen.single.softmaxRow(dst, src) }

// Softmax64 is [Softmax] in double precision.
func Softmax64(dst, src []float64) { chosen.double.softmaxRow(dst, src) }

func (r *routines[T]) softmaxRow(dst, src []T) {
	checkLength("dst", len(dst), len(src))
	checkUnshifted(dst, "src", src)
	noteRead(src)
	noteWrite(dst)
	if len(src) > longestSweep {
		r.softmaxLongRow(dst, src)
	} else if len(src) > 0 {
		r.softmax(dst, src)
	}
}

func (r *routines[T]) softmaxLongRow(dst, src []T) {
	top := T(math.Inf(-1))
	for at := 0; at < len(src); at += longestSweep {
		top = max(top, r.largest(piece(src, at)))
	}
	var sum float64
	for at := 0; at < len(src); at += longestSweep {
		sum += float64(r.expSum(piece(dst, at), src[at:], top))
	}
	r.scaleAll(dst, T(1/sum))
}

func sweep[T Float](kernel func(dst, src []T), dst, src []T) {
	checkLength("dst", len(dst), len(src))
	checkUnshifted(dst, "src", src)
	noteRead(src)
	noteWrite(dst)
	for at := 0; at < len(dst); at += longestSweep {
		kernel(piece(dst, at), src[at:])
	}
}

// piece returns as much of x[at:] as one kernel call may have.
func piece[T Float](x []T, at int) []T { return x[at:min(at+longestSweep, len(x))] }

func (r *routines[T]) scaleAll(x []T, alpha T) {
	for at := 0; at < len(x); at += longestSweep {
		r.scale(piece(x, at), alpha)
	}
}
