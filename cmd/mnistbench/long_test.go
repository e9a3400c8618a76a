package main

import (
	"flag"
	"math"
	"testing"
	"time"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/internal/mnisttest"
)

var long = flag.Bool("long", false, "run the tests that train for minutes")

// figures collects the test errors or the reconstruction error of each fine-tuning epoch and of the result.
type figures []float64

func (*figures) Progress(string, int, int) {}
func (*figures) Notice(string)             {}

func (f *figures) Event(e recipes.Event) {
	if e.TestErrors != nil {
		*f = append(*f, float64(*e.TestErrors))
	} else if e.Phase != "pretrain" {
		*f = append(*f, *e.ReconError)
	}
}

// The expected figures come from Hinton and Salakhutdinov's code, with other random numbers.
func TestShortRunsMatchTheOriginalCode(t *testing.T) {
	if !*long {
		t.Skip("takes minutes; run make long")
	}
	configs := map[string]recipes.Config{}
	for _, preset := range recipes.Presets() {
		configs[preset.Config.Recipe] = preset.Config
	}
	folders := map[string]string{"dbn": t.TempDir(), "autoencoder": t.TempDir()}
	check := func(recipe string, pretrainEpochs, epochs int, want ...float64) {
		got := figures{}
		c := configs[recipe]
		c.PretrainEpochs, c.Epochs = pretrainEpochs, epochs
		options := recipes.Options{Out: folders[recipe], Resume: true, CheckpointEvery: time.Hour, Observer: &got}
		if err := recipes.Train(t.Context(), c, mnisttest.Set(t), options); err != nil {
			t.Fatal(err)
		}
		t.Logf("%s: %.4g, against %.4g", recipe, got[:len(want)], want)
		for i := range want {
			if math.Abs(got[i]-want[i]) > 0.15*want[i] {
				t.Errorf("%s: figure %d is more than 15%% off", recipe, i+1)
			}
		}
	}
	check("dbn", 3, 7, 597, 513, 463, 435, 403, 318, 282)
	check("autoencoder", 10, 0, 12.5)
	check("autoencoder", 10, 2, 7.10, 6.55)
}
