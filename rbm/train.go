package rbm

import (
	"cmp"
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
	parameters [3]*kernels.Parameter[float32]

	// The data's half of each lies above the model's, so that one product gives the difference of their statistics.
	visible, hidden mlp.Matrix
	states          mlp.Matrix // sampled hidden units
	chains          mlp.Matrix // the hidden means where the persistent chains stand
	signs           []float32  // +1 for the data, −1 for the model

	visibleNonzeros, stateNonzeros kernels.Nonzeros
}

// NewTrainer prepares to train m on data whose values lie in [0, 1].
func NewTrainer(m *RBM, data mlp.Inputs, s Settings) (*Trainer, error) {
	if err := m.checkData(data); err != nil {
		return nil, err
	}
	examples, _ := data.Size()
	t, err := newTrainer(m, examples, s)
	if err == nil {
		t.data = data
	}
	return t, err
}

func newTrainer(m *RBM, examples int, s Settings) (*Trainer, error) {
	c, err := course.New(course.Plan{Examples: examples, Batch: s.Batch, Epochs: s.Epochs, Shuffle: true, Stream: kernels.Stream(s.Seed).Sub(orderStream)})
	if err := errors.Join(err, s.check()); err != nil {
		return nil, err
	}
	visible, hidden, batch := m.Weights.Rows, m.Weights.Cols, c.Batch
	matrix := kernels.NewMatrix[float32]
	t := &Trainer{settings: s, kept: m, work: zeros(visible, hidden, m.Linear), course: c,
		visible: matrix(2*batch, visible), hidden: matrix(2*batch, hidden), states: matrix(batch, hidden), signs: make([]float32, 2*batch)}
	if s.Persistent {
		t.chains = matrix(batch, hidden)
	}
	if t.twin, err = weights.NewTwin(t.work.parameters(), t.listKept); err != nil {
		return nil, err
	}
	for i, values := range t.work.parameters() {
		t.parameters[i] = kernels.NewParameter(values, kernels.Momentum)
	}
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
	_, err := t.twin.Adopt()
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
	if err := cmp.Or(t.course.Err(), t.adopt()); err != nil {
		return err
	}
	for !t.course.Done() {
		if err := t.step(ctx, report); err != nil {
			return err
		}
	}
	return nil
}

func (t *Trainer) step(ctx context.Context, report func(mlp.Progress) error) error {
	p, err := t.course.Next(ctx, t.learn)
	if err == nil && p.EndsEpoch {
		err = t.review()
	}
	if err != nil || report == nil {
		return err
	}
	err = report(mlp.Progress{Position: mlp.Position(p), Layer: 1, Kept: p.EndsEpoch})
	if err != nil || !p.EndsEpoch {
		return err
	}
	return t.adopt()
}

// review hands the working copy to the caller, unless it has run away.
func (t *Trainer) review() error {
	// The reconstruction error is bounded, and so tells nothing. An input of 20 saturates a unit.
	const hopelessWeight = 1000
	if !t.work.parameters().Within(hopelessWeight) {
		return t.course.Diverge()
	}
	return t.twin.Publish()
}

// learn is one step of contrastive divergence.
func (t *Trainer) learn(lesson course.Lesson) course.Outcome {
	m, n := t.work, len(lesson.Examples)
	stream := kernels.Stream(t.settings.Seed).Sub(samplingStream).Sub(lesson.Step)
	v, v2 := t.visible.RowRange(0, n), t.visible.RowRange(n, 2*n)
	p, p2 := t.hidden.RowRange(0, n), t.hidden.RowRange(n, 2*n)

	t.data.Fill(v, lesson.Examples)
	v = kernels.Sparse(v, &t.visibleNonzeros)
	m.up(p, v)
	t.reconstruct(v2, p, stream.Sub(0))
	var squaredError float64
	for i := range n {
		squaredError += kernels.SquaredDistance(v.Row(i), v2.Row(i))
	}

	if t.settings.Persistent {
		t.advanceChains(v2, p2, p, lesson.Step == 0, stream)
	} else {
		m.up(p2, v2)
		for k := 1; k < t.settings.GibbsSteps; k++ {
			t.reconstruct(v2, p2, stream.Sub(k))
			m.up(p2, v2)
		}
	}
	t.update(v, lesson.Epoch)
	return course.Outcome{Loss: squaredError, Evaluations: 1}
}

// reconstruct samples hidden states from their means p, and sets v to the probabilities that those give.
func (t *Trainer) reconstruct(v, p mlp.Matrix, stream kernels.Stream) {
	h := t.states.RowRange(0, p.Rows)
	t.work.sampleHidden(h, p, stream)
	t.work.down(v, kernels.Sparse(h, &t.stateNonzeros))
}

// advanceChains is Tieleman's negative phase. The chains start at the first batch, and sample their visible units too.
func (t *Trainer) advanceChains(v, p, fromData mlp.Matrix, first bool, stream kernels.Stream) {
	chains := t.chains.RowRange(0, v.Rows)
	if first {
		kernels.Copy(chains, fromData)
	}
	for k := range t.settings.GibbsSteps {
		t.reconstruct(v, chains, stream.Sub(2*k+1))
		stream.Sub(2*k+2).Bernoulli(v, v)
		t.work.up(chains, kernels.Sparse(v, &t.stateNonzeros))
	}
	kernels.Copy(p, chains)
}

// update climbs vᵀp − v′ᵀp′, mean(v − v′) and mean(p − p′), each in one fused product.
func (t *Trainer) update(v mlp.Matrix, epoch int) {
	s, engine, n := &t.settings, t.work.Engine, v.Rows
	step := s.step(epoch, t.work.Linear)
	visible, hidden, signs := t.visible.RowRange(0, 2*n), t.hidden.RowRange(0, 2*n), t.signs[:2*n]
	for i := range n {
		signs[i], signs[n+i] = 1, -1
	}
	ascent := -1 / float32(n)
	engine.Update(t.parameters[1], ascent, row(signs), visible, step)
	engine.Update(t.parameters[2], ascent, row(signs), hidden, step)
	for i := range n {
		kernels.Scale(-1, visible.Row(n+i))
	}
	if v.IsSparse() {
		// v′ is dense, so the data's half skips its zeros in a product of its own.
		engine.Gemm(float32(step.Rate)/float32(n), v.T(), hidden.RowRange(0, n), float32(step.Momentum), t.parameters[0].Moments[0])
		visible, hidden, step.Momentum = visible.RowRange(n, 2*n), hidden.RowRange(n, 2*n), 1
	}
	step.Decay = s.WeightCost
	engine.Update(t.parameters[0], ascent, visible.T(), hidden, step)
}

// State returns all that a checkpoint needs.
func (t *Trainer) State() mlp.State {
	_ = t.adopt() // Run reports an RBM that no longer fits
	s := mlp.NewState()
	s.Restored["twin"] = t.twin.Accept
	t.course.Expose(s.Counts, s.Reals)
	for i, name := range []string{"weights", "visible_bias", "hidden_bias"} {
		s.Matrices["kept."+name], s.Matrices["work."+name] = t.kept.parameters()[i], t.parameters[i].Values
		s.Matrices["moment1."+name] = t.parameters[i].Moments[0]
	}
	if t.settings.Persistent {
		s.Matrices["chains"] = t.chains
	}
	return s
}
