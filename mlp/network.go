// Package mlp trains and runs fully connected networks, written directly on package kernels.
//
// Examples are the rows of float32 matrices. Given a seed, training gives the same bits on any number of threads.
package mlp

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/quern/quern/internal/weights"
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
	Regressor   Kind = "regressor"   // a linear last layer; the squared error from real-valued targets
	Encoder     Kind = "encoder"     // the last layer's outputs as they are; no loss
)

var kinds = []Kind{Classifier, Autoencoder, Regressor, Encoder}

// A Layer computes Activation(x·Weights + Bias).
type Layer struct {
	Weights    Matrix // inputs × outputs
	Bias       []float32
	Activation kernels.Activation
}

// A Network is a stack of layers, and may be written as a literal. Its fields may be assigned whenever no other
// goroutine is using it. Weights may be any view, and layers that do not fit together are an error when they are used.
type Network struct {
	Kind   Kind
	Layers []Layer
	Meta   map[string]string       // saved with the network, for the caller's use
	Engine kernels.Engine[float32] // limits the threads, reduces the precision or brings another GEMM

	passes sync.Pool
	packed []kernels.Packed[float32] // within a Packed, these stand for weights that have only their shapes
}

// New returns a network of zeros. widths has the inputs and then each layer's outputs, and activations one entry
// for each layer. Hidden layers of zeros could never learn, so a trainer first draws their weights as
// [NewClassifier] does.
func New(kind Kind, widths []int, activations []kernels.Activation) (*Network, error) {
	if err := checkWidths(widths, len(activations)); err != nil {
		return nil, err
	}
	n := &Network{Kind: kind, Meta: map[string]string{}}
	for l, f := range activations {
		inputs, outputs := widths[l], widths[l+1]
		n.Layers = append(n.Layers, Layer{
			Weights:    kernels.NewMatrix[float32](inputs, outputs),
			Bias:       kernels.NewVector[float32](outputs),
			Activation: f,
		})
	}
	if err := n.check(); err != nil {
		return nil, err
	}
	return n, nil
}

// FromLayers returns a network with copies of the layers, whose weights may be transposed views.
func FromLayers(kind Kind, layers []Layer) (*Network, error) {
	n := &Network{Kind: kind, Layers: layers, Meta: map[string]string{}}
	if err := n.check(); err != nil {
		return nil, err
	}
	return n.Clone(), nil
}

// NewClassifier returns a classifier ready to train. widths has the inputs, any hidden layers and the classes.
// Hidden weights are Glorot and Bengio's, drawn as NumPy's RandomState(seed) would; the rest is zero.
func NewClassifier(widths []int, hidden kernels.Activation, seed uint32) (*Network, error) {
	return newWithLinearTop(Classifier, widths, hidden, seed)
}

// NewRegressor is [NewClassifier] for real-valued targets. The last width is how many each example has.
func NewRegressor(widths []int, hidden kernels.Activation, seed uint32) (*Network, error) {
	return newWithLinearTop(Regressor, widths, hidden, seed)
}

func newWithLinearTop(kind Kind, widths []int, hidden kernels.Activation, seed uint32) (*Network, error) {
	activations := slices.Repeat([]kernels.Activation{hidden}, max(0, len(widths)-2))
	n, err := New(kind, widths, append(activations, kernels.Linear))
	if err != nil {
		return nil, err
	}
	n.drawIdleLayers(seed)
	return n, nil
}

func (l *Layer) biasRow() Matrix { return kernels.View(1, len(l.Bias), l.Bias) }

// appendMatrices appends each layer's weights and bias to dst.
func (n *Network) appendMatrices(dst weights.Set) weights.Set {
	for l := range n.Layers {
		dst = append(dst, n.Layers[l].Weights, n.Layers[l].biasRow())
	}
	return dst
}

func (n *Network) matrices() weights.Set { return n.appendMatrices(nil) }

// Inputs returns the width of an example.
func (n *Network) Inputs() int { return n.Layers[0].Weights.Rows }

// Outputs returns the width of the last layer.
func (n *Network) Outputs() int { return n.Layers[len(n.Layers)-1].Weights.Cols }

// Clone returns a copy that shares nothing.
func (n *Network) Clone() *Network {
	clone := n.part(n.Kind, 0, len(n.Layers))
	for l, layer := range n.Layers {
		bias := kernels.NewVector[float32](len(layer.Bias))
		copy(bias, layer.Bias)
		clone.Layers[l] = Layer{weights.Clone(layer.Weights), bias, layer.Activation}
	}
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
	return &Network{Kind: kind, Layers: slices.Clone(n.Layers[first:end]), Meta: maps.Clone(n.Meta), Engine: n.Engine}
}

// twin keeps n in step with a trainer's working copy.
func (n *Network) twin(work *Network) (*weights.Twin, error) {
	sameActivation := func(a, b Layer) bool { return a.Activation == b.Activation }
	return weights.NewTwin(work.matrices(), func(dst weights.Set) (weights.Set, error) {
		if n.Kind != work.Kind || !slices.EqualFunc(n.Layers, work.Layers, sameActivation) {
			return nil, errors.New("the network no longer has the kind and activations that the trainer was made for")
		}
		work.Engine = n.Engine
		return n.appendMatrices(dst), n.check()
	})
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
