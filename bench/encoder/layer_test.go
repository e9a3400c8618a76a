package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/quern/quern/kernels"
)

// rows is a matrix for the float64 loops.
type rows = [][]float64

func times(x rows, weights, bias []float64) (y rows) {
	for _, in := range x {
		out := make([]float64, len(bias))
		for j := range out {
			out[j] = floats.Dot(in, weights[j*len(in):][:len(in)]) + bias[j]
		}
		y = append(y, out)
	}
	return y
}

func addAndNormalise(x, residual rows, gain, bias []float64) {
	for i, row := range x {
		floats.Add(row, residual[i])
		mean, variance := stat.PopMeanVariance(row, nil)
		for j := range row {
			row[j] = (row[j]-mean)/math.Sqrt(variance+1e-5)*gain[j] + bias[j]
		}
	}
}

func attention(s shape, qkv rows) (context rows) {
	size := s.width / s.heads
	for _, token := range qkv {
		out := make([]float64, s.width)
		for at := 0; at < s.width; at += size {
			var total float64
			for _, other := range qkv {
				weight := math.Exp(floats.Dot(token[at:][:size], other[s.width+at:][:size]) / math.Sqrt(float64(size)))
				floats.AddScaled(out[at:][:size], weight, other[2*s.width+at:][:size])
				total += weight
			}
			floats.Scale(1/total, out[at:][:size])
		}
		context = append(context, out)
	}
	return context
}

// reference takes the parameters, and then the tokens one by one.
func reference(s shape, p rows) rows {
	x := p[12:]
	attended := times(attention(s, times(x, p[0], p[1])), p[2], p[3])
	addAndNormalise(attended, x, p[8], p[9])
	inner := times(attended, p[4], p[5])
	for _, row := range inner {
		for j, z := range row {
			row[j] = z * (1 + math.Erf(z/math.Sqrt2)) / 2
		}
	}
	y := times(inner, p[6], p[7])
	addAndNormalise(y, attended, p[10], p[11])
	return y
}

func TestLayerMatchesLoops(t *testing.T) {
	s := shape{tokens: 21, width: 72, heads: 3, inner: 100}
	for precision, tolerance := range map[kernels.Precision]float64{kernels.Full: 1e-6, kernels.Int8: 2.5e-2} {
		rng := rand.New(rand.NewPCG(1, 2))
		var drawn rows
		next := func(count int) []float32 {
			deviation := 1.0
			if count > 3*s.width {
				deviation = 0.1 // weights
			}
			values, wide := make([]float32, count), make([]float64, count)
			for i := range values {
				values[i] = float32(deviation * rng.NormFloat64())
				wide[i] = float64(values[i])
			}
			drawn = append(drawn, wide)
			return values
		}
		l := newLayer(kernels.Engine[float32]{Precision: precision}, s, next)
		x, y := kernels.NewMatrix[float32](s.tokens, s.width), kernels.NewMatrix[float32](s.tokens, s.width)
		for i := range s.tokens {
			copy(x.Row(i), next(s.width))
		}
		l.forward(y, x)
		for i, want := range reference(s, drawn) {
			size := floats.Norm(want, 2)
			for j := range want {
				want[j] -= float64(y.At(i, j))
			}
			if relative := floats.Norm(want, 2) / size; !(relative <= tolerance) {
				t.Errorf("%v: token %d is off by %g", precision, i, relative)
			}
		}
	}
}
