package mlp

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/quern/quern/internal/course"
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
	weights, biases []*kernels.Parameter[float32]
	factor          float64 // the first layer's lazy decay, between steps
	firstLoss       float64 // of the untrained network, per example

	batch *batch
	pass  *pass
}

// NewSGD prepares to train n. valid may be the zero Data.
func NewSGD(n *Network, train, valid Data, s Settings) (*SGD, error) {
	if err := cmp.Or(s.check(), n.check()); err != nil {
		return nil, err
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
	examples, width := train.Inputs.Size()
	c, err := course.New(course.Plan{Examples: examples, Batch: s.Batch, Epochs: s.Epochs,
		Shuffle: s.Order == ShuffledOnce, Reshuffle: s.Order == Reshuffled, Stream: kernels.Stream(s.Seed).Sub(orderStream)})
	if err != nil {
		return nil, err
	}
	t := &SGD{settings: s, train: train, valid: valid, kept: n, work: n.Clone(), course: c, factor: 1,
		stopping: newEarlyStopping(s.Patience, c.StepsPerEpoch()), batch: newBatch(c.Batch, width), pass: n.newTrainingPass(c.Batch)}
	if t.twin, err = n.twin(t.work); err != nil {
		return nil, err
	}
	for _, layer := range t.work.Layers {
		t.weights = append(t.weights, kernels.NewParameter(layer.Weights, s.optimizer()))
		t.biases = append(t.biases, kernels.NewParameter(layer.biasRow(), s.optimizer()))
	}
	t.weights[0].Lazy = true
	if s.Dropout > 0 {
		t.pass.dropout = dropout{share: float32(s.Dropout), kept: n.layerMatrices(c.Batch)}
	}
	return t, nil
}

// Run trains until the epochs or the patience are used up, and calls report, if set, after each step.
// If ctx ends or report fails it returns that error, and may be called again. [ErrDiverged] is final.
func (t *SGD) Run(ctx context.Context, report func(Progress) error) error {
	t.kept.prepareFor(t.course, t.settings.Seed)
	if err := cmp.Or(t.course.Err(), t.adopt()); err != nil {
		return err
	}
	for !t.course.Done() && !t.stopping.exhausted(t.course.Taken()) {
		if err := t.step(ctx, report); err != nil {
			return err
		}
	}
	return nil
}

func (t *SGD) step(ctx context.Context, report func(Progress) error) error {
	position, err := t.course.Next(ctx, t.learn)
	if err != nil {
		return t.batch.explain(err)
	}
	p := Progress{Position: Position(position)}
	reviewed := p.EndsEpoch || t.stopping.due(p.Step)
	if reviewed {
		if err := t.review(&p); err != nil {
			return err
		}
	}
	if report == nil {
		return nil
	}
	if err := report(p); err != nil || !reviewed {
		return err
	}
	return t.adopt()
}

// adopt takes up whatever the caller has changed in the network.
func (t *SGD) adopt() error {
	changed, err := t.twin.Adopt()
	if changed {
		t.factor = 1
		t.stopping.best = math.Inf(1) // that was another network's
	}
	return err
}

func (t *SGD) learn(lesson course.Lesson) course.Outcome {
	s, n, steps := &t.settings, t.work, t.course.Steps()
	t.batch.choose(t.train, lesson.Examples)
	if s.Augment != nil {
		s.Augment(t.batch.x, lesson.Examples, lesson.Step, float64(lesson.Step)/float64(steps))
	} else {
		t.train.Inputs.Fill(t.batch.x, lesson.Examples)
	}
	t.weights[0].Factor, t.pass.firstFactor = float32(t.factor), float32(t.factor)
	t.pass.dropout.stream = kernels.Stream(s.Seed).Sub(dropoutStream).Sub(lesson.Step)

	logits := n.forward(t.pass, t.batch.x)
	loss, mistakes := n.loss(logits, t.batch, float32(s.Smoothing))

	mean := 1 / float32(len(lesson.Examples))
	forBias := kernels.Step{Rate: s.rateAt(lesson.Step, steps), Momentum: s.Momentum, Number: lesson.Step + 1}
	forWeights := forBias
	forWeights.Decay, forWeights.L1 = 2*s.L2, s.L1
	n.backward(t.pass, logits, func(l int, inputs, ones, delta Matrix) {
		n.Engine.Update(t.biases[l], mean, ones, delta, forBias)
		n.Engine.Update(t.weights[l], mean, inputs, delta, forWeights)
	})

	t.factor = float64(t.weights[0].Factor)
	if lesson.Step == 0 {
		t.firstLoss = loss * float64(mean)
	}
	return course.Outcome{Loss: loss, Errors: mistakes, Evaluations: 1}
}

// review validates the working copy, and hands it to the caller if it is the best so far.
func (t *SGD) review(p *Progress) (err error) {
	t.weights[0].Settle()
	t.factor = 1
	if t.ranAway(p.Loss) {
		return t.course.Diverge()
	}
	p.Kept = true
	if t.valid.Inputs != nil {
		if p.Valid, err = t.work.Score(t.valid); err != nil {
			return err
		}
		measure := float64(p.Valid.Errors)
		if t.work.Kind == Autoencoder {
			measure = p.Valid.Loss
		}
		p.Validated, p.Kept = true, t.stopping.improved(measure, p.Step)
	}
	if p.Kept {
		return t.twin.Publish()
	}
	return nil
}

// ranAway judges the settled working copy, after an epoch with this loss per example so far.
func (t *SGD) ranAway(epochLoss float64) bool {
	// Saturated units can keep a runaway loss finite.
	const hopelessRise, hopelessWeight = 100, 1e18
	hopeless := hopelessRise * max(t.firstLoss, 1)
	if epochLoss > hopeless || !t.work.matrices().Within(hopelessWeight) {
		return true
	}
	// No loss has yet shown what the last step did. Its batch alone must not make another epoch hopeless.
	t.pass.firstFactor = 1
	batchLoss, _ := t.work.loss(t.work.forward(t.pass, t.batch.x), t.batch, 0)
	return !(batchLoss <= hopeless*float64(t.course.Examples))
}

// State returns all that a checkpoint needs.
func (t *SGD) State() State {
	_ = t.adopt() // Run reports a network that no longer fits
	s := trainerState(t.course, t.kept)
	s.Restored["twin"] = t.twin.Accept
	s.Include("work.", t.work.state())
	for l := range t.weights {
		for i := range t.weights[l].Moments {
			s.Matrices[fmt.Sprintf("moment%d.%d.weights", i+1, l)] = t.weights[l].Moments[i]
			s.Matrices[fmt.Sprintf("moment%d.%d.bias", i+1, l)] = t.biases[l].Moments[i]
		}
	}
	s.Counts["patience"], s.Reals["best"] = &t.stopping.patience, &t.stopping.best
	s.Reals["factor"], s.Reals["first_loss"] = &t.factor, &t.firstLoss
	return s
}

// earlyStopping is the rule of the Theano tutorial. A patience of 0 never runs out.
type earlyStopping struct {
	patience, interval int
	best               float64
}

func newEarlyStopping(patience, stepsPerEpoch int) earlyStopping {
	e := earlyStopping{patience, stepsPerEpoch, math.Inf(1)}
	if patience > 0 {
		e.interval = max(1, min(stepsPerEpoch, patience/2))
	}
	return e
}

func (e *earlyStopping) due(step int) bool       { return step%e.interval == 0 }
func (e *earlyStopping) exhausted(step int) bool { return e.patience > 0 && step > e.patience }

func (e *earlyStopping) improved(measure float64, step int) bool {
	if measure >= e.best {
		return false
	}
	if measure < 0.995*e.best && e.patience > 0 {
		e.patience = max(e.patience, 2*step)
	}
	e.best = measure
	return true
}
