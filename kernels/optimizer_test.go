package kernels

import (
	"fmt"
	"math"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
)

func TestUpdate(t *testing.T) { eachEngine(t, testUpdate, testUpdate) }

func testUpdate[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	allocate := ragged[T](rng)
	for variant := range 8 {
		optimizer := Optimizer(variant / 2 % 3)
		s := Step{Rate: 0.05, Decay: 0.3, Momentum: 0.9}
		p := NewParameter(allocate.random(rng, 70, 150, false), optimizer)
		p.Lazy = variant >= 6
		if optimizer == SGD {
			s.L1 = 0.01
		}
		w := widen(p.Values)
		first, second := widen(NewMatrix[T](70, 150)), widen(NewMatrix[T](70, 150))
		for s.Number = 1; s.Number <= 3; s.Number++ {
			a, b, c := operands(rng, allocate, shape{70, 150, 20, true, false})
			if variant%2 == 1 {
				a = thinOut(e.routines(), rng, a, new(Nonzeros))
			}
			// Positive terms keep gradients from near zero, where AdamW magnifies rounding.
			b = fill(b, func() T { return T(1 + rng.Float64()) })
			for i, x := range a.Data {
				a.Data[i] = max(x, -x)
			}
			for i, row := range expectProduct(0.5, a, b, 0, c).value {
				for j, g := range row {
					stepByTheBook(optimizer, s, g, &w[i][j], &first[i][j], &second[i][j])
				}
			}
			e.Update(p, 0.5, a, b, s)
		}
		p.Settle()
		compare(t, fmt.Sprint("variant ", variant), p.Values, expectation{w, second}.within(4))
		checkGaps(t, "weights", p.Values)
	}
}

// within sets the size of every element's terms.
func (want expectation) within(magnitude float64) expectation {
	for _, row := range want.magnitude {
		for j := range row {
			row[j] = magnitude
		}
	}
	return want
}

func stepByTheBook(optimizer Optimizer, s Step, g float64, w, first, second *float64) {
	switch optimizer {
	case SGD:
		*w -= s.Rate * (g + s.Decay**w + math.Copysign(s.L1, *w))
	case Momentum:
		*first = s.Momentum**first - s.Rate*(g+s.Decay**w)
		*w += *first
	case AdamW:
		*first = s.Momentum**first + (1-s.Momentum)*g
		*second = 0.999**second + 0.001*g*g
		mean := *first / (1 - math.Pow(s.Momentum, float64(s.Number)))
		square := *second / (1 - math.Pow(0.999, float64(s.Number)))
		*w -= s.Rate * (mean/(math.Sqrt(square)+1e-8) + s.Decay**w)
	}
}

func TestIdleWeightsNeverGoDenormal(t *testing.T) {
	eachSet(t, func(t *testing.T, set *instructionSet) {
		for _, optimizer := range []Optimizer{Momentum, AdamW} {
			p := NewParameter(NewMatrix[float32](1, 1), optimizer)
			input := View(1, 1, []float32{1e-17})
			for number := 1; number < 1500; number++ {
				step := Step{Rate: 0.1, Decay: 1, Momentum: 0.5, Number: number}
				Engine[float32]{set: set}.Update(p, 1e-3, input, View(1, 1, []float32{1e4}), step)
				input.Data[0] = 0
				for _, m := range append(p.Moments, p.Values) {
					if x := math.Abs(float64(m.At(0, 0))); x > 0 && x < 0x1p-126 {
						t.Fatalf("optimizer %d holds %g after %d steps", optimizer, x, number)
					}
				}
			}
		}
	})
}

func TestParameterLiteralsTrain(t *testing.T) {
	one := View(1, 1, []float32{1})
	for _, lazy := range []bool{false, true} {
		p := &Parameter[float32]{Values: View(1, 1, []float32{4}), Lazy: lazy}
		Engine[float32]{}.Update(p, 1, one, one, Step{Rate: 0.5, Decay: 0.5})
		p.Settle()
		if got := p.Values.At(0, 0); !kerneltest.Near(float64(got), 2.5, 1e-6) {
			t.Errorf("lazy=%v: the weight went from 4 to %g, want 2.5", lazy, got)
		}
	}
	untouched := &Parameter[float32]{Values: View(1, 1, []float32{4})}
	untouched.Settle()
	if got := untouched.Values.At(0, 0); got != 4 {
		t.Errorf("settling made 4 into %g", got)
	}
}

func TestEveryOptimizerHeedsTheFactor(t *testing.T) {
	one := View(1, 1, []float32{1})
	for _, optimizer := range []Optimizer{SGD, Momentum, AdamW} {
		p := NewParameter(View(1, 1, []float32{8}), optimizer)
		p.Factor = 0.5
		Engine[float32]{}.Update(p, 1, one, one, Step{Rate: 1, Number: 1})
		if got := p.Factor * p.Values.At(0, 0); !kerneltest.Near(float64(got), 3, 1e-5) {
			t.Errorf("optimizer %d took the weight from 4 to %g, want 3", optimizer, got)
		}
	}
}

// Unless it is settled now and then, the factor underflows and the values overflow.
func TestLazyDecayLastsForAnyNumberOfSteps(t *testing.T) {
	p := NewParameter(View(1, 1, []float32{1}), SGD)
	one := View(1, 1, []float32{1})
	p.Lazy = true
	for range 1000 {
		Engine[float32]{}.Update(p, 1, one, one, Step{Rate: 0.5, Decay: 0.5})
	}
	if got := p.Factor * p.Values.At(0, 0); !kerneltest.Near(float64(got), -2, 1e-5) {
		t.Errorf("the weight is %g, want −2, where the decay balances the gradient", got)
	}
}
