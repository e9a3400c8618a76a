package mlp

import "github.com/quern/quern/kernels"

// A line search moves all weights as one vector. In it each layer has its rows of weights and then
// its bias as one more row, with zeros between the rows.

// flatZeros returns a network of zeros that is shaped like n, and the vector that its layers lie in.
func (n *Network) flatZeros() (*Network, []float32) {
	flat := n.part(n.Kind, 0, len(n.Layers))
	parameters := kernels.NewVector[float32](n.flatSize())
	flat.bind(parameters)
	return flat, parameters
}

func (n *Network) flatSize() (size int) {
	for _, layer := range n.Layers {
		size += (layer.Weights.Rows + 1) * kernels.Stride[float32](layer.Weights.Cols)
	}
	return size
}

// bind makes the layers views of parameters.
func (n *Network) bind(parameters []float32) {
	for l := range n.Layers {
		layer := &n.Layers[l]
		rows, cols := layer.Weights.Rows, layer.Weights.Cols
		stride := kernels.Stride[float32](cols)
		layer.Weights = Matrix{Rows: rows, Cols: cols, Stride: stride, Data: parameters[:rows*stride]}
		layer.Bias = parameters[rows*stride:][:cols]
		parameters = parameters[(rows+1)*stride:]
	}
}
