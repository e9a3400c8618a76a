// Package mlp trains and runs fully connected networks, written directly on package kernels.
//
// Examples are the rows of float32 matrices. Given a seed, training gives the same bits on any number of threads.
package mlp

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mathext/prng"

	"github.com/quern/quern/kernels"
)

// Matrix holds one example in each row.
type Matrix = kernels.Matrix[float32]

// A Kind says what a network's last layer gives, and so which loss trains it.
type Kind string

// The kinds of network.
const (
	Classifier  Kind = "classifier"  // softmax over a linear last layer; cross-entropy with a label
	Autoencoder Kind = "autoencoder" // a logistic last layer; binary cross-entropy with the input
	Encoder     Kind = "encoder"     // the last layer's outputs as they are; no loss
)

// maxParameters keeps a mistyped width from exhausting memory.
const maxParameters = 1 << 28

// A Layer computes Activation(x·Weights + Bias).
type Layer struct {
	Weights    Matrix // inputs × outputs
	Bias       []float32
	Activation kernels.Activation
}

// A Network is a stack of layers. Their values may be changed, but not their number or shapes.
type Network struct {
	Kind   Kind
	Layers []Layer
	Meta   map[string]string       // saved with the network, for the caller's use
	Engine kernels.Engine[float32] // limits the threads, or brings another library's GEMM

	parameters []float32 // the memory of all layers, with zeros between rows
	passes     sync.Pool
}

// New returns a network of zeros. widths has the inputs and then each layer's outputs, and activations one entry for each layer.
func New(kind Kind, widths []int, activations []kernels.Activation) (*Network, error) {
	if err := checkShape(kind, widths, activations); err != nil {
		return nil, err
	}
	n := &Network{Kind: kind, Meta: map[string]string{}}
	size := 0
	for l, f := range activations {
		weights := Matrix{Rows: widths[l], Cols: widths[l+1], Stride: kernels.Stride[float32](widths[l+1])}
		n.Layers = append(n.Layers, Layer{Weights: weights, Activation: f})
		size += n.Layers[l].size()
	}
	n.bind(kernels.NewVector[float32](size))
	return n, nil
}

// FromLayers returns a network with copies of the layers, whose weights may be transposed views.
func FromLayers(kind Kind, layers []Layer) (*Network, error) {
	widths, activations := make([]int, len(layers)+1), make([]kernels.Activation, len(layers))
	for l, layer := range layers {
		w := layer.Weights
		if w.Cols == 0 || len(layer.Bias) != w.Cols || l > 0 && w.Rows != widths[l] {
			return nil, fmt.Errorf("layer %d, with %d×%d weights and %d biases, is empty or does not fit the one below", l+1, w.Rows, w.Cols, len(layer.Bias))
		}
		widths[l], widths[l+1], activations[l] = w.Rows, w.Cols, layer.Activation
	}
	n, err := New(kind, widths, activations)
	if err != nil {
		return nil, err
	}
	for l, layer := range layers {
		kernels.Copy(n.Layers[l].Weights, layer.Weights)
		copy(n.Layers[l].Bias, layer.Bias)
	}
	return n, nil
}

func checkShape(kind Kind, widths []int, activations []kernels.Activation) error {
	if len(widths) < 2 || len(activations) != len(widths)-1 || slices.Min(widths) < 1 || slices.Max(activations) > kernels.ReLU {
		return fmt.Errorf("widths %v and %d activations make no network: it takes two or more positive widths, and an activation for each but the first", widths, len(activations))
	}
	var parameters float64
	for l := range activations {
		parameters += (float64(widths[l]) + 1) * float64(widths[l+1])
	}
	last := activations[len(activations)-1]
	switch {
	case parameters > maxParameters:
		return fmt.Errorf("widths %v make %.0f parameters, more than the limit of %d", widths, parameters, maxParameters)
	case kind != Classifier && kind != Autoencoder && kind != Encoder:
		return fmt.Errorf("%q is no kind of network", kind)
	case kind == Classifier && last != kernels.Linear:
		return fmt.Errorf("a classifier's last layer is linear, not %v", last)
	case kind == Autoencoder && (last != kernels.Logistic || widths[0] != widths[len(widths)-1]):
		return fmt.Errorf("an autoencoder's last layer is sigmoid and as wide as its %d inputs", widths[0])
	}
	return nil
}

// NewClassifier returns a classifier ready to train. widths has the inputs, any hidden layers and the classes.
// Hidden weights are Glorot and Bengio's, drawn as NumPy's RandomState(seed) would; the rest is zero.
func NewClassifier(widths []int, hidden kernels.Activation, seed uint32) (*Network, error) {
	n, err := New(Classifier, widths, append(slices.Repeat([]kernels.Activation{hidden}, max(0, len(widths)-2)), kernels.Linear))
	if err != nil {
		return nil, err
	}
	rng := prng.NewMT19937()
	rng.Seed(uint64(seed))
	for _, layer := range n.Layers[:len(n.Layers)-1] {
		w := layer.Weights
		bound := math.Sqrt(6 / float64(w.Rows+w.Cols))
		if hidden == kernels.Logistic {
			bound *= 4
		}
		for i := range w.Rows {
			for j, row := 0, w.Row(i); j < len(row); j++ {
				uniform := float64(uint64(rng.Uint32()>>5)<<26|uint64(rng.Uint32()>>6)) * 0x1p-53
				row[j] = float32(bound * (2*uniform - 1))
			}
		}
	}
	return n, nil
}

// size counts the bias as one more row.
func (l *Layer) size() int { return (l.Weights.Rows + 1) * l.Weights.Stride }

func (l *Layer) biasRow() Matrix { return kernels.View(1, len(l.Bias), l.Bias) }

// bind makes the layers views of parameters.
func (n *Network) bind(parameters []float32) {
	n.parameters = parameters
	for l := range n.Layers {
		layer := &n.Layers[l]
		biasAt := layer.size() - layer.Weights.Stride
		layer.Weights.Data, layer.Bias = parameters[:biasAt], parameters[biasAt:][:layer.Weights.Cols]
		parameters = parameters[layer.size():]
	}
}

// Inputs returns the width of an example.
func (n *Network) Inputs() int { return n.Layers[0].Weights.Rows }

// Outputs returns the width of the last layer.
func (n *Network) Outputs() int { return n.Layers[len(n.Layers)-1].Weights.Cols }

// Clone returns a copy that shares nothing.
func (n *Network) Clone() *Network {
	clone := n.part(n.Kind, 0, len(n.Layers))
	clone.bind(kernels.NewVector[float32](len(n.parameters)))
	copy(clone.parameters, n.parameters)
	return clone
}

// Lower returns the first layers as an [Encoder] that shares their weights. Half of an autoencoder's give its code.
func (n *Network) Lower(layers int) (*Network, error) {
	if layers < 1 || layers > len(n.Layers) {
		return nil, fmt.Errorf("cannot take %d of %d layers", layers, len(n.Layers))
	}
	return n.part(Encoder, 0, layers), nil
}

// part returns layers first to end−1 as a network on the same memory.
func (n *Network) part(kind Kind, first, end int) *Network {
	offsets := []int{0}
	for l := range n.Layers {
		offsets = append(offsets, offsets[l]+n.Layers[l].size())
	}
	return &Network{Kind: kind, Layers: slices.Clone(n.Layers[first:end]), Meta: maps.Clone(n.Meta), Engine: n.Engine,
		parameters: n.parameters[offsets[first]:offsets[end]]}
}

func (n *Network) finite() bool { return isFinite(n.Engine.Dot(n.parameters, n.parameters)) }

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
