package vec

import (
	"math"

	"github.com/quern/quern/kernels/internal/mem"
)

// A Curve is the kernels of an activation function f. Each takes one piece.
type Curve[T mem.Float] struct {
	// Function sets dst = f(src). It is nil for the identity.
	Function func(dst, src []T)
	// Slope multiplies delta by f′, and flushes negligible results. It finds f′ from what was saved on the
	// way forward: f's outputs where those tell, which spares storing anything else, and otherwise f's inputs.
	Slope func(delta, saved []T)
}

// Linear returns the identity.
func (k *Kernels[T]) Linear() Curve[T] { return Curve[T]{Slope: k.linearSlope} }

// Sigmoid returns 1/(1 + exp(−x)), whose slope reads its outputs.
func (k *Kernels[T]) Sigmoid() Curve[T] { return Curve[T]{k.sigmoid, k.sigmoidSlope} }

// Tanh returns the hyperbolic tangent, whose slope reads its outputs.
func (k *Kernels[T]) Tanh() Curve[T] { return Curve[T]{k.tanh, k.tanhSlope} }

// ReLU returns max(x, 0), whose slope reads its outputs or its inputs.
func (k *Kernels[T]) ReLU() Curve[T] { return Curve[T]{k.relu, k.reluSlope} }

// GELU returns x·Φ(x), whose slope reads its inputs.
func (k *Kernels[T]) GELU() Curve[T] { return Curve[T]{k.gelu, k.geluSlope} }

// SiLU returns x·sigmoid(x), whose slope reads its inputs.
func (k *Kernels[T]) SiLU() Curve[T] { return Curve[T]{k.silu, k.siluSlope} }

// A gate is a symmetric distribution F, for the activation x·F(x). It returns F(−a) and F′(a), for a ≥ 0.
type gate func(a float64) (tail, density float64)

var (
	normalGate gate = func(a float64) (tail, density float64) {
		density = math.Exp(-a*a/2) / math.Sqrt2 / math.SqrtPi
		z := a / math.Sqrt2
		const root2, rest = 0x1.6a09e667f3bcdp0, math.Sqrt2 - 0x1.6a09e667f3bcdp0
		lost := math.FMA(-z, root2, a) - z*rest // by rounding z, which the tail would magnify
		return math.Erfc(z)/2 - lost*density, density
	}
	logisticGate gate = func(a float64) (tail, density float64) {
		tail = 1 / (1 + math.Exp(a))
		return tail, tail * (1 - tail)
	}
)

// beyondTails is where every tail is 0. It stands for Inf, which would make NaN of that.
const beyondTails = 1000

func (g gate) of(x float64) float64 {
	a := min(math.Abs(x), beyondTails)
	tail, _ := g(a)
	return max(x, 0) - a*tail
}

func (g gate) slope(x float64) float64 {
	a := min(math.Abs(x), beyondTails)
	tail, density := g(a)
	if x > 0 {
		return 1 - (tail - a*density)
	}
	return tail - a*density
}

// Softmax sets dst to the probabilities for one row of logits.
func (k *Kernels[T]) Softmax(dst, logits []T) {
	if len(dst) > LongestSweep {
		k.softmaxInPasses(dst, logits)
	} else if len(dst) > 0 {
		k.softmax(dst, logits)
	}
}

func (k *Kernels[T]) softmaxInPasses(dst, logits []T) {
	top := T(math.Inf(-1))
	for start, end := range Sweeps(len(dst)) {
		top = max(top, k.largest(logits[start:end]))
	}
	var sum float64
	for start, end := range Sweeps(len(dst)) {
		sum += float64(k.expSum(dst[start:end], logits[start:], top))
	}
	k.Scale(dst, T(1/sum))
}
