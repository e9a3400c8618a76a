package kernels

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/vec"
)

// An Activation is the function that a layer applies to each of its outputs.
type Activation uint8

// The activations. Softmax is not among them, since it needs a whole row.
const (
	Linear Activation = iota
	Logistic
	HyperbolicTangent
	ReLU
	// GELU is x·Φ(x), with the normal distribution itself. It is within 8 ULP, and x² more where x is negative.
	// A result under 10⁻³⁵ may be 0.
	GELU
	// SiLU is x·sigmoid(x), within 8 ULP. A result under 10⁻³⁵ may be 0.
	SiLU
)

var activationNames = []string{"linear", "sigmoid", "tanh", "relu", "gelu", "silu"}

// ParseActivation returns the activation named linear, sigmoid, tanh, relu, gelu or silu.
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

// NeedsInputs reports whether f's outputs do not tell its slope, so that [Engine.BackwardFromInputs] has to be used.
func (f Activation) NeedsInputs() bool { return f == GELU || f == SiLU }

func (f Activation) check() {
	if int(f) >= len(activationNames) {
		panic(fmt.Sprintf("kernels: f is %d, which is no activation", uint8(f)))
	}
}

func (r *routines[T]) curve(f Activation) vec.Curve[T] {
	switch f {
	case Logistic:
		return r.vec.Sigmoid()
	case HyperbolicTangent:
		return r.vec.Tanh()
	case ReLU:
		return r.vec.ReLU()
	case GELU:
		return r.vec.GELU()
	case SiLU:
		return r.vec.SiLU()
	default:
		return r.vec.Linear()
	}
}

// Sigmoid sets dst[i] = 1/(1 + exp(−src[i])), to within 4 ULP; a result too small to be
// a normal number may be 0. The slices have one length, and are the same or do not overlap.
func Sigmoid(dst, src []float32) { apply(chosen.single.vec.Sigmoid().Function, dst, src) }

// Sigmoid64 is [Sigmoid] in double precision.
func Sigmoid64(dst, src []float64) { apply(chosen.double.vec.Sigmoid().Function, dst, src) }

// Tanh sets dst[i] = tanh(src[i]), to within 4 ULP.
// The slices have one length, and are the same or do not overlap.
func Tanh(dst, src []float32) { apply(chosen.single.vec.Tanh().Function, dst, src) }

// Tanh64 is [Tanh] in double precision.
func Tanh64(dst, src []float64) { apply(chosen.double.vec.Tanh().Function, dst, src) }

// Softmax sets dst to the probabilities for one row of logits. A logit of −Inf gets exactly 0.
// A row that is all −Inf, or holds NaN or +Inf, becomes NaN.
// The slices have one length, and are the same or do not overlap.
func Softmax(dst, src []float32) { softmax(chosen.single.vec, dst, src) }

// Softmax64 is [Softmax] in double precision.
func Softmax64(dst, src []float64) { softmax(chosen.double.vec, dst, src) }

// These two spell their checks out, because one more call would cost a row of ten a tenth of its time.

func apply[T Float](function func(dst, src []T), dst, src []T) {
	checkLength("dst", len(dst), len(src))
	checkUnshifted(dst, "src", src)
	mem.NoteRead(src)
	mem.NoteWrite(dst)
	for start, end := range vec.Sweeps(len(dst)) {
		function(dst[start:end], src[start:])
	}
}

func softmax[T Float](k *vec.Kernels[T], dst, src []T) {
	checkLength("dst", len(dst), len(src))
	checkUnshifted(dst, "src", src)
	mem.NoteRead(src)
	mem.NoteWrite(dst)
	k.Softmax(dst, src)
}
