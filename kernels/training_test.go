package kernels

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func TestUpdate(t *testing.T) { eachEngine(t, testUpdate, testUpdate) }

func testUpdate[T Float](t *testing.T, e Engine[T]) {
	rng := newRand()
	allocate := ragged[T](rng)
	for variant := range 8 {
		optimizer, s := Optimizer(variant/2%3), Step{Rate: 0.05, Decay: 0.3, Momentum: 0.9}
		p := NewParameter(allocate.random(rng, 70, 150, false), optimizer)
		if p.Lazy = variant >= 6; optimizer == SGD {
			s.L1 = 0.01
		}
		w, first, second := widen(p.Values), widen(NewMatrix[T](70, 150)), widen(NewMatrix[T](70, 150))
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
		*first, *second = s.Momentum**first+(1-s.Momentum)*g, 0.999**second+0.001*g*g
		mean, square := *first/(1-math.Pow(s.Momentum, float64(s.Number))), *second/(1-math.Pow(0.999, float64(s.Number)))
		*w -= s.Rate * (mean/(math.Sqrt(square)+1e-8) + s.Decay**w)
	}
}

func TestIdleWeightsNeverGoDenormal(t *testing.T) {
	eachSet(t, func(t *testing.T, set *instructionSet) {
		for _, optimizer := range []Optimizer{Momentum, AdamW} {
			p := NewParameter(NewMatrix[float32](1, 1), optimizer)
			input := View(1, 1, []float32{1e-17})
			for number := 1; number < 1500; number++ {
				Engine[float32]{set: set}.Update(p, 1e-3, input, View(1, 1, []float32{1e4}), Step{Rate: 0.1, Decay: 1, Momentum: 0.5, Number: number})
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

func TestVectors(t *testing.T) { eachEngine(t, testVectors, testVectors) }

func testVectors[T Float](t *testing.T, e Engine[T]) {
	check := func(v [][]T) {
		x, y, dst := v[0], v[1], v[2]
		e.AddScaled(dst, y, 3, x)
		var dot, size float64
		for i := range x {
			product := float64(x[i]) * float64(y[i])
			if dot, size = dot+product, size+math.Abs(product); !near(float64(dst[i]), float64(y[i])+3*float64(x[i]), 4*epsilon[T]()) {
				t.Fatalf("AddScaled: element %d of %d is %g", i, len(x), dst[i])
			}
		}
		if got := e.Dot(x, y); !near(got, dot, 4*epsilon[T]()*size) {
			t.Fatalf("Dot of %d elements is %g, want %g", len(x), got, dot)
		}
	}
	eachLength(t, 3, check)
	eachLength(t, 2, func(v [][]T) {
		x, y := v[0], v[1]
		var want float64
		for i := range x {
			want += math.Pow(float64(x[i])-float64(y[i]), 2)
		}
		if got := float64(e.routines().squaredDistance(x, y)); !near(got, want, 8*epsilon[T]()*want) {
			t.Fatalf("the squared distance of %d elements is %g, want %g", len(x), got, want)
		}
		for _, c := range []struct {
			last T
			want int
		}{{1, -1}, {-1.001, len(x) - 1}, {nan[T](), len(x) - 1}, {T(math.Inf(1)), len(x) - 1}} {
			if x[len(x)-1] = c.last; e.routines().firstOutside(x, -1, 1) != c.want {
				t.Fatalf("%g at the end of %d elements: want the position %d", c.last, len(x), c.want)
			}
		}
	})
	const long = 150_001
	check([][]T{randomize(newRand(), make([]T, long)), randomize(newRand(), make([]T, long+1))[1:], make([]T, long)})
	check(make([][]T, 3))
}

func TestLogisticLoss(t *testing.T) { eachEngine(t, testLogisticLoss, testLogisticLoss) }

func testLogisticLoss[T Float](t *testing.T, e Engine[T]) {
	eachLength(t, 2, func(v [][]T) {
		logits, targets := v[0], v[1]
		var want, size float64
		gradient := make([]float64, len(logits))
		for i := range logits {
			logits[i], targets[i] = logits[i]*[]T{1, 10, 600}[len(logits)%3], (targets[i]+1)/2
			z, target := float64(logits[i]), float64(targets[i])
			want -= target*math.Log(exactSigmoid(z)) + (1-target)*math.Log(exactSigmoid(-z))
			gradient[i], size = exactSigmoid(z)-target, size+math.Abs(z)+1
		}
		if got := float64(e.routines().logisticLoss(logits, targets)); !near(got, want, 4*epsilon[T]()*size) {
			t.Fatalf("the loss of %d elements is %g, want %g", len(logits), got, want)
		}
		if !slices.EqualFunc(logits, gradient, func(got T, want float64) bool { return near(float64(got), want, 4*epsilon[T]()) }) {
			t.Fatalf("the gradient is %g, want %g", logits, gradient)
		}
	})
}

func TestSoftmaxLoss(t *testing.T) {
	logits := View(2, 3, []float32{0, math.Ln2, 0, 500, 0, -500})
	loss, mistakes := SoftmaxLoss(logits, []int{1, 2}, 0.3)
	if want := 0.8*math.Ln2 + 0.2*math.Log(4) + 0.1*500 + 0.8*1000; !near(loss, want, 1e-4) || mistakes != 1 {
		t.Errorf("got the loss %g and %d mistakes, want %g and 1", loss, mistakes, want)
	}
	for i, want := range []float64{0.15, -0.3, 0.15, 0.9, -0.1, -0.8} {
		if !near(float64(logits.Data[i]), want, 1e-6) {
			t.Errorf("element %d of the gradient is %g, want %g", i, logits.Data[i], want)
		}
	}
}

func TestSoftmaxLossKeepsItsDigitsWhenSure(t *testing.T) {
	logits, want := View(1, 3, []float32{-30, 0, -31}), math.Exp(-30)+math.Exp(-31)
	loss, _ := SoftmaxLoss(logits, []int{1}, 0)
	if gradient := float64(logits.Data[1]); !near(loss/want, 1, 1e-6) || !near(gradient/want, -1, 1e-6) {
		t.Errorf("got the loss %g and the gradient %g, want ±%g", loss, gradient, want)
	}
}

func TestSoftmaxLossRulesClassesOut(t *testing.T) {
	never := float32(math.Inf(-1))
	for _, c := range []struct {
		label     int
		smoothing float32
		want      float64
	}{{2, 0, math.Log(1 + 1/math.E)}, {1, 0, math.Inf(1)}, {2, 0.1, math.Inf(1)}, {1, 1, math.Inf(1)}} {
		logits := View(1, 3, []float32{1, never, 2})
		loss, _ := SoftmaxLoss(logits, []int{c.label}, c.smoothing)
		if loss != c.want && !near(loss, c.want, 1e-6) || FirstOutside(logits.Data, -1, 1) >= 0 {
			t.Errorf("%+v: got the loss %g and the gradient %g", c, loss, logits.Data)
		}
	}
}

func TestInfiniteLogisticLogits(t *testing.T) { eachEngine(t, testInfiniteLogits, testInfiniteLogits) }

func testInfiniteLogits[T Float](t *testing.T, e Engine[T]) {
	logits := []T{T(math.Inf(-1)), 0, T(math.Inf(1))}
	loss := e.routines().logisticLoss(logits, []T{0, 1, 1})
	if !near(float64(loss), math.Ln2, 1e-6) || !slices.Equal(logits, []T{0, -0.5, 0}) {
		t.Errorf("got the loss %g and the gradient %g", loss, logits)
	}
	for _, pair := range [][2]T{{nan[T](), 0}, {nan[T](), 1}, {1, nan[T]()}} {
		if loss := e.routines().logisticLoss(pair[:1], pair[1:]); !math.IsNaN(float64(loss)) {
			t.Errorf("NaN gave the loss %g", loss)
		}
	}
}

func TestParameterLiteralsTrain(t *testing.T) {
	one := View(1, 1, []float32{1})
	for _, lazy := range []bool{false, true} {
		p := &Parameter[float32]{Values: View(1, 1, []float32{4}), Lazy: lazy}
		Engine[float32]{}.Update(p, 1, one, one, Step{Rate: 0.5, Decay: 0.5})
		p.Settle()
		if got := p.Values.At(0, 0); !near(float64(got), 2.5, 1e-6) {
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
		if got := p.Factor * p.Values.At(0, 0); !near(float64(got), 3, 1e-5) {
			t.Errorf("optimizer %d took the weight from 4 to %g, want 3", optimizer, got)
		}
	}
}

// Unless it is settled now and then, the factor underflows and the values overflow.
func TestLazyDecayLastsForAnyNumberOfSteps(t *testing.T) {
	p, one := NewParameter(View(1, 1, []float32{1}), SGD), View(1, 1, []float32{1})
	p.Lazy = true
	for range 1000 {
		Engine[float32]{}.Update(p, 1, one, one, Step{Rate: 0.5, Decay: 0.5})
	}
	if got := p.Factor * p.Values.At(0, 0); !near(float64(got), -2, 1e-5) {
		t.Errorf("the weight is %g, want −2, where the decay balances the gradient", got)
	}
}
