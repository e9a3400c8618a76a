package rbm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// A Stack is RBMs of which each models the hidden means of the one below.
type Stack struct {
	Layers []*RBM
	Meta   map[string]string // saved with the stack, for the caller's use
}

// NewStack returns untrained RBMs. widths has the visible units and then each hidden layer,
// of which the top may be linear.
func NewStack(widths []int, linearTop bool, seed uint64) (*Stack, error) {
	if len(widths) < 2 {
		return nil, fmt.Errorf("widths %v have no hidden layer", widths)
	}
	s := &Stack{Meta: map[string]string{}}
	seeds := kernels.Stream(seed).Sub(weightStream)
	layers := len(widths) - 1
	for l := range layers {
		linear := linearTop && l == layers-1
		m, err := New(widths[l], widths[l+1], linear, uint64(seeds.Sub(l)))
		if err != nil {
			return nil, err
		}
		s.Layers = append(s.Layers, m)
	}
	return s, nil
}

func (s *Stack) check() error {
	if len(s.Layers) == 0 {
		return errors.New("the stack is empty")
	}
	for l, m := range s.Layers {
		if err := m.check(); err != nil {
			return fmt.Errorf("layer %d: %w", l+1, err)
		}
	}
	for l, m := range s.Layers[1:] {
		if below := s.Layers[l]; below.Linear || below.Weights.Cols != m.Weights.Rows {
			return fmt.Errorf("layer %d needs %d binary hidden units below it", l+2, m.Weights.Rows)
		}
	}
	return nil
}

// checkWeights is check, and also looks at every weight.
func (s *Stack) checkWeights() error {
	if err := s.check(); err != nil {
		return err
	}
	for l, m := range s.Layers {
		if err := m.parameters().CheckFinite(); err != nil {
			return fmt.Errorf("layer %d: %w", l+1, err)
		}
	}
	return nil
}

// Encoder returns a network that computes the top hidden means. Like the other networks, it has copies of the weights.
func (s *Stack) Encoder() (*mlp.Network, error) { return s.unroll(mlp.Encoder) }

// Classifier returns the encoder with a softmax layer on top, whose weights and biases are drawn from N(0, 0.1²).
func (s *Stack) Classifier(classes int, seed uint64) (*mlp.Network, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	stream := kernels.Stream(seed).Sub(weightStream).Sub(len(s.Layers))
	top, err := New(s.Layers[len(s.Layers)-1].Weights.Cols, classes, true, uint64(stream.Sub(0)))
	if err != nil {
		return nil, err
	}
	stream.Sub(1).AddNormal(row(top.HiddenBias), row(top.HiddenBias), initialDeviation)
	return s.unroll(mlp.Classifier, top.encoder())
}

// Autoencoder returns the encoder followed by its mirror image, with the weights untied.
func (s *Stack) Autoencoder() (*mlp.Network, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	decoder := make([]mlp.Layer, len(s.Layers))
	for l, m := range s.Layers {
		decoder[len(decoder)-1-l] = mlp.Layer{Weights: m.Weights.T(), Bias: m.VisibleBias, Activation: kernels.Logistic}
	}
	return s.unroll(mlp.Autoencoder, decoder...)
}

func (m *RBM) encoder() mlp.Layer {
	return mlp.Layer{Weights: m.Weights, Bias: m.HiddenBias, Activation: m.hiddenActivation()}
}

func (s *Stack) unroll(kind mlp.Kind, above ...mlp.Layer) (*mlp.Network, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	var layers []mlp.Layer
	for _, m := range s.Layers {
		layers = append(layers, m.encoder())
	}
	n, err := mlp.FromLayers(kind, append(layers, above...))
	if err != nil {
		return nil, err
	}
	n.Engine = s.Layers[0].Engine
	maps.Copy(n.Meta, s.Meta)
	return n, nil
}

// Sample draws from the deep belief net that the stack is. Each row of start goes up to the top RBM, where it begins
// a Gibbs chain of so many steps, and the chain's state is sampled down again. It returns the visible probabilities.
func (s *Stack) Sample(start mlp.Matrix, steps int, seed uint64) (v mlp.Matrix, err error) {
	if err := s.checkWeights(); err != nil {
		return mlp.Matrix{}, err
	}
	if err := s.Layers[0].checkData(mlp.Rows(start)); err != nil {
		return mlp.Matrix{}, err
	}
	top := len(s.Layers) - 1
	state := weights.Clone(start)
	for _, m := range s.Layers[:top] {
		if state, err = m.Transform(state); err != nil {
			return mlp.Matrix{}, err
		}
	}
	streams := kernels.Stream(seed)
	if v, err = s.Layers[top].Gibbs(state, steps, uint64(streams.Sub(top))); err != nil {
		return mlp.Matrix{}, err
	}
	for l, m := range slices.Backward(s.Layers[:top]) {
		v = kernels.NewMatrix[float32](start.Rows, m.Weights.Rows)
		m.down(v, state)
		state = kernels.NewMatrix[float32](v.Rows, v.Cols)
		streams.Sub(l).Bernoulli(state, v)
	}
	return s.Layers[0].finite(v)
}

// A StackTrainer trains a stack greedily, from the bottom up.
type StackTrainer struct {
	stack    *Stack
	data     mlp.Inputs
	trainers []*Trainer
}

// NewStackTrainer prepares to train each layer of s with the given settings, on data whose values lie in [0, 1].
func NewStackTrainer(s *Stack, data mlp.Inputs, settings Settings) (*StackTrainer, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	if err := mlp.CheckProbabilities(data, s.Layers[0].Weights.Rows); err != nil {
		return nil, err
	}
	examples, _ := data.Size()
	t := &StackTrainer{stack: s, data: data}
	seeds := kernels.Stream(settings.Seed).Sub(layerStream)
	for l, m := range s.Layers {
		settings.Seed = uint64(seeds.Sub(l))
		trainer, err := newTrainer(m, examples, settings)
		if err != nil {
			return nil, err
		}
		t.trainers = append(t.trainers, trainer)
	}
	return t, nil
}

// Run is [Trainer.Run] for each layer in turn. It keeps the hidden means of all examples for one layer at a time.
func (t *StackTrainer) Run(ctx context.Context, report func(mlp.Progress) error) error {
	for l, trainer := range t.trainers {
		if err := t.follow(); err != nil {
			return err
		}
		if trainer.course.Done() {
			continue
		}
		below := Stack{Layers: t.stack.Layers[:l]}
		features, err := below.features(t.data)
		if err != nil {
			return err
		}
		trainer.data = features
		err = trainer.Run(ctx, func(p mlp.Progress) error {
			p.Layer = l + 1
			if report == nil {
				return nil
			}
			if err := report(p); err != nil {
				return err
			}
			return t.follow()
		})
		trainer.data = nil
		trainer.scripts.Forget()
		if err != nil {
			return err
		}
	}
	return nil
}

// follow gives each trainer the RBM that the caller now has in its place.
func (t *StackTrainer) follow() error {
	if len(t.stack.Layers) != len(t.trainers) {
		return fmt.Errorf("the stack has %d layers, but the trainer was made for %d",
			len(t.stack.Layers), len(t.trainers))
	}
	if err := t.stack.check(); err != nil {
		return err
	}
	for l, trainer := range t.trainers {
		trainer.kept = t.stack.Layers[l]
	}
	return nil
}

// features returns what the next layer trains on.
func (s *Stack) features(data mlp.Inputs) (mlp.Inputs, error) {
	if len(s.Layers) == 0 {
		return data, nil
	}
	encoder, err := s.Encoder()
	if err != nil {
		return nil, err
	}
	means, err := encoder.PredictAll(data)
	return mlp.Rows(means), err
}

// State returns all that a checkpoint needs.
func (t *StackTrainer) State() mlp.State {
	_ = t.follow() // Run reports a stack that no longer fits
	s := mlp.NewState()
	for l, trainer := range t.trainers {
		s.Include(fmt.Sprint("rbm", l, "."), trainer.State())
	}
	return s
}
