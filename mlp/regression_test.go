package mlp

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
)

func gaussian(seed, rows, cols int) Matrix {
	m := kernels.NewMatrix[float32](rows, cols)
	kernels.Stream(seed).AddNormal(m, m, 1)
	return m
}

// waves has two targets, each of variance about ½, that no line comes near.
func waves(seed, examples int) Data {
	x := gaussian(seed, examples, 3)
	targets := kernels.NewMatrix[float32](examples, 2)
	for i := range examples {
		targets.Row(i)[0] = float32(math.Sin(2 * float64(x.At(i, 0))))
		targets.Row(i)[1] = float32(math.Tanh(float64(2 * x.At(i, 1) * x.At(i, 2))))
	}
	return Data{Inputs: Rows(x), Targets: targets}
}

type runner interface {
	Run(context.Context, func(Progress) error) error
}

var bothTrainers = map[string]func(n *Network, d Data, batch int) runner{
	"SGD": func(n *Network, d Data, batch int) runner {
		s := Settings{Epochs: 100, Batch: batch, Rate: 0.05, Momentum: 0.8, Anneal: true}
		return must(NewSGD(n, d, Data{}, s))
	},
	"Tuner": func(n *Network, d Data, batch int) runner {
		return must(NewTuner(n, d, TuneSettings{Epochs: 30, Batch: 10 * batch, Searches: 5}))
	},
}

func TestLinearRegressionFindsTheLeastSquares(t *testing.T) {
	const examples, inputs, outputs = 200, 5, 3
	x, targets := gaussian(1, examples, inputs), gaussian(2, examples, outputs)
	a, b := mat.NewDense(examples, inputs+1, nil), mat.NewDense(examples, outputs, nil)
	a.Apply(func(i, j int, _ float64) float64 { return float64(append(slices.Clone(x.Row(i)), 1)[j]) }, a)
	b.Apply(func(i, j int, _ float64) float64 { return float64(targets.At(i, j)) }, b)
	var want mat.Dense
	must(0, want.Solve(a, b))
	for name, trainer := range bothTrainers {
		n := must(NewRegressor([]int{inputs, outputs}, kernels.ReLU, 1))
		must(0, trainer(n, Data{Inputs: Rows(x), Targets: targets}, examples).Run(t.Context(), nil))
		for at, got := range values(n) {
			if want := want.At(at/outputs, at%outputs); math.Abs(float64(got)-want) > 1e-3 {
				t.Errorf("%s: parameter %d is %g, want %g", name, at, got, want)
			}
		}
	}
}

func TestRegressorsLearnCurvesAndAreSaved(t *testing.T) {
	data, unseen := waves(1, 2000), waves(2, 700)
	for name, trainer := range bothTrainers {
		n := must(NewRegressor([]int{3, 40, 20, 2}, kernels.HyperbolicTangent, 1))
		must(0, trainer(n, data, 50).Run(t.Context(), nil))
		path := filepath.Join(t.TempDir(), "model.safetensors")
		must(0, n.Save(path))
		score := must(must(Load(path)).Score(unseen))
		want := newReference(n).cost(unseen.Inputs.(rows).m, unseen, Settings{})
		if want > 0.05 || math.Abs(score.Loss-want) > 1e-6 || score.SquaredError != score.Loss {
			t.Errorf("%s: the score is %+v, and the reference's loss %g", name, score, want)
		}
	}
}

func TestRegressionIsTheSameOnAnyThreadsAndViews(t *testing.T) {
	defer pool.Pretend(3)()
	plain := waves(1, 900)
	turned := Data{Inputs: plain.Inputs, Targets: weights.Clone(plain.Targets.T()).T()}
	var results [2][]float32
	for i, data := range []Data{plain, turned} {
		n := must(NewRegressor([]int{3, 200, 2}, kernels.ReLU, 1))
		n.Engine.Threads = i
		reports := train(t, n, data, data, Settings{Epochs: 3, Batch: 256, Rate: 0.05})
		results[i] = append(values(n), float32(reports[len(reports)-1].Valid.Loss))
		if !reports[len(reports)-1].Kept {
			t.Error("a lower validation loss was not kept")
		}
	}
	if !slices.Equal(results[0], results[1]) {
		t.Error("the weights or the validation loss differ")
	}
}

func TestALargeTargetIsNoDivergence(t *testing.T) {
	data := waves(1, 100)
	data.Targets.Row(99)[0] = 1000
	n := must(NewRegressor([]int{3, 8, 2}, kernels.ReLU, 1))
	s := Settings{Epochs: 2, Batch: 10, Rate: 0.01, Optimizer: kernels.AdamW, Order: InSequence}
	train(t, n, data, Data{}, s)

	s = Settings{Epochs: 2, Batch: 10, Rate: 10}
	wantError(t, must(NewSGD(n, data, Data{}, s)).Run(t.Context(), nil), "diverged")
}

func TestBadTargetsAreErrors(t *testing.T) {
	n := must(NewRegressor([]int{3, 2}, kernels.ReLU, 1))
	spoilt := gaussian(1, 9, 2)
	spoilt.Row(4)[1] = float32(math.NaN())
	for want, targets := range map[string]Matrix{
		"the targets are 0×0, but there are 9 rows and 2 outputs": {},
		"the targets are 9×3":                    gaussian(1, 9, 3),
		"in the targets, row 4, column 1 is NaN": spoilt,
		"in the targets, ":                       {Rows: 9, Cols: 2, Stride: 2},
	} {
		data := Data{Inputs: Rows(gaussian(1, 9, 3)), Targets: targets}
		_, err := NewSGD(n, data, Data{}, Settings{Epochs: 1, Batch: 1, Rate: 1})
		wantError(t, err, want)
		_, err = NewTuner(n, data, TuneSettings{Epochs: 1, Batch: 1, Searches: 1})
		wantError(t, err, want)
		_, err = n.Score(data)
		wantError(t, err, want)
	}
}

// An epoch of a regressor, beside that of a classifier with the same layers.
func BenchmarkRegression(b *testing.B) {
	for _, c := range []struct {
		widths []int
		batch  int
	}{{[]int{784, 500, 10}, 20}, {[]int{784, 256, 256, 10}, 256}, {[]int{8, 32, 2}, 32}, {[]int{30, 64, 1000}, 256}} {
		_, data := blobs(1, 5120, c.widths[0], c.widths[len(c.widths)-1])
		for _, kind := range []Kind{Classifier, Regressor} {
			fresh := func() *Network { return must(newWithLinearTop(kind, c.widths, kernels.HyperbolicTangent, 1)) }
			b.Run(fmt.Sprint("SGD/", c.widths, "/", kind), func(b *testing.B) {
				s := Settings{Epochs: b.N, Batch: c.batch, Rate: 0.001}
				timeRun(b, must(NewSGD(fresh(), data, Data{}, s)))
			})
			b.Run(fmt.Sprint("Tuner/", c.widths, "/", kind), func(b *testing.B) {
				timeRun(b, must(NewTuner(fresh(), data, TuneSettings{Epochs: b.N, Batch: 1024, Searches: 3})))
			})
		}
	}
}

// timeRun gives the time for each gradient, since line searches take different numbers of them.
func timeRun(b *testing.B, trainer runner) {
	b.ResetTimer()
	gradients := 0
	must(0, trainer.Run(b.Context(), func(p Progress) error {
		if p.EndsEpoch {
			gradients += p.Evaluations
		}
		return nil
	}))
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(gradients), "µs/gradient")
}
