package recipes

import (
	"fmt"

	"github.com/quern/quern/rbm"
)

// A Preset is a recipe's default settings.
type Preset struct {
	Summary string
	Config  Config
}

// Presets returns fresh copies of all recipes.
func Presets() []Preset {
	presets := []Preset{
		{"99% in about a second", quickConfig()},
		{"99.5% in three to ten minutes", bestConfig()},
		{"The Theano tutorial's multilayer perceptron", mlpConfig()},
		{"Hinton and Salakhutdinov's deep belief net", dbnConfig()},
		{"Hinton and Salakhutdinov's deep autoencoder", autoencoderConfig()},
		{"A restricted Boltzmann machine, or a stack of them", rbmConfig()},
	}
	for i := range presets {
		c := &presets[i].Config
		c.Seed = 1234
		c.Backend = "quern"
		c.Precision = "float32"
		if c.PixelScale == 0 {
			c.PixelScale = 255
		}
	}
	return presets
}

// Gridless is the defaults of quick or best that differ for a network on all the data's inputs.
type Gridless struct {
	Hidden                                           []int
	Epochs, FewestSteps                              int
	Rate, L2, Smoothing, Focus, Distort, DistortFade float64
}

// A replacement is a setting and another value for it.
type replacement struct {
	flag    string
	setting *float64
	value   float64
}

func (g *Gridless) reals(d *Descent) []replacement {
	return []replacement{
		{"rate", &d.Rate, g.Rate},
		{"l2", &d.L2, g.L2},
		{"smoothing", &d.Smoothing, g.Smoothing},
		{"focus", &d.Focus, g.Focus},
		{"distort", &d.Distort, g.Distort},
		{"distort-fade", &d.DistortFade, g.DistortFade},
	}
}

// GridlessFlags returns those of Gridless that differ from d's own, as flags with their values.
func (d *Descent) GridlessFlags() []string {
	g := d.Gridless
	flags := []string{"--hidden " + WidthsText(g.Hidden), fmt.Sprint("--epochs ", g.Epochs)}
	for _, s := range g.reals(d) {
		if *s.setting != s.value {
			flags = append(flags, fmt.Sprintf("--%s %g", s.flag, s.value))
		}
	}
	return flags
}

// ownDescent returns what quick and best have in common.
func ownDescent() *Descent {
	return &Descent{
		Activation: "relu",
		Optimizer:  "adamw",
		Momentum:   0.9,
		WarmUp:     0.1,
		Anneal:     true,
		Smoothing:  0.2,
		Shuffle:    true,
	}
}

func quickConfig() Config {
	d := ownDescent()
	d.Rate = 0.016
	d.L2 = 0.01
	d.Focus = 0.97
	d.Grid = 12
	d.Distort = 1
	d.DistortFade = 0.6
	d.FewestSteps = 1150
	d.Gridless = &Gridless{
		Hidden:      []int{256, 256},
		Epochs:      11,
		Rate:        0.008,
		L2:          0.01,
		Smoothing:   0.2,
		Distort:     1,
		DistortFade: 0.6,
		FewestSteps: 1500,
	}
	return Config{Recipe: "quick", Hidden: []int{256, 128}, Epochs: 5, Batch: 256, Descent: d}
}

func bestConfig() Config {
	d := ownDescent()
	d.Rate = 0.002
	d.L2 = 0.025
	d.Focus = 0.95
	d.Grid = 20
	d.Distort = 2.5
	d.DistortFade = 0.55
	d.FewestSteps = 3000
	d.Gridless = &Gridless{
		Hidden:      []int{1024, 512, 256},
		Epochs:      120,
		Rate:        0.003,
		L2:          0.025,
		Smoothing:   0.1,
		Distort:     2.1,
		DistortFade: 0.4,
		FewestSteps: 3000,
	}
	return Config{Recipe: "best", Hidden: []int{1024, 512, 512}, Epochs: 225, Batch: 256, Descent: d}
}

func mlpConfig() Config {
	return Config{
		Recipe:     "mlp",
		Hidden:     []int{500},
		Epochs:     1000,
		Batch:      20,
		PixelScale: 256,
		Descent: &Descent{
			Activation:  "tanh",
			Optimizer:   "sgd",
			Rate:        0.01,
			Momentum:    0.9,
			L2:          0.0001,
			Validate:    true,
			Patience:    10_000,
			DistortFade: 1,
		},
	}
}

func dbnConfig() Config {
	return Config{
		Recipe:      "dbn",
		Hidden:      []int{500, 500, 2000},
		Epochs:      200,
		Batch:       1000,
		Pretraining: publishedPretraining(50),
		Tuning:      &Tuning{Searches: 3, FrozenEpochs: 5},
	}
}

func autoencoderConfig() Config {
	pretraining := publishedPretraining(10)
	pretraining.LinearTop = true
	return Config{
		Recipe:      "autoencoder",
		Hidden:      []int{1000, 500, 250, 30},
		Epochs:      200,
		Batch:       1000,
		Pretraining: pretraining,
		Tuning:      &Tuning{Searches: 3},
	}
}

func rbmConfig() Config {
	return Config{Recipe: "rbm", Hidden: []int{500}, Pretraining: publishedPretraining(50)}
}

func publishedPretraining(epochs int) *Pretraining {
	s := rbm.Published()
	return &Pretraining{
		PretrainEpochs:   epochs,
		PretrainBatch:    s.Batch,
		PretrainRate:     s.Rate,
		LinearRate:       s.LinearRate,
		WeightCost:       s.WeightCost,
		EarlyMomentum:    s.EarlyMomentum,
		EarlyEpochs:      s.EarlyEpochs,
		PretrainMomentum: s.Momentum,
		GibbsSteps:       s.GibbsSteps,
		Persistent:       s.Persistent,
		PersistentRate:   s.PersistentRate,
	}
}
