package vec

// SubtractSign moves each weight by step against its sign.
func (k *Kernels[T]) SubtractSign(w []T, step T) {
	for start, end := range Sweeps(len(w)) {
		k.subtractSign(w[start:end], step)
	}
}

// Momentum takes decay·w from one piece of the velocity, and then adds that to w.
func (k *Kernels[T]) Momentum(w, velocity []T, decay T) { k.momentum(w, velocity, decay) }

// Adam takes one piece of the gradient into its mean and mean square, and then moves w.
func (k *Kernels[T]) Adam(w, gradient, mean, square []T, step *AdamStep[T]) {
	k.adam(adamArgs[T]{w: w, gradient: gradient, mean: mean, square: square, AdamStep: *step})
}
