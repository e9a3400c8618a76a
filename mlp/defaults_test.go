package mlp

import (
	"errors"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/quern/quern/kernels"
)

// This file tests that a training which returns nil has learnt.

func TestDataSortedByLabelIsLearnt(t *testing.T) {
	const examples, classes = 2000, 4
	x := kernels.NewMatrix[float32](examples, classes)
	labels := make([]int, examples)
	kernels.Stream(1).AddNormal(x, x, 0.05)
	for i := range labels {
		labels[i] = i * classes / examples
		x.Row(i)[labels[i]] += 0.3
	}
	n := must(NewClassifier([]int{classes, 8, classes}, kernels.HyperbolicTangent, 1))
	data := Data{Inputs: Rows(x), Labels: labels}
	train(t, n, data, Data{}, Settings{Epochs: 1, Batch: 10, Rate: 0.2})
	if score := must(n.Score(data)); score.Errors > examples/20 {
		t.Errorf("%d of %d are wrong", score.Errors, examples)
	}
}

func TestNetworksOfZerosLearn(t *testing.T) {
	_, data := blobs(1, 80, 70, 4)
	for name, setUp := range trainers {
		for _, f := range []kernels.Activation{kernels.HyperbolicTangent, kernels.ReLU} {
			n := must(New(Classifier, []int{70, 20, 20, 4}, []kernels.Activation{f, f, kernels.Linear}))
			must(0, must(setUp(n, data, 10)).Run(t.Context(), nil))
			if score := must(n.Score(data)); score.Errors > 8 {
				t.Errorf("%s, %v: %d of 80 are wrong", name, f, score.Errors)
			}
		}
	}
}

func TestMomentumNeedsNoOptimizer(t *testing.T) {
	_, data := blobs(1, 80, 70, 4)
	got, want := smallNetwork(), smallNetwork()
	train(t, got, data, Data{}, Settings{Epochs: 1, Batch: 20, Rate: 0.1, Momentum: 0.9})
	train(t, want, data, Data{}, Settings{Epochs: 1, Batch: 20, Rate: 0.1, Momentum: 0.9, Optimizer: kernels.Momentum})
	if !slices.Equal(values(got), values(want)) {
		t.Error("the momentum was not used")
	}
}

func TestSettingsThatLearnNothingAreRefused(t *testing.T) {
	_, data := blobs(1, 80, 70, 4)
	for _, setUp := range trainers {
		_, err := setUp(smallNetwork(), data, 0)
		wantError(t, err, "the epochs are 0")
	}
	_, err := NewSGD(smallNetwork(), data, Data{}, Settings{Epochs: 1, Batch: 1, Rate: 1, Order: 3})
	wantError(t, err, "the order is 3")
}

func TestDivergenceIsFinal(t *testing.T) {
	_, data := blobs(1, 80, 70, 4)
	path := filepath.Join(t.TempDir(), "checkpoint")
	// With one batch, no step ever sees the loss that the only update leaves.
	for _, batch := range []int{10, 80} {
		n := smallNetwork()
		s := Settings{Epochs: 1, Batch: batch, Rate: 1e7}
		before := values(n)
		first := must(NewSGD(n, data, Data{}, s))
		restored := must(NewSGD(n, data, Data{}, s))
		results := []error{first.Run(t.Context(), nil), first.Run(t.Context(), nil)}
		must(0, first.State().Save(path, nil))
		must(0, must(LoadCheckpoint(path)).Restore(restored.State()))
		for i, err := range append(results, restored.Run(t.Context(), nil)) {
			if !errors.Is(err, ErrDiverged) || !slices.Equal(values(n), before) {
				t.Errorf("batch %d: run %d gave %v, or changed the network", batch, i+1, err)
			}
		}
	}
}

// unchecked hides that its examples are a matrix, which would be searched beforehand.
type unchecked struct{ Inputs }

func TestInputsThatAreNotFiniteAreBlamed(t *testing.T) {
	x, data := blobs(1, 300, 70, 4)
	x.Row(280)[5] = float32(math.NaN())
	data.Inputs = unchecked{data.Inputs}
	_, err := smallNetwork().Score(data)
	wantError(t, err, "row 280, column 5 is NaN")
	_, err = smallNetwork().PredictAll(data.Inputs)
	wantError(t, err, "row 280, column 5 is NaN")
	for _, setUp := range trainers {
		wantError(t, must(setUp(smallNetwork(), data, 1)).Run(t.Context(), nil), "column 5 is NaN")
	}
}

func TestOverflowIsAnError(t *testing.T) {
	data := Data{Inputs: Rows(kernels.View(1, 1, []float32{1e30})), Labels: []int{0}}
	n := must(FromLayers(Classifier, []Layer{{Weights: kernels.View(1, 2, []float32{1e10, 1}), Bias: []float32{0, 0}}}))
	_, err := n.Score(data)
	wantError(t, err, "overflows")
	_, err = n.PredictAll(data.Inputs)
	wantError(t, err, "overflows")
}
