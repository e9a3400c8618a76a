package mlp

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/quern/quern/internal/course"
	"github.com/quern/quern/internal/inputs"
	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
)

// The independent uses of a seed.
const (
	orderStream = iota
	dropoutStream
)

// SGD trains a network by stochastic gradient descent. It works on a copy, and the caller's network
// always holds the result so far: the best on the validation set, or without one, the last whole epoch.
//
// If the caller changes the network's weights before Run, or in a report that ends an epoch or validates,
// training goes on from the network as it then is. A change in any other report is an error.
type SGD struct {
	settings     Settings
	train, valid Data
	kept, work   *Network
	twin         *weights.Twin

	course          *course.Course
	stopping        earlyStopping
	weights, biases []*kernels.Panels // hold work's while it is trained
	decay           lazyDecay
	firstLoss       float64 // of the untrained network, per example
	silentLoss      float64 // likewise of a regressor that answers 0, since its first batch may have had small targets

	focus               *focus // or nil
	batch               *batch
	backprop            *backprop
	scripts             course.Scripts
	forWeights, forBias kernels.Step // the step under way
}

// NewSGD prepares to train n. valid may be the zero Data.
func NewSGD(n *Network, train, valid Data, s Settings) (*SGD, error) {
	if err := cmp.Or(s.check(), n.check()); err != nil {
		return nil, err
	}
	if s.Focus > 0 && n.Kind != Classifier {
		return nil, fmt.Errorf("a focus of %g needs a classifier", s.Focus)
	}
	if err := n.checkData(train); err != nil {
		return nil, fmt.Errorf("training data: %w", err)
	}
	if valid.Inputs != nil {
		if err := n.checkData(valid); err != nil {
			return nil, fmt.Errorf("validation data: %w", err)
		}
	} else if s.Patience > 0 {
		return nil, fmt.Errorf("a patience of %d needs validation data", s.Patience)
	}
	examples, _ := train.Inputs.Size()
	c, err := course.New(course.Plan{
		Examples:  examples,
		Batch:     s.Batch,
		Epochs:    s.Epochs,
		Shuffle:   s.Order == ShuffledOnce,
		Reshuffle: s.Order == Reshuffled,
		Stream:    kernels.Stream(s.Seed).Sub(orderStream),
	})
	if err != nil {
		return nil, err
	}
	t := &SGD{
		settings: s,
		train:    train,
		valid:    valid,
		kept:     n,
		work:     n.Clone(),
		course:   c,
		stopping: newEarlyStopping(s.Patience, c.StepsPerEpoch()),
		batch:    n.newBatch(c.Batch),
	}
	if t.twin, err = n.twin(t.work); err != nil {
		return nil, err
	}
	for _, layer := range t.work.Layers {
		t.weights = append(t.weights, kernels.NewPanels(n.Engine, layer.Weights, s.optimizer(), c.Batch))
		t.biases = append(t.biases, kernels.NewPanels(n.Engine, layer.biasRow(), s.optimizer(), c.Batch))
	}
	if n.Kind == Regressor {
		t.silentLoss = sumOfSquares(n.Engine, train.Targets) / float64(examples)
	}
	if s.Focus > 0 {
		t.focus = newFocus(&s, c, n.Outputs())
	}
	t.decay = newLazyDecay(t.weights[0].Stack)
	t.backprop = newBackprop(t.work, t.weights, c.Batch, s.Dropout)
	t.scripts = course.Scripts{Engine: &t.work.Engine, Write: t.writeStep}
	return t, nil
}

func sumOfSquares(e kernels.Engine[float32], m Matrix) (sum float64) {
	if m.IsTransposed() {
		m = m.T()
	}
	for i := range m.Rows {
		sum += e.Dot(m.Row(i), m.Row(i))
	}
	return sum
}

// Run trains until the epochs or the patience are used up, and calls report, if set, after each step.
// If ctx ends or report fails it returns that error, and may be called again. [ErrDiverged] is final.
func (t *SGD) Run(ctx context.Context, report func(Progress) error) error {
	t.kept.prepareFor(t.course, t.settings.Seed)
	method := course.Method[Progress]{
		Adopt:     t.adopt,
		Learn:     t.learn,
		Review:    t.review,
		Exhausted: func() bool { return t.stopping.exhausted(t.course.Taken()) },
	}
	return t.batch.explain(method.Run(ctx, t.course, report))
}

// adopt takes up whatever the caller has changed in the network.
func (t *SGD) adopt() error {
	changed, err := t.twin.Adopt()
	if changed {
		for _, w := range t.weights {
			w.Load()
		}
		t.decay.forget()
		t.stopping.best = math.Inf(1) // that was another network's
	}
	return err
}

// writeStep writes down one step of gradient descent, on a batch of so many rows.
func (t *SGD) writeStep(s *kernels.Script, rows int) {
	x := t.batch.storage.RowRange(0, rows)
	if t.settings.Augment == nil {
		inputs.Fill(s, x, t.train.Inputs, t.batch.examples[:rows])
	}
	logits := t.backprop.forward(s, x)
	t.backprop.loss(s, logits, t.batch.truth(rows), t.settings.Smoothing)
	t.backprop.backward(s, logits, 1/float32(rows), func(l int, weights, bias kernels.Term) {
		s.Update(t.biases[l], &t.forBias, bias)
		s.Update(t.weights[l], &t.forWeights, weights)
	})
}

// learn takes a step.
func (t *SGD) learn(lesson course.Lesson) course.Outcome {
	s := &t.settings
	if t.focus != nil {
		lesson.Examples = t.focus.choose(lesson)
	}
	t.batch.choose(t.train, lesson.Examples)
	if s.Augment != nil {
		progress := float64(lesson.Step) / float64(t.course.Steps())
		s.Augment(t.batch.x, lesson.Examples, lesson.Step, progress)
	}
	t.forWeights, t.forBias = s.stepsAt(lesson.Step, t.course.Steps())
	stream := kernels.Stream(s.Seed).Sub(dropoutStream).Sub(lesson.Step)

	outcome := course.Outcome{Evaluations: 1}
	script := t.scripts.For(len(lesson.Examples))
	t.decay.during(func() { outcome.Loss, outcome.Errors = script.Run(stream) })
	if t.focus != nil {
		t.focus.learn(lesson, t.batch.labels, t.backprop.outputs[len(t.work.Layers)-1])
	}
	if lesson.Step == 0 {
		t.firstLoss = outcome.Loss / float64(len(lesson.Examples))
	}
	return outcome
}

// review validates the working copy when that is due, and hands it to the caller if it is the best so far.
func (t *SGD) review(position Position) (p Progress, reviewed bool, err error) {
	p.Position = position
	if !p.EndsEpoch && !t.stopping.due(p.Step) {
		return p, false, nil
	}
	t.decay.during(func() {
		for _, w := range t.weights {
			w.Store()
		}
	})
	if t.ranAway(p.Loss) {
		return p, true, t.course.Diverge()
	}
	if t.valid.Inputs != nil {
		if p.Valid, err = t.work.Score(t.valid); err != nil {
			return p, true, err
		}
		p.Validated = true
		if !t.stopping.improved(t.measure(p.Valid), p.Step) {
			return p, true, nil
		}
	}
	p.Kept = true
	return p, true, t.twin.Publish()
}

// measure returns what the best network has least of.
func (t *SGD) measure(s Score) float64 {
	if t.work.Kind == Classifier {
		return float64(s.Errors)
	}
	return s.Loss
}

// ranAway judges the settled working copy, after an epoch with this loss per example so far.
func (t *SGD) ranAway(epochLoss float64) bool {
	// Saturated units can keep a runaway loss finite.
	const hopelessRise, hopelessWeight = 100, 1e18
	hopeless := hopelessRise * max(t.firstLoss, t.silentLoss, 1)
	if epochLoss > hopeless || !t.work.matrices().Within(hopelessWeight) {
		return true
	}
	// No loss has yet shown what the last step did. Its batch alone must not make another epoch hopeless.
	p := t.work.borrowPass(t.batch.x.Rows)
	defer t.work.passes.Put(p)
	logits := t.work.answer(t.work.Engine, p, t.batch.x)
	batchLoss, _ := t.work.loss(logits, t.batch.truth(logits.Rows))
	return !(batchLoss <= hopeless*float64(t.course.Examples))
}

// State returns all that a checkpoint needs.
func (t *SGD) State() State {
	_ = t.adopt() // Run reports a network that no longer fits
	s := trainerState(t.course, t.kept)
	s.Restored["twin"] = t.twin.Accept
	for l := range t.weights {
		for kind, p := range map[string]*kernels.Panels{"weights": t.weights[l], "bias": t.biases[l]} {
			weights.Expose(s.Matrices, fmt.Sprintf("work.%d.%s", l, kind), p, p.Stack.Values)
			for i, moment := range p.Stack.Moments {
				weights.Expose(s.Matrices, fmt.Sprintf("moment%d.%d.%s", i+1, l, kind), p, moment)
			}
		}
	}
	t.decay.expose(s)
	if t.focus != nil {
		t.focus.expose(s)
	}
	s.Counts["patience"] = &t.stopping.patience
	s.Reals["best"] = &t.stopping.best
	s.Reals["first_loss"] = &t.firstLoss
	return s
}
