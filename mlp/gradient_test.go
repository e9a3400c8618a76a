package mlp

import (
	"math"
	"testing"

	"github.com/quern/quern/kernels"
)

func networksToDifferentiate() map[string]*Network {
	const (
		linear   = kernels.Linear
		logistic = kernels.Logistic
		tanh     = kernels.HyperbolicTangent
		relu     = kernels.ReLU
	)
	return map[string]*Network{
		"softmax regression": randomNetwork(Classifier, []int{70, 4}, linear),
		"tanh":               randomNetwork(Classifier, []int{70, 66, 4}, tanh, linear),
		"every activation": randomNetwork(Classifier, []int{70, 67, 9, 8, 7, 4},
			relu, logistic, linear, tanh, linear),
		"gated": randomNetwork(Classifier, []int{70, 135, 9, 66, 4},
			kernels.GELU, kernels.SiLU, kernels.GELU, linear),
		"linear regression": randomNetwork(Regressor, []int{70, 4}, linear),
		"regressor":         randomNetwork(Regressor, []int{70, 66, 9, 4}, relu, tanh, linear),
		"autoencoder": randomNetwork(Autoencoder, []int{70, 12, 3, 12, 70},
			logistic, linear, logistic, logistic),
	}
}

// One step at rate 1 moves each parameter by the slope of the cost.
func TestSGDFollowsFiniteDifferences(t *testing.T) {
	x, data := blobs(1, 13, 70, 4)
	s := Settings{Epochs: 1, Batch: 13, Rate: 1, L1: 0.003, L2: 0.01, Smoothing: 0.1}
	for name, n := range networksToDifferentiate() {
		t.Run(name, func(t *testing.T) {
			before := newReference(n)
			train(t, n, data, Data{}, s)
			after := newReference(n)
			before.checkSlopes(t, func() float64 { return before.cost(x, data, s) },
				func(l, i, j int) float64 { return before.layers[l][i][j] - after.layers[l][i][j] })
		})
	}
}

func stageOnCopy(n *Network, d Data) *tuningStage {
	all := make([]int, len(d.Labels))
	for i := range all {
		all[i] = i
	}
	b := n.newBatch(len(all))
	b.choose(d, all)
	d.Inputs.Fill(b.x, all)
	flat, parameters := n.flatZeros()
	flat.matrices().CopyFrom(n.matrices())
	return newTuningStage(flat, parameters, 0, b)
}

func TestTuningObjectiveFollowsFiniteDifferences(t *testing.T) {
	x, data := blobs(1, 13, 70, 4)
	for name, n := range networksToDifferentiate() {
		t.Run(name, func(t *testing.T) {
			stage := stageOnCopy(n, data)
			perExample := 1 / stage.weight(x.Rows) / float64(x.Rows)
			loss := stage.objective(stage.minimizer.atTrial) * perExample
			r := newReference(n)
			gradient := newReference(stage.gradient)
			cost := func() float64 { return r.cost(x, data, Settings{}) }
			if math.Abs(loss-cost()) > 1e-5*loss {
				t.Errorf("the loss is %g, want %g", loss, cost())
			}
			r.checkSlopes(t, cost, func(l, i, j int) float64 { return gradient.layers[l][i][j] * perExample })
		})
	}
}

// With one example, dropout is the same as scaling the next layer's rows by the mask.
func TestDropoutFollowsFiniteDifferences(t *testing.T) {
	x, data := blobs(1, 1, 70, 4)
	n := randomNetwork(Classifier, []int{70, 30, 4}, kernels.HyperbolicTangent, kernels.Linear)
	before := newReference(n)
	mask := kernels.NewMatrix[float32](1, 30)
	for j := range mask.Cols {
		mask.Row(0)[j] = 1
	}
	kernels.Stream(0).Sub(dropoutStream).Sub(0).Sub(0).Dropout(mask, mask, 0.5)
	train(t, n, data, Data{}, Settings{Epochs: 1, Batch: 1, Rate: 1, Dropout: 0.5})
	after := newReference(n)
	before.checkSlopes(t, func() float64 {
		masked := newReference(n)
		masked.layers[0] = before.layers[0]
		for i, row := range before.layers[1] {
			for j, w := range row {
				masked.layers[1][i][j] = w
				if i < mask.Cols {
					masked.layers[1][i][j] *= float64(mask.At(0, i))
				}
			}
		}
		return masked.cost(x, data, Settings{})
	}, func(l, i, j int) float64 { return before.layers[l][i][j] - after.layers[l][i][j] })
}
