package mlp

import "github.com/quern/quern/kernels"

// forward returns the last layer's logits for the batch x, or an encoder's outputs.
func (n *Network) forward(p *pass, x Matrix) Matrix { return n.forwardScaled(p, 1, x) }

// forwardScaled is forward with the first layer's weights multiplied by a factor.
func (n *Network) forwardScaled(p *pass, factor float32, x Matrix) Matrix {
	x = kernels.Sparse(x, &p.nonzeros[0])
	for l, layer := range n.Layers {
		// y = f(x·W + b)
		y := p.outputs[l].RowRange(0, x.Rows)
		n.Engine.Forward(y, factor, x, layer.Weights, layer.Bias, n.activation(l))
		p.inputs[l] = x
		factor = 1
		x = y
		if l < len(n.Layers)-1 {
			x = p.passOn(l, y, layer.Activation)
		}
	}
	return x
}

// activation returns what is applied in layer l. The last layer's is left to the loss, if there is one.
func (n *Network) activation(l int) kernels.Activation {
	if l == len(n.Layers)-1 && n.Kind != Encoder {
		return kernels.Linear
	}
	return n.Layers[l].Activation
}

// loss returns the loss summed over a batch and a classifier's mistakes, and replaces the logits by its gradient.
func (n *Network) loss(logits Matrix, b *batch, smoothing float32) (loss float64, mistakes int) {
	if n.Kind == Autoencoder {
		return kernels.LogisticLoss(logits, b.x), 0
	}
	return kernels.SoftmaxLoss(logits, b.labels, smoothing)
}

// A gradient is left·right. It is left as factors, so that the product can be fused with what is done with it.
type gradient struct{ left, right Matrix }

// backward carries δ, the loss's gradient at a layer's sums, from the logits down the layers.
// It hands use each layer's gradients once its weights are no longer needed, so use may change them.
func (n *Network) backward(p *pass, delta Matrix, use func(l int, weights, bias gradient)) {
	rows := delta.Rows
	ones := kernels.View(1, rows, p.ones)
	for l := len(n.Layers) - 1; l >= 0; l-- {
		// δ[l−1] = (δ[l]·W[l]ᵀ) ∘ f′(y[l−1])
		var below Matrix
		if l > 0 {
			below = p.deltas[l-1].RowRange(0, rows)
			y := p.outputs[l-1].RowRange(0, rows)
			n.Engine.Backward(below, delta, n.Layers[l].Weights.T(), y, n.Layers[l-1].Activation)
			p.dropout.backward(l-1, below)
		}

		// ∂W[l] = x[l]ᵀ·δ[l], and ∂b[l] = 1ᵀ·δ[l]
		use(l, gradient{p.inputs[l].T(), delta}, gradient{ones, delta})
		delta = below
	}
}
