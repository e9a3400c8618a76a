package mlp

import (
	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
)

// A backprop is a network in training, with the memory for taking a batch forward and back. Its methods
// write that down in a script. Each slice has an entry for each layer.
type backprop struct {
	*Network
	weights []*kernels.Panels
	dropout float32 // the share of the hidden layers' outputs that is zeroed

	inputs  []Matrix // what the layer multiplies: batch × its inputs
	outputs []Matrix // batch × its outputs; the last holds logits, then their gradient
	sums    []Matrix // x·W + b, where the activation's slope needs it
	kept    []Matrix // what dropout leaves of the outputs
	deltas  []Matrix // the loss's gradient before the activation, shaped like outputs
}

func newBackprop(n *Network, weights []*kernels.Panels, rows int, dropout float64) *backprop {
	b := &backprop{Network: n, weights: weights, dropout: float32(dropout)}
	b.inputs = make([]Matrix, len(n.Layers))
	b.outputs, b.deltas = n.layerMatrices(rows), n.layerMatrices(rows)
	b.sums = make([]Matrix, len(n.Layers))
	for l, layer := range n.Layers {
		if layer.Activation.NeedsInputs() {
			b.sums[l] = kernels.NewMatrix[float32](rows, layer.Weights.Cols)
		}
	}
	if dropout > 0 {
		b.kept = n.layerMatrices(rows)
	}
	return b
}

// forward returns where the logits for the batch x will be.
func (b *backprop) forward(s *kernels.Script, x Matrix) (logits Matrix) {
	x = s.Sparse(x)
	for l, layer := range b.Layers {
		// y = f(x·W + b)
		y := b.outputs[l].RowRange(0, x.Rows)
		if f := b.activation(l); f.NeedsInputs() {
			s.ForwardKeeping(y, b.sums[l].RowRange(0, x.Rows), x, b.weights[l], layer.Bias, f)
		} else {
			s.Forward(y, x, b.weights[l], layer.Bias, f)
		}
		b.inputs[l] = x
		x = y
		if l < len(b.Layers)-1 {
			x = b.passOn(s, l, y)
		}
	}
	return x
}

// passOn makes the next layer's inputs of hidden layer l's outputs: after dropout, and knowing any zeros.
func (b *backprop) passOn(s *kernels.Script, l int, y Matrix) Matrix {
	switch {
	case b.dropout > 0:
		kept := b.kept[l].RowRange(0, y.Rows)
		s.Dropout(kept, y, b.dropout, l)
		return s.Sparse(kept)
	case b.Layers[l].Activation == kernels.ReLU:
		return s.Sparse(y)
	default:
		return y
	}
}

// loss has the script sum the loss over a batch, and replace the logits by its gradient.
func (b *backprop) loss(s *kernels.Script, logits Matrix, want truth, smoothing float64) {
	switch b.Kind {
	case Autoencoder:
		s.LogisticLoss(logits, want.values)
	case Regressor:
		s.SquaredLoss(logits, want.values)
	default:
		s.SoftmaxLoss(logits, want.labels, float32(smoothing))
	}
}

// backward carries δ, the loss's gradient at a layer's sums, from the logits down the layers. It hands use each
// layer's gradients, times scale, once its weights are no longer needed. They are left as factors, so that
// the product can be fused with what is done with it.
func (b *backprop) backward(s *kernels.Script, delta Matrix, scale float32, use func(l int, w, bias kernels.Term)) {
	rows := delta.Rows
	ones := weights.Ones(rows)
	for l := len(b.Layers) - 1; l >= 0; l-- {
		// δ[l−1] = (δ[l]·W[l]ᵀ) ∘ f′(y[l−1])
		var below Matrix
		if l > 0 {
			below = b.deltas[l-1].RowRange(0, rows)
			if f := b.Layers[l-1].Activation; f.NeedsInputs() {
				s.BackwardFromInputs(below, delta, b.weights[l], b.sums[l-1].RowRange(0, rows), f)
			} else {
				s.Backward(below, delta, b.weights[l], b.outputs[l-1].RowRange(0, rows), f)
			}
		}

		// ∂W[l] = x[l]ᵀ·δ[l], and ∂b[l] = 1ᵀ·δ[l]
		use(l, kernels.Term{Alpha: scale, A: b.inputs[l].T(), B: delta}, kernels.Term{Alpha: scale, A: ones, B: delta})

		if l > 0 && b.dropout > 0 {
			s.Dropout(below, below, b.dropout, l-1) // the same places as on the way up
		}
		delta = below
	}
}
