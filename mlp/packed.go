package mlp

import (
	"fmt"
	"slices"

	"github.com/quern/quern/kernels"
)

// Packed is a network whose weights have been prepared once, for prediction alone. It is a copy that later
// changes to the network do not reach, and any number of goroutines may use it at once.
type Packed struct{ network *Network }

// Pack prepares n for a precision, with its engine's limit on threads. In [kernels.Int8] the weights take a quarter of
// the memory. A layer too narrow to gain, as a classifier's last often is, stays in float32.
func (n *Network) Pack(precision kernels.Precision) (*Packed, error) {
	if precision > kernels.Int8 {
		return nil, fmt.Errorf("%d is no precision", uint8(precision))
	}
	if err := n.checkWithValues(); err != nil {
		return nil, err
	}
	engine := kernels.Engine[float32]{Threads: n.Engine.Threads, Precision: precision}
	p := &Network{Kind: n.Kind, Engine: engine}
	for _, layer := range n.Layers {
		p.packed = append(p.packed, engine.Pack(layer.Weights))
		shape := Matrix{Rows: layer.Weights.Rows, Cols: layer.Weights.Cols}
		p.Layers = append(p.Layers, Layer{shape, slices.Clone(layer.Bias), layer.Activation})
	}
	return &Packed{p}, nil
}

// Predict is [Network.Predict].
func (p *Packed) Predict(dst, x Matrix) error { return p.network.predict(dst, x) }

// PredictAll is [Network.PredictAll].
func (p *Packed) PredictAll(x Inputs) (Matrix, error) { return p.network.predictAll(x) }

// Score is [Network.Score].
func (p *Packed) Score(d Data) (Score, error) { return p.network.score(d) }
