package recipes

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/quern/quern/internal/backend"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
	"github.com/quern/quern/rbm"
)

// Options are the choices that do not change a run's weights.
type Options struct {
	Out             string // the run's folder; by default a new one under runs, or with Resume the latest
	Resume          bool
	CheckpointEvery time.Duration
	Threads         int       // a limit, if positive
	Start           time.Time // when the clock of this part of the run began
	Observer
}

type run struct {
	Config
	Options
	engine      kernels.Engine[float32]
	dataName    string
	train, test mnist.Images
	model       Model
	meta        map[string]string

	dir            string
	claimed        bool
	journal        journal
	checkpoint     *mlp.Checkpoint // until it has been restored
	saved          time.Time
	earlierSeconds float64
}

// Train runs a recipe to its end, and leaves the model, a checkpoint and a report in the run's folder.
func Train(ctx context.Context, c Config, set *mnist.Set, o Options) error {
	r := &run{Config: c, Options: o, dataName: set.Name, dir: o.Out, saved: time.Now()}
	if err := r.prepare(set); err != nil {
		return err
	}
	train := r.pretrainAndTune
	if c.Descent != nil {
		train = r.descend
	}
	err := train(ctx)
	path := filepath.Join(r.dir, modelFile)
	if errors.Is(err, mlp.ErrDiverged) && len(r.journal.History) > 0 {
		if err := r.model.save(path); err != nil {
			return err
		}
		return fmt.Errorf("%w; the last good model is %s", err, path)
	} else if err != nil {
		return err
	}
	return r.finish(path)
}

func (r *run) prepare(set *mnist.Set) (err error) {
	if r.engine.Threads = r.Threads; r.Backend != "quern" {
		library, err := backend.Load(r.Backend)
		if err != nil {
			return err
		}
		r.engine.Backend = library.Single
	}
	if err := r.takeData(set); err != nil {
		return fmt.Errorf("%s: %w", set.Name, err)
	}
	if r.meta, err = r.model.meta(); err != nil {
		return err
	}
	if r.journal.Settings, err = r.settings(); err != nil {
		return err
	}
	if r.journal.Settings["data"] = fingerprint(set); r.Resume {
		r.dir = resumeFolder(r.Out, r.Recipe)
		return r.loadCheckpoint()
	}
	return nil
}

func (r *run) takeData(set *mnist.Set) error {
	const fewest = 3 // to train, validate and test
	switch classifies := r.Descent != nil || r.Recipe == "dbn"; {
	case set.Train.Len() < fewest:
		return fmt.Errorf("%d images are too few to train on", set.Train.Len())
	case classifies && set.Train.Labels == nil:
		return errNoLabels
	case classifies && len(set.Classes) < 2:
		return errors.New("all its images have the same label")
	}
	if r.train, r.test = set.Train, set.Test; r.test.Len() == 0 {
		r.train, r.test = set.Train.Split()
		r.Notice(fmt.Sprintf("%s has no labelled test part, so a sixth is held out: %d of %d images", set.Name, r.test.Len(), set.Train.Len()))
	}
	r.model.Format = Format{float32(r.PixelScale), r.train.Width, r.train.Height, set.Classes, r.train.Strokes(), "mnist"}
	if set.Name == "fashion" {
		r.model.Data = set.Name
	}
	if r.Descent != nil && r.Distort > 0 && !r.model.Strokes && !r.DistortAnyData {
		r.Distort = 0
		r.Notice("the images do not look like handwriting, so they are not distorted; --distort overrides that")
	}
	return nil
}

// claim takes the run's folder. It comes after all checks, so that a refused run leaves nothing behind.
func (r *run) claim() (err error) {
	if r.claimed {
		return nil
	}
	if r.claimed = true; r.dir == "" {
		r.dir, err = newFolder(r.Recipe)
	}
	if err == nil {
		err = claimFolder(r.dir, r.journal.Settings, r.Resume)
	}
	if err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	return nil
}

func (r *run) scaled(images mnist.Images) mnist.Scaled {
	return mnist.Scaled{Images: images, Divisor: r.model.PixelScale}
}

func (r *run) data(images mnist.Images) mlp.Data {
	return mlp.Data{Inputs: r.scaled(images), Labels: images.Labels}
}

func (r *run) widths() []int { return append([]int{r.train.Width * r.train.Height}, r.Hidden...) }

// descend is the recipes quick, best and mlp.
func (r *run) descend(ctx context.Context) error {
	activation, err := kernels.ParseActivation(r.Activation)
	if err != nil {
		return err
	}
	n, err := mlp.NewClassifier(append(r.widths(), len(r.model.Classes)), activation, r.Seed)
	if err != nil {
		return err
	}
	n.Engine, n.Meta, r.model.Network = r.engine, r.meta, n

	train, valid, settings := r.train, mlp.Data{}, r.descentSettings()
	if r.Validate {
		rest, aside := train.Split()
		train, valid = rest, r.data(aside)
	}
	if r.Distort > 0 {
		distorter := mnist.NewDistorter(r.scaled(train), uint64(r.Seed))
		distorter.Threads = r.Threads
		settings.Augment = func(dst mlp.Matrix, examples []int, step int, progress float64) {
			distorter.Fill(dst, examples, step, r.Distort*(1+(r.DistortFade-1)*progress))
		}
	}
	t, err := mlp.NewSGD(n, r.data(train), valid, settings)
	if err != nil {
		return err
	}
	return r.phase(ctx, "train", t, func(p mlp.Progress, e *Event) error {
		if e.TrainLoss, e.TrainErrors = &p.Loss, &p.Errors; !p.Validated {
			return nil
		}
		if e.ValidLoss, e.ValidErrors = &p.Valid.Loss, &p.Valid.Errors; !p.Kept {
			return nil
		}
		r.journal.Best = *e
		if r.Recipe != "mlp" {
			return nil // only the tutorial looks at the test set along the way
		}
		return scoreTest(e, n, r.data(r.test))
	})
}

// pretrainAndTune is the recipes rbm, dbn and autoencoder.
func (r *run) pretrainAndTune(ctx context.Context) error {
	stack, err := rbm.NewStack(r.widths(), r.LinearTop, uint64(r.Seed))
	if err != nil {
		return err
	}
	stack.Meta, r.model.Stack = r.meta, stack
	for _, m := range stack.Layers {
		m.Engine = r.engine
	}
	if r.journal.Phase != "finetune" {
		if err := r.pretrain(ctx, stack); err != nil {
			return err
		}
	}
	if r.Recipe == "dbn" {
		r.model.Network, err = stack.Classifier(len(r.model.Classes), uint64(r.Seed))
	} else {
		r.model.Network, err = stack.Autoencoder()
	}
	if err != nil || r.Tuning == nil {
		return err
	}
	r.model.Stack = nil
	return r.tune(ctx, r.model.Network)
}

func (r *run) pretrain(ctx context.Context, stack *rbm.Stack) error {
	t, err := rbm.NewStackTrainer(stack, r.scaled(r.train), r.rbmSettings())
	if err != nil {
		return err
	}
	return r.phase(ctx, "pretrain", t, func(p mlp.Progress, e *Event) error {
		e.ReconError = &p.Loss
		return nil
	})
}

func (r *run) tune(ctx context.Context, n *mlp.Network) error {
	t, err := mlp.NewTuner(n, r.data(r.train), mlp.TuneSettings{Epochs: r.Epochs, Batch: r.Batch, Searches: r.Searches,
		FrozenEpochs: r.FrozenEpochs, FrozenLayers: len(n.Layers) - 1, Seed: uint64(r.Seed)})
	if err != nil {
		return err
	}
	return r.phase(ctx, "finetune", t, func(p mlp.Progress, e *Event) error {
		score, err := n.Score(r.data(r.train))
		if e.Evaluations, e.TrainLoss = p.Evaluations, &score.Loss; n.Kind == mlp.Classifier {
			e.TrainErrors = &score.Errors
		} else {
			e.TrainReconError = &score.SquaredError
		}
		return errors.Join(err, scoreTest(e, n, r.data(r.test)))
	})
}

func (r *run) finish(modelPath string) error {
	if err := r.model.save(modelPath); err != nil {
		return err
	}
	done := Event{Event: "done", ValidErrors: r.journal.Best.ValidErrors, BestStep: r.journal.Best.Step,
		TestExamples: r.test.Len(), Data: r.dataName, Model: modelPath, Report: filepath.Join(r.dir, reportFile)}
	if err := scoreTest(&done, r.model.Network, r.data(r.test)); err != nil {
		return err
	}
	done.Seconds = r.seconds()
	if err := r.writeReport(done); err != nil {
		return err
	}
	done.Seconds = r.seconds()
	r.Event(done)
	return nil
}
