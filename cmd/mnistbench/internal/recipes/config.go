// Package recipes runs whole trainings on a data set:
// the presets, their run folders, checkpoints and reports, and the scores of the models they leave.
package recipes

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
	"github.com/quern/quern/rbm"
)

// A Config is everything that decides a run's weights, apart from the data. The JSON names are those of the flags.
type Config struct {
	Recipe     string  `json:"recipe"`
	Hidden     []int   `json:"hidden"`
	Epochs     int     `json:"epochs"`
	Seed       uint32  `json:"seed"`
	PixelScale float64 `json:"pixel-scale"`
	Backend    string  `json:"backend"`
	Precision  string  `json:"precision"`
	From       string  `json:"from,omitempty"` // the file of the model that training starts from

	// Each of these is nil in the recipes that have no such phase.
	*Descent
	*Pretraining
	*Tuning

	Batch int `json:"batch"`
}

// Descent is the settings of stochastic gradient descent.
type Descent struct {
	Activation string  `json:"activation"`
	Optimizer  string  `json:"optimizer"`
	Rate       float64 `json:"rate"`
	Momentum   float64 `json:"momentum"`
	L1         float64 `json:"l1"`
	L2         float64 `json:"l2"`
	RateDecay  float64 `json:"rate-decay"`
	WarmUp     float64 `json:"warm-up"`
	Anneal     bool    `json:"anneal"`
	Dropout    float64 `json:"dropout"`
	Smoothing  float64 `json:"smoothing"`
	Focus      float64 `json:"focus"`
	Grid       int     `json:"grid"` // points a side, or 0
	Shuffle    bool    `json:"shuffle"`
	Validate   bool    `json:"validate"`
	Patience   int     `json:"patience"`
	// The strength of the distortions goes from Distort to Distort·DistortFade.
	Distort     float64 `json:"distort"`
	DistortFade float64 `json:"distort-fade"`
	// FewestSteps, if positive, is what a small set gets more epochs and smaller batches to reach.
	FewestSteps int `json:"-"`
	// Gridless, if set, replaces the defaults where there is no grid.
	Gridless *Gridless `json:"-"`
}

// Pretraining is the settings of the RBMs.
type Pretraining struct {
	PretrainEpochs   int     `json:"pretrain-epochs"`
	PretrainBatch    int     `json:"pretrain-batch"`
	PretrainRate     float64 `json:"pretrain-rate"`
	LinearRate       float64 `json:"linear-rate"`
	WeightCost       float64 `json:"weight-cost"`
	EarlyMomentum    float64 `json:"early-momentum"`
	EarlyEpochs      int     `json:"early-epochs"`
	PretrainMomentum float64 `json:"pretrain-momentum"`
	GibbsSteps       int     `json:"gibbs-steps"`
	Persistent       bool    `json:"persistent"`
	PersistentRate   float64 `json:"persistent-rate"`
	LinearTop        bool    `json:"linear-top"`
}

// Tuning is the settings of fine-tuning by conjugate gradients.
type Tuning struct {
	Searches     int `json:"searches"`
	FrozenEpochs int `json:"frozen-epochs"`
}

var optimizers = map[string]kernels.Optimizer{"sgd": kernels.SGD, "momentum": kernels.Momentum, "adamw": kernels.AdamW}

// PrecisionNamed returns the precision that a flag names, which is Full for all floats.
func PrecisionNamed(name string) kernels.Precision {
	return map[string]kernels.Precision{"int16": kernels.Int16, "int8": kernels.Int8}[name]
}

// precisionName returns what products run in on this CPU, when they are asked to run in p.
func precisionName(p kernels.Precision) string {
	if !slices.Contains(kernels.Describe().Reduced, p) {
		return "float32"
	}
	return p.String()
}

// WidthsText returns widths as --hidden takes them.
func WidthsText(widths []int) string {
	return cmp.Or(strings.ReplaceAll(strings.Trim(fmt.Sprint(widths), "[]"), " ", ","), "none")
}

// A trainer needs an epoch to plan for.
// A phase of none is set up alike, so that its checkpoint can be resumed with more.
func planned(epochs int) int { return max(1, epochs) }

func (c *Config) descentSettings() mlp.Settings {
	s := mlp.Settings{
		Epochs:    planned(c.Epochs),
		Batch:     c.Batch,
		Seed:      uint64(c.Seed),
		Optimizer: optimizers[c.Optimizer],
		Rate:      c.Rate,
		Momentum:  c.Momentum,
		L1:        c.L1,
		L2:        c.L2,
		RateDecay: c.RateDecay,
		WarmUp:    c.WarmUp,
		Anneal:    c.Anneal,
		Dropout:   c.Dropout,
		Smoothing: c.Smoothing,
		Focus:     c.Focus,
	}
	if !c.Shuffle {
		s.Order = mlp.InSequence
	}
	if s.Optimizer == kernels.SGD {
		s.Momentum = 0 // the flag's default is for the other optimizers
	}
	if c.Validate {
		s.Patience = c.Patience
	}
	return s
}

func (c *Config) rbmSettings() rbm.Settings {
	return rbm.Settings{
		Epochs:         planned(c.PretrainEpochs),
		Batch:          c.PretrainBatch,
		Rate:           c.PretrainRate,
		LinearRate:     c.LinearRate,
		WeightCost:     c.WeightCost,
		EarlyMomentum:  c.EarlyMomentum,
		EarlyEpochs:    c.EarlyEpochs,
		Momentum:       c.PretrainMomentum,
		GibbsSteps:     c.GibbsSteps,
		Persistent:     c.Persistent,
		PersistentRate: c.PersistentRate,
		Seed:           uint64(c.Seed),
	}
}

// A bound is the range of one setting: from low, and below high.
type bound struct {
	flag             string
	value, low, high float64
}

// These are the low bound of what must be positive, and the high bound of what has no natural one.
const tiny, huge = math.SmallestNonzeroFloat32, 1e9

// bounds lists the ranges of the settings that the recipe has.
func (c *Config) bounds() []bound {
	bounds := []bound{
		{"epochs", float64(c.Epochs), 0, huge},
		{"pixel-scale", c.PixelScale, tiny, huge},
	}
	for _, width := range c.Hidden {
		bounds = append(bounds, bound{"hidden", float64(width), 1, huge})
	}
	if c.Descent != nil {
		bounds = append(bounds, []bound{
			{"batch", float64(c.Batch), 1, huge},
			{"rate", c.Rate, tiny, math.MaxFloat32},
			{"momentum", c.Momentum, 0, 1},
			{"l1", c.L1, 0, huge},
			{"l2", c.L2, 0, huge},
			{"rate-decay", c.RateDecay, 0, huge},
			{"warm-up", c.WarmUp, 0, 1},
			{"dropout", c.Dropout, 0, 1},
			{"smoothing", c.Smoothing, 0, 1},
			{"focus", c.Focus, 0, 0.999},
			{"grid", float64(c.Grid), 0, mnist.LargestGrid + 1},
			{"patience", float64(c.Patience), 0, huge},
			{"distort", c.Distort, 0, 10},
			{"distort-fade", c.DistortFade, 0, 10},
		}...)
	}
	if c.Pretraining != nil {
		bounds = append(bounds, []bound{
			{"pretrain-epochs", float64(c.PretrainEpochs), 0, huge},
			{"pretrain-batch", float64(c.PretrainBatch), 1, huge},
			{"pretrain-rate", c.PretrainRate, tiny, math.MaxFloat32},
			{"linear-rate", c.LinearRate, tiny, math.MaxFloat32},
			{"weight-cost", c.WeightCost, 0, huge},
			{"early-momentum", c.EarlyMomentum, 0, 1},
			{"early-epochs", float64(c.EarlyEpochs), 0, huge},
			{"pretrain-momentum", c.PretrainMomentum, 0, 1},
			{"gibbs-steps", float64(c.GibbsSteps), 1, huge},
			{"persistent-rate", c.PersistentRate, 0, huge},
			{"pixel-scale", c.PixelScale, 255, huge},
		}...)
	}
	if c.Tuning != nil {
		bounds = append(bounds, []bound{
			{"batch", float64(c.Batch), 1, huge},
			{"searches", float64(c.Searches), 1, huge},
			{"frozen-epochs", float64(c.FrozenEpochs), 0, huge},
		}...)
	}
	return bounds
}

// Check returns an error that names the first flag whose value cannot work.
func (c *Config) Check() error {
	if c.Precision != "float32" && c.Precision != "int16" {
		return fmt.Errorf("--precision is %q: choose from float32, int16", c.Precision)
	}
	if c.Precision != "float32" && c.Backend != "quern" {
		return fmt.Errorf("--precision %s needs Quern's kernels, not --backend %s", c.Precision, c.Backend)
	}
	if c.Descent != nil {
		if _, err := kernels.ParseActivation(c.Activation); err != nil {
			return fmt.Errorf("--activation: %w", err)
		}
		if _, known := optimizers[c.Optimizer]; !known {
			names := slices.Sorted(maps.Keys(optimizers))
			return fmt.Errorf("--optimizer is %q: choose from %s", c.Optimizer, strings.Join(names, ", "))
		}
	}
	if c.Pretraining != nil && len(c.Hidden) == 0 && c.From == "" {
		return errors.New("--hidden: an RBM needs a hidden layer")
	}
	for _, b := range c.bounds() {
		if b.low == tiny && !(b.value >= b.low) {
			return fmt.Errorf("--%s is %g; it must be positive", b.flag, b.value)
		} else if !(b.value >= b.low) {
			return fmt.Errorf("--%s is %g; it must be at least %g", b.flag, b.value, b.low)
		} else if b.value >= b.high {
			return fmt.Errorf("--%s is %g; it must be below %g", b.flag, b.value, b.high)
		}
	}
	return nil
}

// settings returns the value of each flag as text.
func (c *Config) settings() (map[string]string, error) {
	encoded, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	err = json.Unmarshal(encoded, &fields)
	settings := map[string]string{}
	for name, value := range fields {
		text := string(value)
		_ = json.Unmarshal(value, &text) // all but strings stay as they are
		settings[name] = text
	}
	settings["hidden"] = WidthsText(c.Hidden)
	if c.Recipe == "rbm" {
		delete(settings, "epochs")
		delete(settings, "batch")
	}
	return settings, err
}

// extendable returns the flag that a resumed run may raise, or "" if earlier steps depend on the run's length.
func (c *Config) extendable() string {
	switch {
	case c.Descent != nil && (c.Anneal || c.WarmUp > 0 || c.Distort > 0 && c.DistortFade != 1):
		return ""
	case c.Recipe != "rbm":
		return "epochs"
	case len(c.Hidden) == 1:
		return "pretrain-epochs"
	default:
		return ""
	}
}
