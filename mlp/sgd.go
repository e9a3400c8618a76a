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
	decay           lazyDecay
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
		batch:    newBatch(c.Batch, width),
		pass:     n.newTrainingPass(c.Batch),
	}
	if t.twin, err = n.twin(t.work); err != nil {
		return nil, err
	}
	for _, layer := range t.work.Layers {
		t.weights = append(t.weights, kernels.NewParameter(layer.Weights, s.optimizer()))
		t.biases = append(t.biases, kernels.NewParameter(layer.biasRow(), s.optimizer()))
	}
	t.decay = newLazyDecay(t.weights[0])
	if s.Dropout > 0 {
		t.pass.dropout = dropout{share: float32(s.Dropout), kept: n.layerMatrices(c.Batch)}
	}
	return t, nil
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
		t.decay.forget()
		t.stopping.best = math.Inf(1) // that was another network's
	}
	return err
}

// learn is one step of gradient descent.
func (t *SGD) learn(lesson course.Lesson) course.Outcome {
	n := t.work
	t.prepareBatch(lesson)
	logits := t.decay.forward(n, t.pass, t.batch.x)
	loss, mistakes := n.loss(logits, t.batch, float32(t.settings.Smoothing))

	mean := 1 / float32(len(lesson.Examples))
	forWeights, forBias := t.settings.stepsAt(lesson.Step, t.course.Steps())
	descend := func(l int, weights, bias gradient) {
		n.Engine.Update(t.biases[l], mean, bias.left, bias.right, forBias)
		n.Engine.Update(t.weights[l], mean, weights.left, weights.right, forWeights)
	}
	t.decay.during(func() { n.backward(t.pass, logits, descend) })

	if lesson.Step == 0 {
		t.firstLoss = loss * float64(mean)
	}
	return course.Outcome{Loss: loss, Errors: mistakes, Evaluations: 1}
}

// prepareBatch takes a lesson's examples, and chooses its dropout.
func (t *SGD) prepareBatch(lesson course.Lesson) {
	s := &t.settings
	t.batch.choose(t.train, lesson.Examples)
	if s.Augment != nil {
		progress := float64(lesson.Step) / float64(t.course.Steps())
		s.Augment(t.batch.x, lesson.Examples, lesson.Step, progress)
	} else {
		t.train.Inputs.Fill(t.batch.x, lesson.Examples)
	}
	t.pass.dropout.stream = kernels.Stream(s.Seed).Sub(dropoutStream).Sub(lesson.Step)
}

// review validates the working copy when that is due, and hands it to the caller if it is the best so far.
func (t *SGD) review(position Position) (p Progress, reviewed bool, err error) {
	p.Position = position
	if !p.EndsEpoch && !t.stopping.due(p.Step) {
		return p, false, nil
	}
	t.decay.settle()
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
	if t.work.Kind == Autoencoder {
		return s.Loss
	}
	return float64(s.Errors)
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
	logits := t.work.forward(t.pass, t.batch.x)
	batchLoss, _ := t.work.loss(logits, t.batch, 0)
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
	t.decay.expose(s)
	s.Counts["patience"] = &t.stopping.patience
	s.Reals["best"] = &t.stopping.best
	s.Reals["first_loss"] = &t.firstLoss
	return s
}
