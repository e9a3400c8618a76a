package mlp

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/quern/quern/kernels"
)

// This file tests networks whose fields the caller has assigned.

type trainer interface {
	Run(ctx context.Context, report func(Progress) error) error
	State() State
}

// trainers each take four steps in an epoch of 80 examples.
var trainers = map[string]func(n *Network, d Data, epochs int) (trainer, error){
	"SGD": func(n *Network, d Data, epochs int) (trainer, error) {
		return NewSGD(n, d, Data{}, Settings{Epochs: epochs, Batch: 20, Rate: 0.5, L2: 1e-3})
	},
	"Tuner": func(n *Network, d Data, epochs int) (trainer, error) {
		return NewTuner(n, d, TuneSettings{Epochs: epochs, Batch: 20, Searches: 2})
	},
}

func smallNetwork() *Network {
	return must(NewClassifier([]int{70, 9, 4}, kernels.HyperbolicTangent, 1))
}

// assignLayers gives n other values, in memory of the caller's: once transposed, and once with the narrowest stride.
func assignLayers(n *Network) {
	source := randomNetwork(Classifier, []int{70, 9, 4}, kernels.HyperbolicTangent, kernels.Linear).Layers
	lower := kernels.View(9, 70, make([]float32, 630))
	upper := kernels.View(9, 4, make([]float32, 36))
	kernels.Copy(lower, source[0].Weights.T())
	kernels.Copy(upper, source[1].Weights)
	n.Layers[0].Weights = lower.T()
	n.Layers[1].Weights = upper
	n.Layers[0].Bias = source[0].Bias
	n.Layers[1].Bias = source[1].Bias
}

func assignedNetwork() *Network {
	n := smallNetwork()
	assignLayers(n)
	return n
}

func TestAssignedLayersAreClonedAndSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	for _, n := range []*Network{assignedNetwork(), {Kind: Classifier, Layers: assignedNetwork().Layers}} {
		must(0, n.Save(path))
		if !slices.Equal(values(n.Clone()), values(n)) || !slices.Equal(values(must(Load(path))), values(n)) {
			t.Error("a clone or a saved copy differs")
		}
	}
}

func TestAssignedLayersAreTrained(t *testing.T) {
	_, data := blobs(1, 80, 70, 4)
	for name, setUp := range trainers {
		want := must(FromLayers(Classifier, assignedNetwork().Layers))
		must(0, must(setUp(want, data, 2)).Run(t.Context(), nil))
		for when, c := range map[string]struct {
			n     *Network
			later func(*Network)
		}{
			"before the trainer": {assignedNetwork(), func(*Network) {}},
			"in a literal":       {&Network{Kind: Classifier, Layers: assignedNetwork().Layers}, func(*Network) {}},
			"before Run":         {smallNetwork(), assignLayers},
		} {
			trainer := must(setUp(c.n, data, 2))
			c.later(c.n)
			if err := trainer.Run(t.Context(), nil); err != nil || !slices.Equal(values(c.n), values(want)) {
				t.Errorf("%s, assigned %s: the error is %v, or the weights differ from a copy's", name, when, err)
			}
		}
	}
}

func TestChangesBetweenEpochsAreTrained(t *testing.T) {
	_, data := blobs(1, 80, 70, 4)
	path := filepath.Join(t.TempDir(), "checkpoint")
	pause := errors.New("pause")
	afterFirstEpoch := func(do func() error) func(Progress) error {
		return func(p Progress) error {
			if p.EndsEpoch && p.Epoch == 1 {
				return do()
			}
			return nil
		}
	}
	for name, setUp := range trainers {
		plain, inReport, restored := smallNetwork(), smallNetwork(), smallNetwork()
		must(0, must(setUp(plain, data, 2)).Run(t.Context(), nil))
		must(0, must(setUp(inReport, data, 2)).Run(t.Context(), afterFirstEpoch(func() error {
			inReport.Layers[1].Weights.Row(3)[2] = 7
			return nil
		})))

		paused := must(setUp(smallNetwork(), data, 2))
		resumed := must(setUp(restored, data, 2))
		wantError(t, paused.Run(t.Context(), afterFirstEpoch(func() error { return pause })), "pause")
		must(0, paused.State().Save(path, nil))
		must(0, must(LoadCheckpoint(path)).Restore(resumed.State()))
		restored.Layers[1].Weights.Row(3)[2] = 7
		must(0, resumed.Run(t.Context(), nil))

		if slices.Equal(values(inReport), values(plain)) || !slices.Equal(values(restored), values(inReport)) {
			t.Errorf("%s: a change in a report was lost, or one after a checkpoint went another way", name)
		}
	}
}

func TestAChangeWithinAnEpochIsNotOverwritten(t *testing.T) {
	_, data := blobs(1, 80, 70, 4)
	n := smallNetwork()
	err := must(trainers["SGD"](n, data, 1)).Run(t.Context(), func(Progress) error {
		n.Layers[1].Bias[0] = 7
		return nil
	})
	wantError(t, err, "changed in the middle of an epoch")
	if n.Layers[1].Bias[0] != 7 {
		t.Error("the caller's value is gone")
	}
}

func TestFaultyNetworksAreRefused(t *testing.T) {
	x, data := blobs(1, 80, 70, 4)
	path := filepath.Join(t.TempDir(), "model")
	for want, spoil := range map[string]func(n *Network){
		"no layers":           func(n *Network) { n.Layers = nil },
		"no kind":             func(n *Network) { n.Kind = "" },
		"layer 2: with 9×4":   func(n *Network) { n.Layers[1].Bias = nil },
		"layer 2: with 8×4":   func(n *Network) { n.Layers[1].Weights.Rows-- },
		"layer 1: the matrix": func(n *Network) { n.Layers[0].Weights.Data = nil },
		"9 is no activation":  func(n *Network) { n.Layers[0].Activation = 9 },
		"is linear, not relu": func(n *Network) { n.Layers[1].Activation = kernels.ReLU },
		"weights are NaN":     func(n *Network) { n.Layers[1].Weights.Row(2)[1] = float32(math.NaN()) },
	} {
		n := smallNetwork()
		spoil(n)
		_, err := n.Score(data)
		wantError(t, err, want)
		_, err = n.PredictAll(data.Inputs)
		wantError(t, err, want)
		wantError(t, n.Predict(kernels.NewMatrix[float32](80, 4), x), want)
		wantError(t, n.Save(path), want)
		for _, setUp := range trainers {
			_, err = setUp(n, data, 1)
			wantError(t, err, want)
		}
	}
}

func TestTrainersRefuseAnotherNetwork(t *testing.T) {
	_, data := blobs(1, 80, 70, 4)
	for want, change := range map[string]func(n *Network){
		"shapes": func(n *Network) {
			n.Layers = must(NewClassifier([]int{70, 8, 4}, kernels.HyperbolicTangent, 1)).Layers
		},
		"activations":  func(n *Network) { n.Layers[0].Activation = kernels.ReLU },
		"tied weights": func(n *Network) { n.Layers[1].Bias = n.Layers[0].Bias[:4] },
	} {
		for _, setUp := range trainers {
			n := smallNetwork()
			trainer := must(setUp(n, data, 1))
			change(n)
			wantError(t, trainer.Run(t.Context(), nil), want)
		}
	}
}

func TestPredictFollowsNewLayers(t *testing.T) {
	_, data := blobs(1, 5, 70, 4)
	n := smallNetwork()
	wider := randomNetwork(Classifier, []int{70, 30, 6, 4}, kernels.ReLU, kernels.ReLU, kernels.Linear)
	must(n.PredictAll(data.Inputs))
	n.Layers = wider.Layers
	if !slices.Equal(must(n.PredictAll(data.Inputs)).Data, must(wider.PredictAll(data.Inputs)).Data) {
		t.Error("the answers are not the new layers'")
	}
}
