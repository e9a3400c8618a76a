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

	turned  Matrix // for a batch that comes as a transposed view
	dropout dropout
}

// dropout zeroes a share of the hidden layers' outputs.
type dropout struct {
	share  float32
	stream kernels.Stream
	kept   []Matrix
}

// forward returns what is kept of layer l's outputs.
func (d *dropout) forward(l int, y Matrix) Matrix {
	if d.share == 0 {
		return y
	}
	kept := d.kept[l].RowRange(0, y.Rows)
	d.stream.Sub(l).Dropout(kept, y, d.share)
	return kept
}

// backward zeroes the same places of layer l's delta.
func (d *dropout) backward(l int, delta Matrix) {
	if d.share > 0 {
		d.stream.Sub(l).Dropout(delta, delta, d.share)
	}
}

func (n *Network) layerMatrices(rows int) []Matrix {
	matrices := make([]Matrix, len(n.Layers))
	for l, layer := range n.Layers {
		matrices[l] = kernels.NewMatrix[float32](rows, layer.Weights.Cols)
	}
	return matrices
}

func (n *Network) newPass(rows int) *pass {
	return &pass{
		inputs:   make([]Matrix, len(n.Layers)),
		outputs:  n.layerMatrices(rows),
		nonzeros: make([]kernels.Nonzeros, len(n.Layers)),
	}
}

func (n *Network) newTrainingPass(rows int) *pass {
	p := n.newPass(rows)
	p.deltas = n.layerMatrices(rows)
	p.ones = slices.Repeat([]float32{1}, rows)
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

// passOn makes the next layer's inputs of hidden layer l's outputs: after dropout, and knowing any zeros.
func (p *pass) passOn(l int, y Matrix, f kernels.Activation) Matrix {
	x := p.dropout.forward(l, y)
	if f == kernels.ReLU || p.dropout.share > 0 {
		return kernels.Sparse(x, &p.nonzeros[l+1])
	}
	return x
}
