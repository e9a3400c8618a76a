package recipes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
	"github.com/quern/quern/rbm"
)

// Options are the choices that do not change a run's weights, and what has been loaded for those that do.
type Options struct {
	Out             string // the run's folder; by default a new one under runs, or with Resume the latest
	Resume          bool
	Label           string // the label column that the set was loaded with, which a resumed run needs again
	CheckpointEvery time.Duration
	Threads         int                      // a limit, if positive
	Start           time.Time                // when the clock of this part of the run began
	GEMM            kernels.Backend[float32] // the Config's Backend, unless that is Quern
	Origin          *trained.Model           // the Config's From, which training may change
	Given           func(flag string) bool   // a setting that the user has given is not fitted to the data
	Observer
}

type run struct {
	Config
	Options
	engine        kernels.Engine[float32]
	dataName      string
	train, test   mnist.Images
	learnt, valid mnist.Images // the parts of train, under gradient descent
	grid          *mnist.Grid  // or nil
	model         trained.Model

	dir            string
	unlock         func() // set while the folder is locked
	claimed        bool
	journal        journal
	checkpoint     *mlp.Checkpoint // until it has been restored
	saved          time.Time
	earlierSeconds float64
}

// Train runs a recipe, and leaves the model, a checkpoint and a report in the run's folder, also if ctx ends first.
// It may split the set and change its scale.
func Train(ctx context.Context, c Config, set *mnist.Set, o Options) error {
	r := &run{Config: c, Options: o, dataName: set.Name, dir: o.Out, saved: time.Now()}
	defer func() {
		if r.unlock != nil {
			r.unlock()
		}
	}()
	if err := r.prepare(set); err != nil {
		return err
	}
	train := r.pretrainAndTune
	if c.Descent != nil {
		train = r.descend
	}
	if err := train(ctx); err != nil {
		return r.salvage(ctx, err)
	}
	done, err := r.saveResults(finished)
	if err != nil {
		return err
	}
	r.Event(done)
	return nil
}

// salvage saves what a run has learnt when it ends early, and adds to the cause where that is.
func (r *run) salvage(ctx context.Context, cause error) error {
	onRequest := interrupted(ctx, cause)
	learnt := len(r.journal.History) > 0
	if !r.claimed || !onRequest && !learnt {
		return cause
	}
	results, err := r.saveResults(stopped)
	if err != nil {
		return fmt.Errorf("%w; then %w", cause, err)
	}
	if !onRequest {
		return fmt.Errorf("%w; the last good model is %s", cause, results.Model)
	}
	state := "the model so far"
	if !r.hasTrainedModel() {
		state = "a model that has not yet been trained for an epoch"
	}
	return fmt.Errorf("%w; %s has %s, and the same command with --resume goes on from there", cause, r.dir, state)
}

// hasTrainedModel leaves out a classifier's pretraining, after which its answers are still guesses.
func (r *run) hasTrainedModel() bool {
	trainsModel := func(e Event) bool { return e.Phase != "pretrain" || r.Recipe != "dbn" }
	return slices.ContainsFunc(r.journal.History, trainsModel)
}

func (r *run) prepare(set *mnist.Set) (err error) {
	r.engine.Threads = r.Threads
	r.engine.Precision = PrecisionNamed(r.Precision)
	r.engine.Backend = r.GEMM
	var saved *journal
	if r.Resume {
		r.dir = resumeFolder(r.Out, r.Recipe)
		if saved, err = r.openCheckpoint(); err != nil {
			return err
		}
	}
	identity, err := r.takeData(set, saved)
	if err != nil {
		return fmt.Errorf("%s: %w", set.Name, err)
	}
	if r.journal.Settings, err = r.settings(); err != nil {
		return err
	}
	r.journal.Settings["data"] = identity
	r.journal.Source = source(set.Name)
	r.journal.Label = r.Label
	r.journal.Meta = r.model.Metadata()
	if r.Origin != nil {
		r.journal.Origin = new(r.Origin.Outline())
	}
	if saved != nil {
		return r.continueJournal(*saved)
	}
	if r.Resume {
		r.Notice("there is no checkpoint to resume from, so training starts from the beginning")
	}
	return nil
}

func (r *run) data(images mnist.Images) mlp.Data {
	return mlp.Data{Inputs: r.model.Inputs(images), Labels: images.Labels}
}

func (r *run) widths() []int { return append([]int{r.train.Width * r.train.Height}, r.Hidden...) }

// plainEngine is for the work beside training, which owes nothing to the backend or the precision.
func (r *run) plainEngine() kernels.Engine[float32] {
	return kernels.Engine[float32]{Threads: r.Threads}
}

// takeNetwork gives the run the network in --from, or a fresh classifier.
func (r *run) takeNetwork() (err error) {
	if r.Origin != nil {
		r.model.Network, err = r.startingNetwork()
	} else {
		activation, _ := kernels.ParseActivation(r.Activation) // the settings have been checked
		widths := append(r.widths(), len(r.model.Classes))
		if r.grid != nil {
			widths[0] = r.Grid * r.Grid
		}
		r.model.Network, err = mlp.NewClassifier(widths, activation, r.Seed)
	}
	if err != nil {
		return err
	}
	r.model.Network.Engine = r.engine
	r.model.Network.Meta = r.journal.Meta
	return nil
}

// pretrainAndTune is the recipes rbm, dbn and autoencoder.
func (r *run) pretrainAndTune(ctx context.Context) error {
	var stack *rbm.Stack
	var err error
	switch {
	case r.Origin == nil:
		stack, err = rbm.NewStack(r.widths(), r.LinearTop, uint64(r.Seed))
	case r.Origin.Stack != nil:
		stack = r.Origin.Stack
	default:
		if err := r.takeNetwork(); err != nil {
			return err
		}
		return r.tune(ctx, r.model.Network)
	}
	if err != nil {
		return err
	}
	stack.Meta = r.journal.Meta
	for _, m := range stack.Layers {
		m.Engine = r.engine
	}
	if r.journal.Phase != "finetune" {
		err = r.pretrain(ctx, stack)
	}
	// A run that ends here still leaves its recipe's kind of model.
	err = cmp.Or(r.unroll(stack), err)
	if err != nil || r.Tuning == nil {
		return err
	}
	return r.tune(ctx, r.model.Network)
}

func (r *run) unroll(stack *rbm.Stack) (err error) {
	if r.Tuning == nil {
		r.model.Stack = stack
	}
	if r.Recipe == "dbn" {
		r.model.Network, err = stack.Classifier(len(r.model.Classes), uint64(r.Seed))
	} else {
		r.model.Network, err = stack.Autoencoder()
	}
	return err
}

func (r *run) pretrain(ctx context.Context, stack *rbm.Stack) error {
	t, err := rbm.NewStackTrainer(stack, r.model.Inputs(r.train), r.rbmSettings())
	if err != nil {
		return err
	}
	return r.phase(ctx, "pretrain", r.PretrainEpochs, t, func(p mlp.Progress, e *Event) error {
		e.ReconError = &p.Loss
		return nil
	})
}

func (r *run) tune(ctx context.Context, n *mlp.Network) error {
	t, err := mlp.NewTuner(n, r.data(r.train), mlp.TuneSettings{
		Epochs:       planned(r.Epochs),
		Batch:        r.Batch,
		Searches:     r.Searches,
		FrozenEpochs: r.FrozenEpochs,
		FrozenLayers: len(n.Layers) - 1,
		Seed:         uint64(r.Seed),
	})
	if err != nil {
		return err
	}
	return r.phase(ctx, "finetune", r.Epochs, t, func(p mlp.Progress, e *Event) error {
		score, err := n.Score(r.data(r.train))
		e.Evaluations = p.Evaluations
		e.TrainLoss = &score.Loss
		if n.Kind == mlp.Classifier {
			e.TrainErrors = &score.Errors
		} else {
			e.TrainReconError = &score.SquaredError
		}
		return errors.Join(err, scoreTest(e, n.Kind, n, r.data(r.test)))
	})
}
