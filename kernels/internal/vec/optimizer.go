package vec

import "github.com/quern/quern/kernels/internal/mem"

// SubtractSign moves each weight by step against its sign.
func (k *Kernels[T]) SubtractSign(w []T, step T) {
	for start, end := range sweeps(len(w)) {
		k.subtractSign(w[start:end], step)
	}
}

// Momentum takes decay·w from the velocity, and then adds that to w.
func (k *Kernels[T]) Momentum(w, velocity []T, decay T) {
	for start, end := range sweeps(len(w)) {
		k.momentum(w[start:end], velocity[start:], decay)
	}
}

// An AdamStep is the constants of w = Keep·w − Rate·mean/(√square + Epsilon).
type AdamStep[T mem.Float] struct {
	MeanShare, SquareShare T // of the new gradient in each moment
	Epsilon, Rate, Keep    T
}

// Adam takes the gradient into its mean and mean square, and then moves w.
func (k *Kernels[T]) Adam(w, gradient, mean, square []T, step *AdamStep[T]) {
	for start, end := range sweeps(len(w)) {
		k.adam(adamArgs[T]{
			w:           w[start:end],
			gradient:    gradient[start:],
			mean:        mean[start:],
			square:      square[start:],
			meanShare:   step.MeanShare,
			squareShare: step.SquareShare,
			epsilon:     step.Epsilon,
			rate:        step.Rate,
			keep:        step.Keep,
		})
	}
}
