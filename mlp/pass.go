package mlp

import (
	"slices"

	"github.com/quern/quern/kernels"
)

// A pass is the memory for taking a batch forward and back through a network. Each slice has an entry for each layer.
type pass struct {
	inputs   []Matrix // what the layer multiplied: batch × its inputs
	outputs  []Matrix // batch × its outputs; the last holds logits, then their gradient
	deltas   []Matrix // the loss's gradient before the activation, shaped like outputs
	nonzeros []kernels.Nonzeros
	ones     []float32 // times a delta, this sums it over the batch

	turned      Matrix  // for a batch that comes as a transposed view
	firstFactor float32 // multiplies the first layer's weights
	dropout     dropout
}

// dropout zeroes a share of the hidden layers' outputs.
type dropout struct {
	share  float32
	stream kernels.Stream
	kept   []Matrix
}

func (n *Network) layerMatrices(rows int) []Matrix {
	matrices := make([]Matrix, len(n.Layers))
	for l, layer := range n.Layers {
		matrices[l] = kernels.NewMatrix[float32](rows, layer.Weights.Cols)
	}
	return matrices
}

func (n *Network) newPass(rows int) *pass {
	return &pass{inputs: make([]Matrix, len(n.Layers)), outputs: n.layerMatrices(rows), nonzeros: make([]kernels.Nonzeros, len(n.Layers)), firstFactor: 1}
}

func (n *Network) newTrainingPass(rows int) *pass {
	p := n.newPass(rows)
	p.deltas, p.ones = n.layerMatrices(rows), slices.Repeat([]float32{1}, rows)
	return p
}

// fits reports whether p has room for so many rows in each of n's layers.
func (p *pass) fits(n *Network, rows int) bool {
	return slices.EqualFunc(p.outputs, n.Layers, func(outputs Matrix, layer Layer) bool {
		return outputs.Rows >= rows && outputs.Cols == layer.Weights.Cols
	})
}

// plain returns x, or a copy if it is a transposed view.
func (p *pass) plain(x Matrix) Matrix {
	if !x.IsTransposed() {
		return x
	}
	if p.turned.Rows < x.Rows || p.turned.Cols != x.Cols {
		p.turned = kernels.NewMatrix[float32](x.Rows, x.Cols)
	}
	turned := p.turned.RowRange(0, x.Rows)
	kernels.Copy(turned, x)
	return turned
}

// forward returns the last layer's logits for the batch x, or an encoder's outputs.
func (n *Network) forward(p *pass, x Matrix) Matrix {
	factor, maybeSparse := p.firstFactor, true
	for l, layer := range n.Layers {
		hidden, f := l < len(n.Layers)-1, layer.Activation
		if !hidden && n.Kind != Encoder {
			f = kernels.Linear
		}
		if maybeSparse {
			x = kernels.Sparse(x, &p.nonzeros[l])
		}
		y := p.outputs[l].RowRange(0, x.Rows)
		n.Engine.Forward(y, factor, x, layer.Weights, layer.Bias, f)
		p.inputs[l], x = x, y
		if hidden && p.dropout.share > 0 {
			x = p.dropout.kept[l].RowRange(0, y.Rows)
			p.dropout.stream.Sub(l).Dropout(x, y, p.dropout.share)
		}
		factor, maybeSparse = 1, f == kernels.ReLU || p.dropout.share > 0
	}
	return x
}

// loss returns the loss summed over a batch and a classifier's mistakes, and replaces the logits by its gradient.
func (n *Network) loss(logits Matrix, b *batch, smoothing float32) (loss float64, mistakes int) {
	if n.Kind == Autoencoder {
		return kernels.LogisticLoss(logits, b.x), 0
	}
	return kernels.SoftmaxLoss(logits, b.labels, smoothing)
}

// backward carries delta, the gradient at the logits, down the layers. It hands use each
// layer's gradients as factors: inputs·delta for the weights, and ones·delta for the bias.
// By then the layer's weights are no longer needed, so use may change them.
func (n *Network) backward(p *pass, delta Matrix, use func(l int, inputs, ones, delta Matrix)) {
	rows := delta.Rows
	for l := len(n.Layers) - 1; l >= 0; l-- {
		var below Matrix
		if l > 0 {
			below = p.deltas[l-1].RowRange(0, rows)
			n.Engine.Backward(below, delta, n.Layers[l].Weights.T(), p.outputs[l-1].RowRange(0, rows), n.Layers[l-1].Activation)
			if p.dropout.share > 0 {
				p.dropout.stream.Sub(l-1).Dropout(below, below, p.dropout.share)
			}
		}
		use(l, p.inputs[l].T(), kernels.View(1, rows, p.ones), delta)
		delta = below
	}
}
