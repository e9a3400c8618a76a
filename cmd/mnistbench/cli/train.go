package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/quern/quern/cmd/mnistbench/internal/backend"
	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

var trainExamples = map[string][]string{
	"quick":       {"--data fashion", "--from runs/quick-1 --data mine.csv --rate 0.001"},
	"best":        {"--precision int16", "--resume"},
	"mlp":         {"--epochs 3", "--epochs 3 --backend /usr/lib/libopenblas.so"},
	"dbn":         {"--pretrain-epochs 3 --epochs 10", "--from runs/rbm-1"},
	"autoencoder": {"--hidden 1000,500,250,2", "--from runs/rbm-1 --epochs 20"},
	"rbm":         {"--epochs 10 --persistent", "--hidden 1000,500,250,30 --linear-top"},
}

func trainCommand(self program, out *printer) *cobra.Command {
	var names []string
	cmd := &cobra.Command{
		Use:     "train RECIPE",
		Short:   "Train by a recipe, and save the model and a report",
		Example: examples("train quick", "train mlp --epochs 3 --data fashion", "train dbn --help"),
		RunE: func(_ *cobra.Command, args []string) error {
			given := ""
			if len(args) > 0 {
				given = args[0]
			}
			return usagef("train needs one of the recipes %s, not %q", strings.Join(names, ", "), given)
		},
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}, // the recipe is the thing to complain of
	}
	for _, preset := range recipes.Presets() {
		name := preset.Config.Recipe
		recipe := &cobra.Command{Use: name, Short: preset.Summary, Args: cobra.NoArgs}
		if d := preset.Config.Descent; d != nil && d.Gridless != nil {
			recipe.Long = preset.Summary + "\n\nDefaults without a grid:\n  " + strings.Join(d.GridlessFlags(), "\n  ")
		}
		var lines []string
		for _, flags := range trainExamples[name] {
			lines = append(lines, "train "+name+" "+flags)
		}
		recipe.Example = examples(lines...)
		makeTrain(recipe, preset.Config, self, out)
		cmd.AddCommand(recipe)
		names = append(names, name)
	}
	return cmd
}

// A training is the flags of one recipe's command.
type training struct {
	recipes.Config
	recipes.Options
	data  string
	flags *pflag.FlagSet
	saved recipes.Saved
}

// makeTrain gives cmd a recipe's flags and has it run that recipe.
func makeTrain(cmd *cobra.Command, c recipes.Config, self program, out *printer) {
	flags := cmd.Flags()
	t := &training{Config: c, Observer: out, flags: flags}
	t.Given = t.given
	flags.SortFlags = false
	flags.StringVar(&t.data, "data", "mnist", dataUsage)
	labelFlag(flags, &t.Label)
	flags.StringVar(&t.Out, "out", "", "the run's `folder` (default: a new one under runs)")
	flags.BoolVar(&t.Resume, "resume", false,
		"go on, with its settings, from the checkpoint in --out or in the recipe's latest folder under runs")
	flags.DurationVar(&t.CheckpointEvery, "checkpoint-every", 30*time.Second, "time between checkpoints")
	flags.IntVar(&t.Threads, "threads", 0,
		"most threads for Quern's kernels or a shared library (default: GOMAXPROCS, up to the cores)")
	configFlags(flags, &t.Config)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		t.Start = time.Now()
		if err := t.settle(); err != nil {
			return err
		}
		if t.GEMM, err = self.gemmOf(t.Backend, t.Threads); err != nil {
			return err
		}
		noteIfIdle(out, recipes.PrecisionNamed(t.Precision))
		set, err := t.load(cmd.Context())
		if err != nil {
			return err
		}
		ctx, stop := untilAbandoned(cmd.Context())
		defer stop()
		return recipes.Train(ctx, t.Config, set, t.Options)
	}
}

func (t *training) given(flag string) bool { return t.flags.Changed(flag) || t.saved.Flags[flag] != "" }

// settle completes the settings from the run to be resumed and the model to start from, and checks them.
func (t *training) settle() error {
	if t.Resume {
		if err := t.takeSaved(); err != nil {
			return err
		}
	}
	if t.given("from") {
		if err := t.takeOrigin(); err != nil {
			return fmt.Errorf("--from: %w", err)
		}
		if err := t.StartFrom(*t.Origin, t.given); err != nil {
			return usageError{err}
		}
	}
	if err := t.check(); err != nil {
		return usageError{err}
	}
	return nil
}

// takeSaved makes the settings of the run to be resumed the defaults.
func (t *training) takeSaved() (err error) {
	if t.saved, err = recipes.FindSaved(t.Out, t.Recipe); err != nil {
		return err
	}
	for name, value := range t.saved.Flags {
		flag := t.flags.Lookup(name)
		if flag == nil {
			return fmt.Errorf("the run to resume has the setting --%s, which this release does not know", name)
		}
		if flag.Changed {
			continue
		}
		if name == "backend" && backend.IsShared(value) {
			return usagef("the run to resume used a shared library, which is code, and so is not loaded "+
				"on a file's word: give --backend %s again", value)
		}
		if err := flag.Value.Set(value); err != nil {
			return fmt.Errorf("the run to resume has %q for --%s: %w", value, name, err)
		}
	}
	return nil
}

func (t *training) takeOrigin() (err error) {
	if t.From == "" {
		return usagef("it needs a model")
	}
	if t.From, err = filepath.Abs(trained.Path(t.From)); err != nil {
		return err
	}
	var origin trained.Model
	if t.saved.Origin != nil {
		if saved := t.saved.Flags["from"]; !t.flags.Changed("from") || t.From == filepath.Dir(saved) {
			t.From = saved // which need no longer be there
		}
		origin, err = t.saved.Origin.Blank()
	} else {
		origin, err = trained.Load(t.From)
	}
	t.Origin = &origin
	return err
}

func (t *training) check() error {
	switch {
	case !slices.Contains(backend.Names, t.Backend) && !backend.IsShared(t.Backend):
		return fmt.Errorf("--backend is %q: choose from %s, or give a shared library such as libmkl_rt.so",
			t.Backend, strings.Join(backend.Names, ", "))
	case t.Threads < 0 || t.CheckpointEvery < 0:
		return errors.New("--threads and --checkpoint-every must not be negative")
	case t.Descent != nil && t.flags.Changed("patience") && t.Patience > 0 && !t.Validate:
		return errors.New("--patience needs --validate")
	case t.Descent != nil && t.given("grid") && t.Grid > 0 && t.Origin != nil:
		return errors.New("--grid needs a fresh network: the model in --from goes on with all its inputs")
	case t.Descent != nil && t.flags.Changed("momentum") && t.Momentum > 0 && t.Optimizer == "sgd":
		return errors.New("--momentum needs --optimizer momentum or adamw")
	}
	return t.Check()
}

func (t *training) load(ctx context.Context) (*mnist.Set, error) {
	if t.Origin == nil {
		return mnist.Loader{Label: t.Label, Notify: t.Notice}.Load(ctx, t.data)
	}
	format := t.Origin.Format
	if t.Origin.Network.Kind != mlp.Classifier {
		format.Classes, format.ClassNames = nil, nil // they were only its data's
	}
	if !t.given("data") {
		var label string
		t.data, label = recipes.DataOf(t.From, *t.Origin)
		t.Label = cmp.Or(t.Label, label)
	}
	return mnist.Loader{Label: t.Label, Notify: t.Notice}.LoadMore(ctx, t.data, format)
}
