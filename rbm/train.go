package rbm

import (
	"context"
	"errors"

	"github.com/quern/quern/internal/course"
	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// The independent uses of a seed.
const (
	orderStream = iota
	samplingStream
	weightStream
	layerStream
)

// A Trainer trains one RBM. It works on a copy, and the caller's RBM always holds the last whole epoch.
//
// If the caller changes the RBM's weights before Run, or in a report that ends an epoch,
// training goes on from the RBM as it then is. A change in any other report is an error.
type Trainer struct {
	settings   Settings
	kept, work *RBM
	twin       *weights.Twin
	data       mlp.Inputs
	course     *course.Course

	weights, visibleBias, hiddenBias *kernels.Panels // hold work's while it is trained
	scripts                          course.Scripts

	// The step under way.
	examples              []int
	forWeights, forBiases kernels.Step
	visible, hidden       mlp.Matrix // the positive phase's
	visible2, hidden2     mlp.Matrix // the negative phase's
	states                mlp.Matrix // sampled hidden units
	chains                mlp.Matrix // the hidden means where the persistent chains stand
}

// NewTrainer prepares to train m on data whose values lie in [0, 1].
func NewTrainer(m *RBM, data mlp.Inputs, s Settings) (*Trainer, error) {
	if err := m.checkData(data); err != nil {
		return nil, err
	}
	examples, _ := data.Size()
	t, err := newTrainer(m, examples, s)
	if err != nil {
		return nil, err
	}
	t.data = data
	return t, nil
}

func newTrainer(m *RBM, examples int, s Settings) (*Trainer, error) {
	c, err := course.New(course.Plan{
		Examples: examples,
		Batch:    s.Batch,
		Epochs:   s.Epochs,
		Shuffle:  true,
		Stream:   kernels.Stream(s.Seed).Sub(orderStream),
	})
	if err := errors.Join(err, s.check()); err != nil {
		return nil, err
	}
	visible, hidden := m.Weights.Rows, m.Weights.Cols
	work := zeros(visible, hidden, m.Linear)
	t := &Trainer{
		settings: s,
		kept:     m,
		work:     work,
		course:   c,
		examples: make([]int, c.Batch),
		visible:  kernels.NewMatrix[float32](c.Batch, visible),
		hidden:   kernels.NewMatrix[float32](c.Batch, hidden),
		visible2: kernels.NewMatrix[float32](c.Batch, visible),
		hidden2:  kernels.NewMatrix[float32](c.Batch, hidden),
		states:   kernels.NewMatrix[float32](c.Batch, hidden),
	}
	t.scripts = course.Scripts{Engine: &work.Engine, Write: t.writeStep}
	if s.Persistent {
		t.chains = kernels.NewMatrix[float32](c.Batch, hidden)
	}
	if t.twin, err = weights.NewTwin(work.parameters(), t.listKept); err != nil {
		return nil, err
	}
	t.weights = kernels.NewPanels(m.Engine, work.Weights, kernels.Momentum, c.Batch)
	t.visibleBias = kernels.NewPanels(m.Engine, row(work.VisibleBias), kernels.Momentum, c.Batch)
	t.hiddenBias = kernels.NewPanels(m.Engine, row(work.HiddenBias), kernels.Momentum, c.Batch)
	return t, nil
}

func (t *Trainer) listKept(dst weights.Set) (weights.Set, error) {
	if t.kept.Linear != t.work.Linear {
		return nil, errors.New("the RBM no longer has the kind of hidden units that the trainer was made for")
	}
	t.work.Engine = t.kept.Engine
	return t.kept.appendParameters(dst), t.kept.check()
}

// adopt takes up whatever the caller has changed in the RBM.
func (t *Trainer) adopt() error {
	changed, err := t.twin.Adopt()
	if changed {
		t.weights.Load()
	}
	return err
}

// Run trains until the epochs are used up, and calls report, if set, after each step.
// If ctx ends or report fails it returns that error, and may be called again. [mlp.ErrDiverged] is final.
// Weights that are all zero would keep the hidden units alike, so they are first drawn as [New] does.
func (t *Trainer) Run(ctx context.Context, report func(mlp.Progress) error) error {
	if t.course.Taken() == 0 && t.kept.check() == nil && weights.AreZero(t.kept.Weights) {
		drawn := weights.Clone(t.kept.Weights)
		drawWeights(drawn, kernels.Stream(t.settings.Seed).Sub(weightStream))
		kernels.Copy(t.kept.Weights, drawn)
	}
	method := course.Method[mlp.Progress]{Adopt: t.adopt, Learn: t.learn, Review: t.review}
	return method.Run(ctx, t.course, report)
}

// review hands the working copy to the caller at the end of an epoch, unless it has run away.
func (t *Trainer) review(position mlp.Position) (p mlp.Progress, reviewed bool, err error) {
	// The reconstruction error is bounded, and so tells nothing. An input of 20 saturates a unit.
	const hopelessWeight = 1000
	p = mlp.Progress{Position: position, Layer: 1, Kept: position.EndsEpoch}
	if !p.EndsEpoch {
		return p, false, nil
	}
	t.weights.Store()
	if !t.work.parameters().Within(hopelessWeight) {
		return p, true, t.course.Diverge()
	}
	return p, true, t.twin.Publish()
}

// State returns all that a checkpoint needs.
func (t *Trainer) State() mlp.State {
	_ = t.adopt() // Run reports an RBM that no longer fits
	s := mlp.NewState()
	s.Restored["twin"] = t.twin.Accept
	t.course.Expose(s.Counts, s.Reals)
	expose := func(name string, kept mlp.Matrix, work *kernels.Panels) {
		s.Matrices["kept."+name] = kept
		weights.Expose(s.Matrices, "work."+name, work, work.Stack.Values)
		weights.Expose(s.Matrices, "moment1."+name, work, work.Stack.Moments[0])
	}
	expose("weights", t.kept.Weights, t.weights)
	expose("visible_bias", row(t.kept.VisibleBias), t.visibleBias)
	expose("hidden_bias", row(t.kept.HiddenBias), t.hiddenBias)
	if t.settings.Persistent {
		s.Matrices["chains"] = t.chains
	}
	return s
}
