package mlp

import (
	"context"
	"fmt"

	"github.com/quern/quern/internal/course"
	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
)

// TuneSettings say how a [Tuner] trains. Epochs, Batch and Searches are needed.
type TuneSettings struct {
	Epochs, Batch int
	Searches      int // line searches on each batch
	// For the first FrozenEpochs, the lowest FrozenLayers stay as they are.
	FrozenEpochs, FrozenLayers int
	Seed                       uint64 // for shuffling the examples, once, and any weights that have to be drawn
}

// A Tuner trains a network by conjugate gradients, starting afresh on each large batch, as Hinton and
// Salakhutdinov did. It minimises a classifier's loss summed over the batch, and an autoencoder's mean loss.
// Each batch starts from the caller's network as it then is, and leaves its result there.
type Tuner struct {
	settings   TuneSettings
	kept, work *Network
	parameters []float32 // the memory of work's layers
	twin       *weights.Twin
	train      Data
	course     *course.Course
	batch      *batch
	stage      *tuningStage
}

// A tuningStage is the objective while a certain number of layers is frozen.
type tuningStage struct {
	frozen, moving *Network // frozen is nil if all layers move
	gradient       *Network // shaped like moving, and bound to whichever vector is to be filled
	frozenPass     *pass
	pass           *pass
	minimizer      *minimizer[float32]

	batch    *batch
	features Matrix // what the frozen layers make of the batch
	mistakes int    // at the first evaluation
}

// NewTuner prepares to train n.
func NewTuner(n *Network, train Data, s TuneSettings) (*Tuner, error) {
	if err := n.check(); err != nil {
		return nil, err
	}
	if s.Searches < 1 || s.FrozenEpochs < 0 || s.FrozenLayers < 0 || s.FrozenLayers >= len(n.Layers) {
		return nil, fmt.Errorf("cannot make %d line searches with %d of %d layers frozen for %d epochs",
			s.Searches, s.FrozenLayers, len(n.Layers), s.FrozenEpochs)
	}
	if err := n.checkData(train); err != nil {
		return nil, fmt.Errorf("training data: %w", err)
	}
	examples, width := train.Inputs.Size()
	c, err := course.New(course.Plan{
		Examples: examples,
		Batch:    s.Batch,
		Epochs:   s.Epochs,
		Shuffle:  true,
		Stream:   kernels.Stream(s.Seed).Sub(orderStream),
	})
	if err != nil {
		return nil, err
	}
	t := &Tuner{settings: s, kept: n, train: train, course: c, batch: newBatch(c.Batch, width)}
	t.work, t.parameters = n.flatZeros()
	if t.twin, err = n.twin(t.work); err != nil {
		return nil, err
	}
	return t, nil
}

// Run trains until the epochs are used up, and calls report, if set, after each batch.
// If ctx ends or report fails it returns that error, and may be called again. [ErrDiverged] is final.
func (t *Tuner) Run(ctx context.Context, report func(Progress) error) error {
	t.kept.prepareFor(t.course, t.settings.Seed)
	method := course.Method[Progress]{Adopt: t.adopt, Learn: t.learn, Review: t.review}
	return t.batch.explain(method.Run(ctx, t.course, report))
}

func (t *Tuner) adopt() error {
	_, err := t.twin.Adopt()
	return err
}

func (t *Tuner) review(position Position) (p Progress, open bool, err error) {
	return Progress{Position: position, Kept: true}, true, t.twin.Publish()
}

// State returns all that a checkpoint needs.
func (t *Tuner) State() State { return trainerState(t.course, t.kept) }

func (t *Tuner) learn(lesson course.Lesson) course.Outcome {
	frozen := 0
	if lesson.Epoch < t.settings.FrozenEpochs {
		frozen = t.settings.FrozenLayers
	}
	if t.stage == nil || len(t.stage.moving.Layers) != len(t.work.Layers)-frozen {
		t.stage = newTuningStage(t.work, t.parameters, frozen, t.batch)
	}
	t.batch.choose(t.train, lesson.Examples)
	t.train.Inputs.Fill(t.batch.x, lesson.Examples)
	s := t.stage
	s.features = t.batch.x
	if s.frozen != nil {
		s.features = s.frozen.forward(s.frozenPass, t.batch.x)
	}
	loss, _ := s.minimizer.minimize(t.settings.Searches)
	return course.Outcome{Loss: loss / s.weight(), Errors: s.mistakes, Evaluations: s.minimizer.evaluations}
}

func newTuningStage(n *Network, parameters []float32, frozen int, b *batch) *tuningStage {
	s := &tuningStage{
		moving:   n.part(n.Kind, frozen, len(n.Layers)),
		gradient: n.part(n.Kind, frozen, len(n.Layers)),
		batch:    b,
	}
	if frozen > 0 {
		s.frozen = n.part(Encoder, 0, frozen)
		s.frozenPass = s.frozen.newPass(b.storage.Rows)
	}
	s.pass = s.moving.newTrainingPass(b.storage.Rows)
	frozenSize := n.flatSize() - s.moving.flatSize()
	s.minimizer = newMinimizer(n.Engine, parameters[frozenSize:], s.objective)
	return s
}

// weight is what the objective multiplies the summed loss by.
func (s *tuningStage) weight() float64 {
	if s.moving.Kind == Autoencoder {
		return 1 / float64(s.batch.x.Rows)
	}
	return 1
}

func (s *tuningStage) objective(slopes []float32) float64 {
	n := s.moving
	weight := float32(s.weight())
	logits := n.forward(s.pass, s.features)
	loss, mistakes := n.loss(logits, s.batch, 0)
	if s.minimizer.evaluations == 1 {
		s.mistakes = mistakes
	}
	s.gradient.bind(slopes)
	n.backward(s.pass, logits, func(l int, weights, bias gradient) {
		n.Engine.Gemm(weight, bias.left, bias.right, 0, s.gradient.Layers[l].biasRow())
		n.Engine.Gemm(weight, weights.left, weights.right, 0, s.gradient.Layers[l].Weights)
	})
	return loss * s.weight()
}
