// Package rbm trains restricted Boltzmann machines by contrastive divergence, stacks them, and
// unrolls a stack into a network for package mlp, after Hinton and Salakhutdinov (2006).
//
// Visible units are binary, and data gives their probabilities. Given a seed, training and
// sampling give the same bits on any number of threads.
package rbm

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// An RBM is a layer of visible units joined to a layer of hidden ones. It may be written as a literal, and its fields
// assigned. Weights may be any view, and fields that do not fit together are an error when they are used.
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
	drawWeights(m.Weights, kernels.Stream(seed))
	return m, nil
}

// drawWeights fills a matrix of zeros that is not a transposed view.
func drawWeights(w mlp.Matrix, stream kernels.Stream) { stream.AddNormal(w, w, initialDeviation) }

func zeros(visible, hidden int, linear bool) *RBM {
	return &RBM{
		Weights:     kernels.NewMatrix[float32](visible, hidden),
		VisibleBias: kernels.NewVector[float32](visible),
		HiddenBias:  kernels.NewVector[float32](hidden),
		Linear:      linear,
	}
}

func row(v []float32) mlp.Matrix { return kernels.View(1, len(v), v) }

// appendParameters appends the weights, the visible bias and the hidden bias to dst.
func (m *RBM) appendParameters(dst weights.Set) weights.Set {
	return append(dst, m.Weights, row(m.VisibleBias), row(m.HiddenBias))
}

func (m *RBM) parameters() weights.Set { return m.appendParameters(nil) }

func (m *RBM) copyFrom(other *RBM) { m.parameters().CopyFrom(other.parameters()) }

// check says why m's fields make no RBM.
func (m *RBM) check() error {
	if m == nil {
		return errors.New("the RBM is nil")
	}
	w := &m.Weights
	if w.Rows < 1 || w.Cols < 1 || w.Rows != len(m.VisibleBias) || w.Cols != len(m.HiddenBias) {
		return fmt.Errorf("%d×%d weights, %d visible and %d hidden biases are empty or do not fit together",
			w.Rows, w.Cols, len(m.VisibleBias), len(m.HiddenBias))
	}
	return w.Check()
}

// checkData is check, and says why m cannot take these visible values.
func (m *RBM) checkData(v mlp.Inputs) error {
	if err := m.check(); err != nil {
		return err
	}
	return mlp.CheckProbabilities(v, m.Weights.Rows)
}

// finite returns a result, or says why it is not finite.
func (m *RBM) finite(result mlp.Matrix) (mlp.Matrix, error) {
	if (weights.Set{result}).CheckFinite() != nil {
		return mlp.Matrix{}, m.blame()
	}
	return result, nil
}

func (m *RBM) blame() error {
	return cmp.Or(m.parameters().CheckFinite(), errors.New("the RBM overflows"))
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

// Transform returns the hidden units' means for each row of v.
func (m *RBM) Transform(v mlp.Matrix) (mlp.Matrix, error) {
	if err := m.checkData(mlp.Rows(v)); err != nil {
		return mlp.Matrix{}, err
	}
	p := kernels.NewMatrix[float32](v.Rows, m.Weights.Cols)
	m.up(p, v)
	return m.finite(p)
}

// Reconstruct returns the visible probabilities that the hidden means of each row of v give.
func (m *RBM) Reconstruct(v mlp.Matrix) (mlp.Matrix, error) {
	p, err := m.Transform(v)
	if err != nil {
		return mlp.Matrix{}, err
	}
	again := kernels.NewMatrix[float32](v.Rows, v.Cols)
	m.down(again, p)
	return m.finite(again)
}

// Gibbs runs a chain from each row of v, which it leaves at the chain's binary state after the given
// number of steps. It returns the probabilities that this state was drawn from.
func (m *RBM) Gibbs(v mlp.Matrix, steps int, seed uint64) (mlp.Matrix, error) {
	if steps < 1 {
		return mlp.Matrix{}, fmt.Errorf("a chain of %d steps draws nothing", steps)
	}
	if err := m.checkData(mlp.Rows(v)); err != nil {
		return mlp.Matrix{}, err
	}
	if err := m.parameters().CheckFinite(); err != nil {
		return mlp.Matrix{}, err // sampling would hide it
	}
	state := weights.Clone(v)
	h := kernels.NewMatrix[float32](v.Rows, m.Weights.Cols)
	probabilities := kernels.NewMatrix[float32](v.Rows, v.Cols)
	for step := range steps {
		m.up(h, state)
		m.sampleHidden(h, h, kernels.Stream(seed).Sub(2*step))
		m.down(probabilities, h)
		kernels.Stream(seed).Sub(2*step+1).Bernoulli(state, probabilities)
	}
	kernels.Copy(v, state)
	return m.finite(probabilities)
}

// FreeEnergy returns F(v) for each row of v, where the probability of v is proportional to exp(−F(v)).
func (m *RBM) FreeEnergy(v mlp.Matrix) ([]float64, error) {
	if err := m.checkData(mlp.Rows(v)); err != nil {
		return nil, err
	}
	if v.IsTransposed() {
		v = weights.Clone(v)
	}
	hidden := m.Weights.Cols
	inputs := kernels.NewMatrix[float32](v.Rows, hidden)
	off := kernels.NewMatrix[float32](1, hidden)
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
		if math.IsNaN(energies[i]) || math.IsInf(energies[i], 0) {
			return nil, m.blame()
		}
	}
	return energies, nil
}
