package mlp

import (
	"math"
	"slices"
	"testing"

	"github.com/quern/quern/internal/mnisttest"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mnist"
)

// A milestone is what Rasmussen's own code gives after some line searches.
type milestone struct {
	searches    int
	value       float64
	evaluations int
}

func TestRosenbrockMatchesTheOriginal(t *testing.T) {
	for _, want := range []milestone{
		{0, 24.2, 1},
		{1, 4.128200117, 6},
		{2, 3.840252182, 10},
		{3, 3.517264375, 12},
		{10, 0.5983545533, 28},
		{11, 0.1050386449, 38},
	} {
		p := []float64{-1.2, 1}
		m := newMinimizer(kernels.Engine[float64]{}, p, func(gradient []float64) float64 {
			x, y := p[0], p[1]
			gradient[0] = -400*x*(y-x*x) - 2*(1-x)
			gradient[1] = 200 * (y - x*x)
			return 100*(y-x*x)*(y-x*x) + (1-x)*(1-x)
		})
		_, value := m.minimize(want.searches)
		if math.Abs(value-want.value) > 1e-9 || m.evaluations != want.evaluations {
			t.Errorf("got %.10g in %d evaluations, want %+v", value, m.evaluations, want)
		}
	}
}

func TestSmallNetMatchesTheOriginal(t *testing.T) {
	images := mnisttest.Set(t).Train.Slice(0, 200)
	data := Data{Inputs: mnist.Scaled{Images: images, Divisor: 255}, Labels: images.Labels}
	for _, want := range []milestone{{0, 465.0958, 1}, {1, 456.9568, 5}, {2, 451.2368, 7}, {3, 425.7065, 10}} {
		activations := []kernels.Activation{kernels.Logistic, kernels.Logistic, kernels.Logistic, kernels.Linear}
		n := must(New(Classifier, []int{784, 32, 24, 16, 10}, activations))
		for index, layer := range n.Layers {
			l := float64(index + 1)
			for j := range layer.Bias {
				layer.Bias[j] = float32(0.1 * math.Cos(l+float64(j)))
				for i := range layer.Weights.Rows {
					layer.Weights.Row(i)[j] = float32(0.5 * math.Sin(l+0.7*float64(i)+1.3*float64(j)+0.11*float64(i*j)))
				}
			}
		}
		m := stageOnCopy(n, data).minimizer
		_, value := m.minimize(want.searches)
		if math.Abs(value-want.value) > 0.01 || m.evaluations != want.evaluations {
			t.Errorf("got %.4f in %d evaluations, want %+v", value, m.evaluations, want)
		}
		norm := math.Sqrt(n.Engine.Dot(m.atOrigin, m.atOrigin))
		if want.searches == 0 && math.Abs(norm-46.97666) > 1e-3 {
			t.Errorf("the first gradient's norm is %g", norm)
		}
	}
}

func TestAwkwardObjectives(t *testing.T) {
	wall := func(x float64) (float64, float64) { return x - 0.01*math.Log(x), 1 - 0.01/x }
	for name, c := range map[string]struct {
		f           func(x float64) (value, slope float64)
		start, best float64
	}{
		"NaN beyond a wall": {wall, 0.3, 0.01},
		"a kink":            {func(x float64) (float64, float64) { return math.Abs(x), math.Copysign(1, x) }, 0.7, 0},
		"already there":     {func(x float64) (float64, float64) { return x * x, 2 * x }, 0, 0},
	} {
		x := []float64{c.start}
		m := newMinimizer(kernels.Engine[float64]{}, x, func(gradient []float64) (value float64) {
			value, gradient[0] = c.f(x[0])
			return value
		})
		_, got := m.minimize(10)
		if there, _ := c.f(x[0]); got != there || math.Abs(x[0]-c.best) > 1e-4 || m.evaluations > 1+10*mostEvaluations {
			t.Errorf("%s: ended at %g with the value %g, claiming %g, after %d evaluations",
				name, x[0], there, got, m.evaluations)
		}
	}
}

func TestSkippedTrialsChangeNoSearch(t *testing.T) {
	valley := func(depth float64) func(float64) (float64, float64) {
		return func(x float64) (float64, float64) {
			return depth * (math.Exp(-x) + math.Exp(x-4)), depth * (math.Exp(x-4) - math.Exp(-x))
		}
	}
	raisedBowl := func(x float64) (float64, float64) { return 1 + 0.01*(x-1)*(x-1), 0.02 * (x - 1) }
	for name, c := range map[string]struct {
		f     func(x float64) (value, slope float64)
		saved int
	}{
		"a loss near zero":            {valley(1e-6), 9},
		"too near for twenty triples": {valley(1e-14), mostEvaluations - 1},
		"a floor misleads the skip":   {raisedBowl, -1},
	} {
		search := func(guessed bool) (end point, ok bool, evaluations int) {
			x := []float64{0}
			m := newMinimizer(kernels.Engine[float64]{}, x, func(gradient []float64) (value float64) {
				value, gradient[0] = c.f(x[0])
				return value
			})
			value, slope := c.f(0)
			m.direction[0] = -slope
			end, ok = m.search(point{0, value, -slope * slope}, 1, guessed)
			return end, ok, m.evaluations
		}
		want, wantOK, plain := search(false)
		if got, ok, evaluations := search(true); got != want || ok != wantOK || plain-evaluations != c.saved {
			t.Errorf("%s: got %v, %v in %d evaluations, and without skipping %v, %v in %d",
				name, got, ok, evaluations, want, wantOK, plain)
		}
	}
}

func TestFrozenLayersStay(t *testing.T) {
	_, data := blobs(1, 200, 70, 4)
	n := randomNetwork(Classifier, []int{70, 20, 4}, kernels.Logistic, kernels.Linear)
	lower := must(n.Lower(1))
	loss := must(n.Score(data)).Loss
	original := values(lower)
	s := TuneSettings{Epochs: 2, Batch: 200, Searches: 3, FrozenEpochs: 1, FrozenLayers: 1}
	err := must(NewTuner(n, data, s)).Run(t.Context(), func(p Progress) error {
		if stayed := slices.Equal(values(lower), original); stayed != (p.Epoch == 1) {
			t.Errorf("in epoch %d, that the lower layer stayed is %v", p.Epoch, stayed)
		}
		before := loss
		loss = must(n.Score(data)).Loss
		if loss >= before || math.Abs(p.Loss-before) > 1e-5 {
			t.Errorf("epoch %d took the loss from %g to %g, and reported %g", p.Epoch, before, loss, p.Loss)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestTunesTheSameOnAnyThreads(t *testing.T) {
	defer pool.Pretend(16)()
	_, data := blobs(1, 130, 150, 4)
	var want []float32
	for _, threads := range []int{1, 2, 7, 16} {
		n := randomNetwork(Classifier, []int{150, 330, 4}, kernels.Logistic, kernels.Linear)
		n.Engine.Threads = threads
		s := TuneSettings{Epochs: 2, Batch: 70, Searches: 2, FrozenEpochs: 1, FrozenLayers: 1}
		must(0, must(NewTuner(n, data, s)).Run(t.Context(), nil))
		if want == nil {
			want = values(n)
		} else if !slices.Equal(values(n), want) {
			t.Errorf("%d threads and one differ", threads)
		}
	}
}
