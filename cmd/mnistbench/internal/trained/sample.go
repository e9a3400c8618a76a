package trained

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

// Starts returns where RBMs' chains begin: at the images in turn, or without any,
// at noise in which each unit is on as its bias alone would have it.
func (m Model) Starts(images mnist.Images, count int, seed uint64) mlp.Matrix {
	bias := m.Stack.Layers[0].VisibleBias
	starts := kernels.NewMatrix[float32](count, len(bias))
	for i := range count {
		start := starts.RowRange(i, i+1)
		if images.Len() > 0 {
			m.Inputs(images).Fill(start, []int{i % images.Len()})
		} else {
			kernels.Sigmoid(start.Row(0), bias)
			kernels.Stream(^seed).Sub(i).Bernoulli(start, start)
		}
	}
	return starts
}

// Wander runs RBMs' chains from real examples for as long as they stay like those, up to a number of steps.
// Contrastive divergence only shapes a model near its data, so its longer chains fade or fill with ink.
func (m Model) Wander(starts mlp.Matrix, mostSteps int, seed uint64) (samples mlp.Matrix, steps int, err error) {
	const mostDrift = 0.2
	var first []float64
	for _, length := range []int{1, 3, 10, 30, 100, 300, 1000} {
		length = min(length, mostSteps)
		longer, err := m.Stack.Sample(starts, length, seed)
		if err != nil {
			return mlp.Matrix{}, 0, err
		}
		if first == nil {
			first = inks(longer)
		} else if floats.Distance(inks(longer), first, 1) > mostDrift*floats.Sum(first) {
			break
		}
		samples, steps = longer, length
		if length == mostSteps {
			break
		}
	}
	return samples, steps, nil
}

// inks returns the rows' sums in rising order, which stay as they are while one digit turns into another.
func inks(images mlp.Matrix) []float64 {
	sums := make([]float64, images.Rows)
	for i := range sums {
		for _, v := range images.Row(i) {
			sums[i] += float64(v)
		}
	}
	slices.Sort(sums)
	return sums
}

// Dream decodes an autoencoder's codes that are drawn from the Gaussian with the mean and covariance of x's codes.
func (m Model) Dream(x mlp.Inputs, count int, seed uint64) (mlp.Matrix, error) {
	codes, err := m.Codes(x)
	if err != nil {
		return mlp.Matrix{}, err
	}
	// A blend of n codes has that distribution if its shares are normal with the variance 1/n, and add up to 1.
	n := codes.Rows
	shares := kernels.NewMatrix[float32](1, n)
	drawn := kernels.NewMatrix[float32](count, codes.Cols)
	for i := range count {
		row := shares.Row(0)
		clear(row)
		kernels.Stream(seed).Sub(i).AddNormal(shares, shares, float32(1/math.Sqrt(float64(n))))
		var sum float32
		for _, share := range row {
			sum += share
		}
		for j := range row {
			row[j] += (1 - sum) / float32(n)
		}
		kernels.Mul(drawn.RowRange(i, i+1), shares, codes)
	}
	decoder := mlp.Network{Kind: mlp.Encoder, Layers: m.Network.Layers[m.CodeLayers():]}
	return decoder.PredictAll(mlp.Rows(drawn))
}
