package torch

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

// chain returns layers with these names, which fit together in that order.
func chain(names string, widths ...int) (layers []Linear) {
	for l, name := range strings.Fields(names) {
		weights := kernels.NewMatrix[float32](widths[l], widths[l+1])
		layers = append(layers, Linear{name, mlp.Layer{Weights: weights, Bias: make([]float32, widths[l+1])}})
	}
	return layers
}

func TestLayersFindTheirOrder(t *testing.T) {
	for names, widths := range map[string][]int{
		"1 4 10":                        {5, 5, 5, 5},
		"net.2 net.10 head":             {9, 5, 5, 2},
		"input hidden1 hidden2 classes": {9, 5, 5, 5, 2},
		"encoder.0 encoder.2 decoder.0": {9, 5, 2, 9},
		"b.0.fc1 b.0.fc2 b.1.fc1":       {5, 5, 5, 5},
	} {
		layers := chain(names, widths...)
		shuffled := slices.Clone(layers)
		slices.Reverse(shuffled)
		if got, err := inOnlyOrder(shuffled); err != nil || describe(got) != describe(layers) {
			t.Errorf("%s became %s, with the error %v", names, describe(got), err)
		}
	}
}

func TestAnOrderIsNeverGuessed(t *testing.T) {
	for _, layers := range [][]Linear{
		chain("first second third last", 9, 5, 5, 5, 2),
		chain("stem head", 4, 64, 4),
		chain("enc1 enc2 dec2 dec1", 9, 5, 2, 5, 9),
		append(chain("body mean", 9, 5, 2), chain("variance", 5, 2)...),
		chain("a b c d e f g h i j k l m n", slices.Repeat([]int{3}, 15)...),
	} {
		if got, err := inOnlyOrder(layers); err == nil || !strings.Contains(err.Error(), "--layers") {
			t.Errorf("%s gave %s, with the error %v", describe(layers), describe(got), err)
		}
	}
}

func TestActivationsGoWhereTheNamesLeaveRoom(t *testing.T) {
	for names, want := range map[string]string{
		"0 1 3 5":                             "[linear relu relu linear]",
		"layers.0 layers.1 layers.2 layers.3": "[relu relu relu linear]",
		"net.0 net.2 net.3 out":               "[relu linear relu linear]",
	} {
		facts := Facts{Activations: []kernels.Activation{kernels.ReLU}}
		facts.Mean, facts.Std = []float64{0}, []float64{1}
		m, err := facts.Convert(chain(names, 3, 4, 4, 4, 2))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(m.Outline().Activations); got != want {
			t.Errorf("%s get %s, want %s", names, got, want)
		}
		_, err = facts.Convert(chain("encoder.0 encoder.2 decoder.0", 64, 5, 2, 64))
		if err == nil || !strings.Contains(err.Error(), "whether the code is linear") {
			t.Errorf("an autoencoder in two parts gave the error %v", err)
		}
	}
}

func TestASigmoidIsAssumedOnlyForLogits(t *testing.T) {
	facts := Facts{Activations: []kernels.Activation{kernels.ReLU}}
	facts.Mean, facts.Std = []float64{0}, []float64{1}
	layers := chain("0 2", 64, 5, 64)
	if _, err := facts.Convert(layers); err == nil || !strings.Contains(err.Error(), "--kind") {
		t.Errorf("answers of 0 gave the error %v", err)
	}
	layers[1].Bias[0] = -9
	if m, err := facts.Convert(layers); err != nil || m.Network.Kind != mlp.Autoencoder {
		t.Errorf("an answer of −9 gave the error %v", err)
	}
}

func TestAScaleIsAssumedOnlyForUsualPixels(t *testing.T) {
	for brightest, want := range map[float32]float64{1: 1, 2.8: 0, 16: 0, 255: 255, 65535: 0} {
		images := mnist.Images{Width: 2, Height: 2, Values: []float32{0, 0, 0, brightest}}
		facts := Facts{Set: &mnist.Set{Train: images}}
		facts.Mean, facts.Std = []float64{0}, []float64{1}
		_, err := facts.Convert(chain("0", 4, 2))
		isAsked := err != nil && strings.Contains(err.Error(), "give --pixel-scale")
		if isAsked != (want == 0) || !isAsked && facts.PixelScale != want {
			t.Errorf("pixels up to %g got the scale %g and the error %v", brightest, facts.PixelScale, err)
		}
	}
}
