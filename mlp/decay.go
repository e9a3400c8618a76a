package mlp

import "github.com/quern/quern/kernels"

// lazyDecay keeps the first layer's weights as a factor times their values. Weight decay then shrinks
// only the factor, and a step does not touch the rows of values whose inputs are all zero.
type lazyDecay struct {
	weights *kernels.Parameter[float32]
	factor  float64 // between steps, where a checkpoint can point at it
}

func newLazyDecay(weights *kernels.Parameter[float32]) lazyDecay {
	weights.Lazy = true
	return lazyDecay{weights: weights, factor: 1}
}

// during lends the factor to the weights while they are being changed.
func (d *lazyDecay) during(change func()) {
	d.weights.Factor = float32(d.factor)
	change()
	d.factor = float64(d.weights.Factor)
}

// forget is for values that have been replaced by weights.
func (d *lazyDecay) forget() { d.factor = 1 }

func (d *lazyDecay) expose(s State) { s.Reals["factor"] = &d.factor }
