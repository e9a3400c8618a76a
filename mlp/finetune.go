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
// Salakhutdinov did. It minimises a classifier's loss summed over the batch, and any other's mean loss.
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
	backprop       *backprop // moving's
	scripts        course.Scripts
	minimizer      *minimizer[float32]

	batch    *batch
	features Matrix                    // where the batch is, or what the frozen layers make of it
	terms    map[int][][2]kernels.Term // by the batch's rows, the gradients of each layer's weights and bias
	mistakes int                       // at the first evaluation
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
	examples, _ := train.Inputs.Size()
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
	t := &Tuner{settings: s, kept: n, train: train, course: c, batch: n.newBatch(c.Batch)}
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
	if s.frozen != nil {
		s.frozen.answer(t.work.Engine, s.frozenPass, t.batch.x)
	}
	loss, _ := s.minimizer.minimize(t.settings.Searches)
	loss /= s.weight(len(lesson.Examples))
	return course.Outcome{Loss: loss, Errors: s.mistakes, Evaluations: s.minimizer.evaluations}
}

func newTuningStage(n *Network, parameters []float32, frozen int, b *batch) *tuningStage {
	s := &tuningStage{
		moving:   n.part(n.Kind, frozen, len(n.Layers)),
		gradient: n.part(n.Kind, frozen, len(n.Layers)),
		batch:    b,
		features: b.storage,
		terms:    map[int][][2]kernels.Term{},
	}
	if frozen > 0 {
		s.frozen = n.part(Encoder, 0, frozen)
		s.frozenPass = s.frozen.borrowPass(b.storage.Rows)
		s.features = s.frozenPass.outputs[frozen-1]
	}
	var panels []*kernels.Panels
	for _, layer := range s.moving.Layers {
		panels = append(panels, kernels.InPlace(n.Engine, layer.Weights))
	}
	s.backprop = newBackprop(s.moving, panels, b.storage.Rows, 0)
	s.scripts = course.Scripts{Engine: &s.moving.Engine, Write: s.writePasses}
	frozenSize := n.flatSize() - s.moving.flatSize()
	s.minimizer = newMinimizer(n.Engine, parameters[frozenSize:], s.objective)
	return s
}

// weight is what the objective multiplies the loss by that is summed over so many rows.
func (s *tuningStage) weight(rows int) float64 {
	if s.moving.Kind == Classifier {
		return 1
	}
	return 1 / float64(rows)
}

// writePasses writes down all of an evaluation but the gradients' products, whose place changes.
func (s *tuningStage) writePasses(script *kernels.Script, rows int) {
	logits := s.backprop.forward(script, s.features.RowRange(0, rows))
	s.backprop.loss(script, logits, s.batch.truth(rows), 0)
	s.terms[rows] = make([][2]kernels.Term, len(s.moving.Layers))
	s.backprop.backward(script, logits, float32(s.weight(rows)), func(l int, weights, bias kernels.Term) {
		s.terms[rows][l] = [2]kernels.Term{weights, bias}
	})
}

func (s *tuningStage) objective(slopes []float32) float64 {
	rows := s.batch.x.Rows
	loss, mistakes := s.scripts.For(rows).Run(0)
	if s.minimizer.evaluations == 1 {
		s.mistakes = mistakes
	}
	s.gradient.bind(slopes)
	for l, layer := range s.gradient.Layers {
		for i, dst := range [2]Matrix{layer.Weights, layer.biasRow()} {
			term := &s.terms[rows][l][i]
			s.moving.Engine.Gemm(term.Alpha, term.A, term.B, 0, dst)
		}
	}
	return loss * s.weight(rows)
}
