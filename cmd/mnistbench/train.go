package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/quern/quern/cmd/mnistbench/internal/backend"
	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/mnist"
)

const dataUsage = "mnist, fashion, or a folder or file of IDX, npz, npy or CSV data or of pictures"

func labelFlag(flags *pflag.FlagSet, label *string) {
	flags.StringVar(label, "label", "",
		"a CSV file's label `column`: its heading, first, last or none (default: what the file makes clear)")
}

func trainCommand(out *printer) *cobra.Command {
	var names []string
	cmd := &cobra.Command{
		Use:   "train RECIPE",
		Short: "Train by a recipe, and save the model and a report",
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
		recipe := &cobra.Command{Use: preset.Config.Recipe, Short: preset.Summary, Args: cobra.NoArgs}
		makeTrain(recipe, preset.Config, out)
		cmd.AddCommand(recipe)
		names = append(names, preset.Config.Recipe)
	}
	return cmd
}

// makeTrain gives cmd a recipe's flags and has it run that recipe.
func makeTrain(cmd *cobra.Command, c recipes.Config, out *printer) {
	o := recipes.Options{Observer: out}
	var data string
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&data, "data", "mnist", dataUsage)
	labelFlag(flags, &o.Label)
	flags.StringVar(&o.Out, "out", "", "the run's `folder` (default: a new one under runs)")
	flags.BoolVar(&o.Resume, "resume", false,
		"go on, with its settings, from the checkpoint in --out or in the recipe's latest folder under runs")
	flags.DurationVar(&o.CheckpointEvery, "checkpoint-every", 30*time.Second, "time between checkpoints")
	flags.IntVar(&o.Threads, "threads", 0, "most threads for Quern's kernels (default: GOMAXPROCS, up to the cores)")
	configFlags(flags, &c)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		o.Start = time.Now()
		var saved map[string]string
		if o.Resume {
			var err error
			if saved, err = takeSavedFlags(flags, o.Out, c.Recipe); err != nil {
				return err
			}
		}
		if c.Descent != nil {
			given := func(name string) bool { return flags.Changed(name) || saved[name] != "" }
			c.Given.Distort = given("distort")
			c.Given.Epochs = given("epochs")
			c.Given.Batch = given("batch")
		}
		if err := checkTrainFlags(&c, o, flags); err != nil {
			return usageError{err}
		}
		noteIfIdle(out, recipes.PrecisionNamed(c.Precision))
		set, err := mnist.Loader{Label: o.Label, Notify: out.Notice}.Load(cmd.Context(), data)
		if err != nil {
			return err
		}
		ctx, stop := untilAbandoned(cmd.Context())
		defer stop()
		return recipes.Train(ctx, c, set, o)
	}
}

// configFlags adds the flags for the settings that the recipe has.
func configFlags(flags *pflag.FlagSet, c *recipes.Config) {
	flags.StringVar(&c.Backend, "backend", c.Backend, "whose GEMM to use: "+strings.Join(backend.Names, ", "))
	flags.StringVar(&c.Precision, "precision", c.Precision, "of the products: float32, or int16, which is faster")
	flags.Uint32Var(&c.Seed, "seed", c.Seed, "seed of all random numbers")
	flags.Float64Var(&c.PixelScale, "pixel-scale", c.PixelScale,
		"what pixels are divided by, once they run from 0 to 255")
	flags.Var((*widths)(&c.Hidden), "hidden", "units in each hidden layer, such as 500,500; or none")
	if c.Recipe == "rbm" {
		flags.SetNormalizeFunc(withoutPhase)
	} else {
		flags.IntVar(&c.Epochs, "epochs", c.Epochs, "passes over the training examples"+ifSmall(c, "more"))
		flags.IntVar(&c.Batch, "batch", c.Batch, "examples in a step"+ifSmall(c, "fewer"))
	}
	if c.Descent != nil {
		descentFlags(flags, c.Descent)
	}
	if c.Tuning != nil {
		flags.IntVar(&c.Searches, "searches", c.Searches, "line searches on each batch")
		flags.IntVar(&c.FrozenEpochs, "frozen-epochs", c.FrozenEpochs, "first epochs in which only the top layer moves")
	}
	if c.Pretraining != nil {
		pretrainingFlags(flags, c.Pretraining)
	}
}

func ifSmall(c *recipes.Config, change string) string {
	if c.Descent == nil || c.FewestSteps == 0 {
		return ""
	}
	return "; unless given, " + change + " for a small set"
}

// takeSavedFlags makes the settings of the run to be resumed the defaults, and returns them.
func takeSavedFlags(flags *pflag.FlagSet, out, recipe string) (map[string]string, error) {
	saved, err := recipes.SavedFlags(out, recipe)
	if err != nil {
		return nil, err
	}
	for name, value := range saved {
		flag := flags.Lookup(name)
		if flag == nil {
			return nil, fmt.Errorf("the run to resume has the setting --%s, which this release does not know", name)
		}
		if flag.Changed {
			continue
		}
		if err := flag.Value.Set(value); err != nil {
			return nil, fmt.Errorf("the run to resume has %q for --%s: %w", value, name, err)
		}
	}
	return saved, nil
}

func checkTrainFlags(c *recipes.Config, o recipes.Options, flags *pflag.FlagSet) error {
	switch {
	case !slices.Contains(backend.Names, c.Backend):
		return fmt.Errorf("--backend is %q: choose from %s", c.Backend, strings.Join(backend.Names, ", "))
	case o.Threads < 0 || o.CheckpointEvery < 0:
		return errors.New("--threads and --checkpoint-every must not be negative")
	case c.Descent != nil && flags.Changed("patience") && c.Patience > 0 && !c.Validate:
		return errors.New("--patience needs --validate")
	case c.Descent != nil && flags.Changed("momentum") && c.Momentum > 0 && c.Optimizer == "sgd":
		return errors.New("--momentum needs --optimizer momentum or adamw")
	}
	return c.Check()
}

// withoutPhase lets the rbm recipe, which has only one phase, take --epochs for --pretrain-epochs and so on.
func withoutPhase(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	if slices.Contains([]string{"epochs", "batch", "rate", "momentum"}, name) {
		name = "pretrain-" + name
	}
	return pflag.NormalizedName(name)
}

func descentFlags(flags *pflag.FlagSet, d *recipes.Descent) {
	flags.StringVar(&d.Activation, "activation", d.Activation,
		"of the hidden layers: tanh, sigmoid, relu, gelu, silu or linear")
	flags.StringVar(&d.Optimizer, "optimizer", d.Optimizer, "sgd, momentum or adamw")
	flags.Float64Var(&d.Rate, "rate", d.Rate, "learning rate")
	flags.Float64Var(&d.Momentum, "momentum", d.Momentum, "for the optimizer momentum, or adamw's β₁")
	flags.Float64Var(&d.L1, "l1", d.L1, "weight of Σ|W| in the cost")
	flags.Float64Var(&d.L2, "l2", d.L2, "weight of ΣW² in the cost; half of adamw's weight decay")
	flags.Float64Var(&d.RateDecay, "rate-decay", d.RateDecay, "d in rate/(1 + d·step)")
	flags.Float64Var(&d.WarmUp, "warm-up", d.WarmUp, "share of the steps over which the rate rises")
	flags.BoolVar(&d.Anneal, "anneal", d.Anneal, "let the rate fall linearly to zero")
	flags.Float64Var(&d.Dropout, "dropout", d.Dropout, "share of hidden outputs to drop")
	flags.Float64Var(&d.Smoothing, "smoothing", d.Smoothing, "label smoothing")
	flags.BoolVar(&d.Shuffle, "shuffle", d.Shuffle, "take the images in a new order each epoch")
	flags.BoolVar(&d.Validate, "validate", d.Validate,
		"hold out a sixth of the training images, and keep the model that does best on them")
	flags.IntVar(&d.Patience, "patience", d.Patience, "steps before early stopping can end the run; 0 never stops")
	flags.Float64Var(&d.Distort, "distort", d.Distort,
		"strength of affine and elastic distortions; unless given, for handwriting only")
	flags.Float64Var(&d.DistortFade, "distort-fade", d.DistortFade, "share of that strength left at the end")
}

func pretrainingFlags(flags *pflag.FlagSet, p *recipes.Pretraining) {
	flags.IntVar(&p.PretrainEpochs, "pretrain-epochs", p.PretrainEpochs, "epochs for each RBM")
	flags.IntVar(&p.PretrainBatch, "pretrain-batch", p.PretrainBatch, "images in an RBM's step")
	flags.Float64Var(&p.PretrainRate, "pretrain-rate", p.PretrainRate, "learning rate with binary hidden units")
	flags.Float64Var(&p.LinearRate, "linear-rate", p.LinearRate, "learning rate with linear hidden units")
	flags.BoolVar(&p.LinearTop, "linear-top", p.LinearTop, "give the top RBM linear hidden units")
	flags.Float64Var(&p.WeightCost, "weight-cost", p.WeightCost, "an RBM's weight decay")
	flags.Float64Var(&p.PretrainMomentum, "pretrain-momentum", p.PretrainMomentum, "momentum after the early epochs")
	flags.Float64Var(&p.EarlyMomentum, "early-momentum", p.EarlyMomentum, "momentum in the early epochs")
	flags.IntVar(&p.EarlyEpochs, "early-epochs", p.EarlyEpochs, "how many epochs are early")
	flags.IntVar(&p.GibbsSteps, "gibbs-steps", p.GibbsSteps, "the k of CD-k")
	flags.BoolVar(&p.Persistent, "persistent", p.Persistent, "use persistent contrastive divergence")
	flags.Float64Var(&p.PersistentRate, "persistent-rate", p.PersistentRate,
		"persistent chains get no momentum, but its gain in rate up to this; 0 leaves them the momentum")
}

// widths is a list flag that can be empty.
type widths []int

func (*widths) Type() string { return "widths" }

func (w *widths) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(*w)), "[]"), " ", ",")
}

func (w *widths) Set(text string) error {
	*w = nil
	if text == "" || text == "none" || text == "0" {
		return nil
	}
	for field := range strings.SplitSeq(text, ",") {
		width, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil {
			return fmt.Errorf("%q is not a whole number", field)
		}
		*w = append(*w, width)
	}
	return nil
}
