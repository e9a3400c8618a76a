package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/quern/quern/cmd/mnistbench/internal/backend"
	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
)

// configFlags adds the flags for the settings that the recipe has.
func configFlags(flags *pflag.FlagSet, c *recipes.Config) {
	flags.StringVar(&c.From, "from", "",
		"start from this `model`, which sets the widths, the scale of the inputs and the default data")
	flags.StringVar(&c.Backend, "backend", c.Backend,
		"whose GEMM to use: "+strings.Join(backend.Names, ", ")+", or a shared library such as libmkl_rt.so")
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
	flags.Float64Var(&d.Focus, "focus", d.Focus,
		"share of its turns that an example gives up once the network is sure of it")
	flags.IntVar(&d.Grid, "grid", d.Grid,
		"learn from so many points a side, or 0 for all pixels; unless given, for large sets of digits only")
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

func (w *widths) String() string { return recipes.WidthsText(*w) }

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
