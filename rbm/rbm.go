// Package rbm trains restricted Boltzmann machines by contrastive divergence, stacks them, and
// unrolls a stack into a network for package mlp, after Hinton and Salakhutdinov (2006).
//
// Visible units are binary, and data gives their probabilities. Given a seed, training and
// sampling give the same bits on any number of threads.
package rbm

import (
	"fmt"
	"math"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// An RBM is a layer of visible units joined to a layer of hidden ones.
type RBM struct {
	Weights                 mlp.Matrix // visible × hidden
	VisibleBias, HiddenBias []float32
	// Linear hidden units have Gaussian noise of variance 1; the others are binary.
	Linear bool
	Engine kernels.Engine[float32] // limits the threads, or brings another library's GEMM
}

const initialDeviation = 0.1

// New returns an RBM with weights drawn from N(0, 0.1²) and biases of zero.
func New(visible, hidden int, linear bool, seed uint64) (*RBM, error) {
	const maxWeights = 1 << 28
	if visible < 1 || hidden < 1 || visible > maxWeights/hidden {
		return nil, fmt.Errorf("an RBM of %d×%d units must have from 1 to %d weights", visible, hidden, maxWeights)
	}
	m := zeros(visible, hidden, linear)
	kernels.Stream(seed).AddNormal(m.Weights, m.Weights, initialDeviation)
	return m, nil
}

func zeros(visible, hidden int, linear bool) *RBM {
	return &RBM{Weights: kernels.NewMatrix[float32](visible, hidden), Linear: linear,
		VisibleBias: kernels.NewVector[float32](visible), HiddenBias: kernels.NewVector[float32](hidden)}
}

func row(v []float32) mlp.Matrix { return kernels.View(1, len(v), v) }

func (m *RBM) parameters() [3]mlp.Matrix {
	return [3]mlp.Matrix{m.Weights, row(m.VisibleBias), row(m.HiddenBias)}
}

func (m *RBM) copyFrom(other *RBM) {
	for i, values := range other.parameters() {
		kernels.Copy(m.parameters()[i], values)
	}
}

func (m *RBM) finite() bool {
	for _, values := range m.parameters() {
		for i := range values.Rows {
			if kernels.FirstOutside(values.Row(i), -1e15, 1e15) >= 0 {
				return false
			}
		}
	}
	return true
}

func (m *RBM) hiddenActivation() kernels.Activation {
	if m.Linear {
		return kernels.Linear
	}
	return kernels.Logistic
}

// up sets p to the hidden units' means given v.
func (m *RBM) up(p, v mlp.Matrix) {
	m.Engine.Forward(p, 1, v, m.Weights, m.HiddenBias, m.hiddenActivation())
}

// down sets v to the visible units' probabilities given h.
func (m *RBM) down(v, h mlp.Matrix) {
	m.Engine.Forward(v, 1, h, m.Weights.T(), m.VisibleBias, kernels.Logistic)
}

// sampleHidden draws h around the means p.
func (m *RBM) sampleHidden(h, p mlp.Matrix, stream kernels.Stream) {
	if m.Linear {
		stream.AddNormal(h, p, 1)
	} else {
		stream.Bernoulli(h, p)
	}
}

func (m *RBM) check(v mlp.Matrix) error { return mlp.CheckProbabilities(mlp.Rows(v), m.Weights.Rows) }

// Transform returns the hidden units' means for each row of v.
func (m *RBM) Transform(v mlp.Matrix) (mlp.Matrix, error) {
	if err := m.check(v); err != nil {
		return mlp.Matrix{}, err
	}
	p := kernels.NewMatrix[float32](v.Rows, m.Weights.Cols)
	m.up(p, v)
	return p, nil
}

// Reconstruct returns the visible probabilities that the hidden means of each row of v give.
func (m *RBM) Reconstruct(v mlp.Matrix) (mlp.Matrix, error) {
	p, err := m.Transform(v)
	if err != nil {
		return mlp.Matrix{}, err
	}
	again := kernels.NewMatrix[float32](v.Rows, v.Cols)
	m.down(again, p)
	return again, nil
}

// Gibbs runs a chain from each row of v, which it leaves at the chain's binary state after the given
// number of steps. It returns the probabilities that this state was drawn from.
func (m *RBM) Gibbs(v mlp.Matrix, steps int, seed uint64) (mlp.Matrix, error) {
	if steps < 1 {
		return mlp.Matrix{}, fmt.Errorf("a chain of %d steps draws nothing", steps)
	}
	if err := m.check(v); err != nil {
		return mlp.Matrix{}, err
	}
	h, probabilities := kernels.NewMatrix[float32](v.Rows, m.Weights.Cols), kernels.NewMatrix[float32](v.Rows, v.Cols)
	for step := range steps {
		m.up(h, v)
		m.sampleHidden(h, h, kernels.Stream(seed).Sub(2*step))
		m.down(probabilities, h)
		kernels.Stream(seed).Sub(2*step+1).Bernoulli(v, probabilities)
	}
	return probabilities, nil
}

// FreeEnergy returns F(v) for each row of v, where the probability of v is proportional to exp(−F(v)).
func (m *RBM) FreeEnergy(v mlp.Matrix) ([]float64, error) {
	if err := m.check(v); err != nil {
		return nil, err
	}
	hidden := m.Weights.Cols
	inputs, off := kernels.NewMatrix[float32](v.Rows, hidden), kernels.NewMatrix[float32](1, hidden)
	m.Engine.Forward(inputs, 1, v, m.Weights, m.HiddenBias, kernels.Linear)
	energies := make([]float64, v.Rows)
	for i := range energies {
		energies[i] = -m.Engine.Dot(v.Row(i), m.VisibleBias)
		if m.Linear {
			energies[i] -= m.Engine.Dot(inputs.Row(i), inputs.Row(i))/2 + float64(hidden)*math.Log(2*math.Pi)/2
		} else {
			// The cross-entropy against targets of zero is Σ log(1 + exp(input)).
			energies[i] -= kernels.LogisticLoss(inputs.RowRange(i, i+1), off)
		}
	}
	return energies, nil
}
