package mlp

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/quern/quern/kernels"
)

// must unwraps a result whose error would be a fault of the test's own setup.
func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

// blobs are learnable examples in [0, 1], mostly zeros like MNIST's. Each class favours its own inputs.
func blobs(seed uint64, examples, width, classes int) (Matrix, Data) {
	rng := rand.New(rand.NewPCG(seed, 0))
	x := kernels.NewMatrix[float32](examples, width)
	labels := make([]int, examples)
	for i := range labels {
		labels[i] = rng.IntN(classes)
		for j := range width {
			if rng.IntN(10) == 0 || j%classes == labels[i] && rng.IntN(3) == 0 {
				x.Row(i)[j] = rng.Float32()
			}
		}
	}
	targets := kernels.NewMatrix[float32](examples, classes)
	kernels.Stream(seed).AddNormal(targets, targets, 1)
	return x, Data{Inputs: Rows(x), Labels: labels, Targets: targets}
}

func randomNetwork(kind Kind, widths []int, activations ...kernels.Activation) *Network {
	n := must(New(kind, widths, activations))
	for l, layer := range n.Layers {
		kernels.Stream(l).AddNormal(layer.Weights, layer.Weights, 0.3)
		kernels.Stream(100+l).AddNormal(layer.biasRow(), layer.biasRow(), 0.3)
	}
	return n
}

// values returns a copy of all weights and biases.
func values(n *Network) (all []float32) {
	for _, layer := range n.Layers {
		for at := range layer.Weights.Rows * layer.Weights.Cols {
			all = append(all, layer.Weights.At(at/layer.Weights.Cols, at%layer.Weights.Cols))
		}
		all = append(all, layer.Bias...)
	}
	return all
}

func train(t *testing.T, n *Network, train, valid Data, s Settings) (reports []Progress) {
	t.Helper()
	err := must(NewSGD(n, train, valid, s)).Run(context.Background(), func(p Progress) error {
		reports = append(reports, p)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return reports
}

// A reference is a network in float64 loops. Each layer is its rows of weights, then its bias.
type reference struct {
	*Network
	layers [][][]float64
}

func newReference(n *Network) reference {
	r := reference{Network: n}
	for _, layer := range n.Layers {
		rows := make([][]float64, layer.Weights.Rows+1)
		for i := range rows {
			values := layer.Bias
			if i < layer.Weights.Rows {
				values = layer.Weights.Row(i)
			}
			for _, value := range values {
				rows[i] = append(rows[i], float64(value))
			}
		}
		r.layers = append(r.layers, rows)
	}
	return r
}

func (r reference) predict(input []float32) (x []float64) {
	for _, value := range input {
		x = append(x, float64(value))
	}
	for l, rows := range r.layers {
		y := slices.Clone(rows[len(x)])
		for j := range y {
			for i := range x {
				y[j] += x[i] * rows[i][j]
			}
			z := y[j]
			logistic, normal := 1/(1+math.Exp(-z)), (1+math.Erf(z/math.Sqrt2))/2
			y[j] = []float64{z, logistic, math.Tanh(z), max(z, 0), z * normal, z * logistic}[r.Layers[l].Activation]
		}
		x = y
	}
	if r.Kind == Classifier {
		var sum float64
		for _, logit := range x {
			sum += math.Exp(logit)
		}
		for j := range x {
			x[j] = math.Exp(x[j]) / sum
		}
	}
	return x
}

// cost is the mean loss with the penalties of s.
func (r reference) cost(x Matrix, d Data, s Settings) (cost float64) {
	for i := range x.Rows {
		for j, p := range r.predict(x.Row(i)) {
			if r.Kind == Regressor {
				cost += math.Pow(p-float64(d.Targets.At(i, j)), 2)
				continue
			}
			var target float64
			if r.Kind == Autoencoder {
				target = float64(x.At(i, j))
				cost -= (1 - target) * math.Log(1-p)
			} else {
				target = s.Smoothing / float64(r.Outputs())
				if j == d.Labels[i] {
					target += 1 - s.Smoothing
				}
			}
			cost -= target * math.Log(p)
		}
	}
	cost /= float64(x.Rows)
	for _, rows := range r.layers {
		for _, w := range slices.Concat(rows[:len(rows)-1]...) {
			cost += s.L1*math.Abs(w) + s.L2*w*w
		}
	}
	return cost
}

// checkSlopes compares a sample of the claimed slopes with central differences of cost.
func (r reference) checkSlopes(t *testing.T, cost func() float64, claimed func(l, i, j int) float64) {
	t.Helper()
	const h = 1e-6
	rng := rand.New(rand.NewPCG(5, 6))
	for l, rows := range r.layers {
		for sample := range 25 {
			i, j := rng.IntN(len(rows)), rng.IntN(len(rows[0]))
			if sample < 3 {
				i = len(rows) - 1
			}
			rows[i][j] += h
			above := cost()
			rows[i][j] -= 2 * h
			want := (above - cost()) / (2 * h)
			rows[i][j] += h
			if got := claimed(l, i, j); math.Abs(got-want) > 2e-6+1e-4*math.Abs(want) {
				t.Errorf("layer %d, (%d, %d): the slope is %g, want %g", l, i, j, got, want)
			}
		}
	}
}
