package mlp

import (
	"slices"

	"github.com/quern/quern/kernels"
)

// A pass is the memory for taking some examples through a network, outside training.
type pass struct {
	outputs  []Matrix // for each layer
	nonzeros kernels.Nonzeros
	inputs   Matrix // for examples that do not come as a plain matrix
	examples []int
}

// answer returns the last layer's logits for x, or an encoder's outputs.
func (n *Network) answer(e kernels.Engine[float32], p *pass, x Matrix) Matrix {
	for l, layer := range n.Layers {
		y := p.outputs[l].RowRange(0, x.Rows)
		if n.packed != nil {
			e.ForwardPacked(y, 1, x, n.packed[l], layer.Bias, n.activation(l))
		} else {
			if l == 0 || n.Layers[l-1].Activation == kernels.ReLU {
				x = kernels.Sparse(x, &p.nonzeros)
			}
			e.Forward(y, 1, x, layer.Weights, layer.Bias, n.activation(l))
		}
		x = y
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

// loss returns the loss summed over the rows and a classifier's mistakes, and replaces the logits by its gradient.
func (n *Network) loss(logits Matrix, want truth) (loss float64, mistakes int) {
	switch n.Kind {
	case Autoencoder:
		return kernels.LogisticLoss(logits, want.values), 0
	case Regressor:
		return kernels.SquaredLoss(logits, want.values), 0
	default:
		return kernels.SoftmaxLoss(logits, want.labels, 0)
	}
}

func (n *Network) layerMatrices(rows int) []Matrix {
	matrices := make([]Matrix, len(n.Layers))
	for l, layer := range n.Layers {
		matrices[l] = kernels.NewMatrix[float32](rows, layer.Weights.Cols)
	}
	return matrices
}

// borrowPass returns a pass for so many rows, which may be put into n.passes afterwards.
func (n *Network) borrowPass(rows int) *pass {
	if p, ok := n.passes.Get().(*pass); ok && p.fits(n, rows) {
		return p
	}
	return &pass{outputs: n.layerMatrices(rows)}
}

// fits reports whether p has room for so many rows in each of n's layers.
func (p *pass) fits(n *Network, rows int) bool {
	return slices.EqualFunc(p.outputs, n.Layers, func(outputs Matrix, layer Layer) bool {
		return outputs.Rows >= rows && outputs.Cols == layer.Weights.Cols
	})
}

// room returns memory for inputs.
func (p *pass) room(rows, cols int) Matrix {
	if p.inputs.Rows < rows || p.inputs.Cols != cols {
		p.inputs = kernels.NewMatrix[float32](rows, cols)
	}
	return p.inputs.RowRange(0, rows)
}

// plain returns x, or a copy if it is a transposed view.
func (p *pass) plain(x Matrix) Matrix {
	if !x.IsTransposed() {
		return x
	}
	turned := p.room(x.Rows, x.Cols)
	kernels.Copy(turned, x)
	return turned
}

// fetch returns examples first to end−1 of the source.
func (p *pass) fetch(source Inputs, first, end int) Matrix {
	if r, ok := source.(rows); ok {
		return p.plain(r.m.RowRange(first, end))
	}
	p.examples = p.examples[:0]
	for example := first; example < end; example++ {
		p.examples = append(p.examples, example)
	}
	_, width := source.Size()
	x := p.room(end-first, width)
	source.Fill(x, p.examples)
	return x
}
