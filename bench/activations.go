package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/quern/quern/kernels"
)

// An ActivationResult is the time for one element, on one thread, in nanoseconds.
type ActivationResult struct {
	Name     string  `json:"name"`
	Quern    float64 `json:"quern_ns"`
	Standard float64 `json:"standard_library_ns"`
}

// CompareActivations times the kernels beside loops over package math, on 10,000 elements. A disagreement is an error.
// It takes the match's precision, rounds and window.
func CompareActivations(m Match) ([]ActivationResult, error) {
	if m.Double {
		return compareActivations(m, kernels.Sigmoid64, kernels.Tanh64, kernels.Softmax64)
	}
	return compareActivations(m, kernels.Sigmoid, kernels.Tanh, kernels.Softmax)
}

func compareActivations[T kernels.Float](m Match,
	sigmoid, tanh, softmax func(dst, src []T)) ([]ActivationResult, error) {
	const elements = 10_000
	src := kernels.NewVector[T](elements)
	got, want := kernels.NewVector[T](elements), kernels.NewVector[T](elements)
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range src {
		src[i] = T(3 * rng.NormFloat64())
	}
	var results []ActivationResult
	for _, c := range []struct {
		name            string
		row             int
		quern, standard func(dst, src []T)
	}{
		{"sigmoid", elements, sigmoid, standardSigmoid[T]},
		{"tanh", elements, tanh, standardTanh[T]},
		{"softmax, rows of 500", 500, softmax, standardSoftmax[T]},
		{"softmax, rows of 10", 10, softmax, standardSoftmax[T]},
	} {
		nanoseconds := func(f func(dst, src []T), dst []T) float64 {
			return 1e9 / elements * secondsPerCall(m.Window, func() {
				for at := 0; at < elements; at += c.row {
					f(dst[at:at+c.row], src[at:at+c.row])
				}
			})
		}
		var ours, theirs []float64
		for range m.Rounds {
			ours = append(ours, nanoseconds(c.quern, got))
			theirs = append(theirs, nanoseconds(c.standard, want))
		}
		for i := range got {
			if !(math.Abs(float64(got[i]-want[i])) <= 1e-5*math.Abs(float64(want[i]))) {
				return nil, fmt.Errorf("%s: element %d is %g, not %g", c.name, i, got[i], want[i])
			}
		}
		results = append(results, ActivationResult{c.name, quantile(ours, 0.5), quantile(theirs, 0.5)})
	}
	return results, nil
}

func standardSigmoid[T kernels.Float](dst, src []T) {
	for i, x := range src {
		dst[i] = T(1 / (1 + math.Exp(-float64(x))))
	}
}

func standardTanh[T kernels.Float](dst, src []T) {
	for i, x := range src {
		dst[i] = T(math.Tanh(float64(x)))
	}
}

func standardSoftmax[T kernels.Float](dst, src []T) {
	top := slices.Max(src)
	var sum T
	for i, x := range src {
		dst[i] = T(math.Exp(float64(x - top)))
		sum += dst[i]
	}
	for i := range dst {
		dst[i] /= sum
	}
}
