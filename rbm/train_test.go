package rbm

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/quern/quern/internal/mnisttest"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

// speckles have the given share of ones.
func speckles(rows, cols int, share float32) mlp.Matrix {
	v := kernels.View(rows, cols, slices.Repeat([]float32{share}, rows*cols))
	kernels.Stream(9).Bernoulli(v, v)
	return v
}

// means is σ(x·w + bias) in float64 loops.
func means(x func(i int) float64, w mlp.Matrix, bias []float32) []float64 {
	y := make([]float64, w.Cols)
	for j := range y {
		for i := range w.Rows {
			y[j] += x(i) * float64(w.At(i, j))
		}
		y[j] = 1 / (1 + math.Exp(-y[j]-float64(bias[j])))
	}
	return y
}

// The second step shows momentum too. The reference borrows only the sampled states.
func TestStepsFollowTheFormulas(t *testing.T) {
	const n, visible, hidden = 10, 70, 66
	for _, share := range []float32{0.2, 0.9} {
		m := must(New(visible, hidden, false, 1))
		s := Published()
		s.Epochs = 2
		s.WeightCost = 0.1
		trainer := must(NewTrainer(m, mlp.Rows(speckles(n, visible, share)), s))
		// The biases are the weights to and from one more unit, which is always on.
		all := func(m *RBM, i, j int) float64 {
			switch {
			case i == visible:
				return float64(m.HiddenBias[j])
			case j == hidden:
				return float64(m.VisibleBias[i])
			default:
				return float64(m.Weights.At(i, j))
			}
		}
		before := zeros(visible, hidden, false)
		before.copyFrom(m)
		var velocity [visible + 1][hidden + 1]float64
		must(0, trainer.Run(t.Context(), func(mlp.Progress) error {
			var statistic [visible + 1][hidden + 1]float64
			for example := range n {
				v := func(i int) float64 { return float64(append(trainer.visible.Row(example), 1)[i]) }
				p := append(means(v, before.Weights, before.HiddenBias), 1)
				h := func(j int) float64 { return float64(trainer.states.At(example, j)) }
				v2 := append(means(h, before.Weights.T(), before.VisibleBias), 1)
				p2 := append(means(func(i int) float64 { return v2[i] }, before.Weights, before.HiddenBias), 1)
				for at := range (visible + 1) * (hidden + 1) {
					i, j := at/(hidden+1), at%(hidden+1)
					statistic[i][j] += (v(i)*p[j] - v2[i]*p2[j]) / n
				}
			}
			for at := range (visible+1)*(hidden+1) - 1 {
				i, j := at/(hidden+1), at%(hidden+1)
				if i < visible && j < hidden {
					statistic[i][j] -= s.WeightCost * all(before, i, j)
				}
				velocity[i][j] = s.EarlyMomentum*velocity[i][j] + s.Rate*statistic[i][j]
				if got := all(m, i, j) - all(before, i, j); math.Abs(got-velocity[i][j]) > 1e-6 {
					t.Fatalf("share %g: (%d, %d) moved by %g, want %g", share, i, j, got, velocity[i][j])
				}
			}
			before.copyFrom(m)
			return nil
		}))
	}
}

func TestFirstEpochMatchesTheOriginal(t *testing.T) {
	data := mnist.Scaled{Images: mnisttest.Set(t).Train, Divisor: 255}
	s := Published()
	s.Epochs = 1
	stack := must(NewStack([]int{784, 500, 500, 2000}, false, 0))
	var got []float64
	must(0, must(NewStackTrainer(stack, data, s)).Run(t.Context(), func(p mlp.Progress) error {
		if p.EndsEpoch {
			got = append(got, p.Loss)
		}
		return nil
	}))
	want := []float64{14.8, 13.9, 9.9}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 0.08*b }) {
		t.Errorf("the reconstruction errors are %.1f, want %.1f", got, want)
	}
}

// With one visible unit, a chain's hidden mean is that for 0 or that for 1, and never one for a probability between.
func TestPersistentChainsSampleTheirVisibleUnits(t *testing.T) {
	const n, weight = 100, 2
	m := must(New(1, 1, false, 1))
	m.Weights.Data[0], m.VisibleBias[0] = weight, -weight/2
	s := Published()
	s.Epochs, s.Persistent = 1, true
	trainer := must(NewTrainer(m, mlp.Rows(speckles(n, 1, 0.5)), s))
	must(0, trainer.Run(t.Context(), nil))
	var off, on int
	for i := range n {
		switch mean := float64(trainer.chains.At(i, 0)); {
		case math.Abs(mean-0.5) < 1e-6:
			off++
		case math.Abs(mean-1/(1+math.Exp(-weight))) < 1e-6:
			on++
		}
	}
	if off+on != n || min(off, on) < n/5 {
		t.Errorf("of %d chains, %d have their visible unit off and %d have it on", n, off, on)
	}
}

func TestPersistentChainsLearnWithThePublishedSettings(t *testing.T) {
	data := mnist.Scaled{Images: mnisttest.Set(t).Train.Slice(0, 10_000), Divisor: 255}
	lastError := func(persistent bool) (loss float64) {
		s := Published()
		s.Epochs = 8
		s.Persistent = persistent
		must(0, must(NewTrainer(must(New(784, 200, false, 1)), data, s)).Run(t.Context(), func(p mlp.Progress) error {
			loss = p.Loss
			return nil
		}))
		return loss
	}
	// Only CD-1 descends this very error, so it stays somewhat ahead.
	if got, plain := lastError(true), lastError(false); got > 1.75*plain {
		t.Errorf("the reconstruction error is %.1f, and without persistent chains %.1f", got, plain)
	}
}

func saved(t *testing.T, s *Stack) string {
	path := filepath.Join(t.TempDir(), "stack")
	must(0, s.Save(path))
	must(0, must(Load(path)).Save(path))
	return string(must(os.ReadFile(path)))
}

func TestSameBitsOnAnyThreadsAndAfterACheckpoint(t *testing.T) {
	defer pool.Pretend(5)()
	for _, persistent := range []bool{false, true} {
		s := Published()
		s.Epochs = 2
		s.Batch = 40
		s.Persistent = persistent
		setUp := func(threads int) (*Stack, *StackTrainer) {
			stack := must(NewStack([]int{150, 330, 70}, true, 1))
			stack.Layers[0].Engine.Threads = threads
			stack.Layers[1].Engine.Threads = threads
			return stack, must(NewStackTrainer(stack, mlp.Rows(speckles(107, 150, 0.2)), s))
		}
		want, trainer := setUp(1)
		must(0, trainer.Run(t.Context(), nil))
		for _, threads := range []int{2, 5} {
			_, broken := setUp(threads)
			err := broken.Run(t.Context(), func(p mlp.Progress) error {
				if p.Layer == 1+threads/5 && p.Step == 4 {
					return context.Canceled
				}
				return nil
			})
			path := filepath.Join(t.TempDir(), "checkpoint")
			got, resumed := setUp(threads)
			must(0, broken.State().Save(path, nil))
			must(0, must(mlp.LoadCheckpoint(path)).Restore(resumed.State()))
			must(0, resumed.Run(t.Context(), nil))
			if !errors.Is(err, context.Canceled) || saved(t, got) != saved(t, want) {
				t.Errorf("persistent=%v: a run on %d threads that stopped with %v differs", persistent, threads, err)
			}
		}
	}
}

func TestUnrollingKeepsTheFunction(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stack")
	original := &Stack{Layers: []*RBM{tiny(true)}}
	must(0, original.Save(path))
	stack := must(Load(path))
	v := states(1, 6, 15)
	predict := func(n *mlp.Network) mlp.Matrix { return must(n.PredictAll(mlp.Rows(v))) }
	isClose := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }
	belowSoftmax := must(must(stack.Classifier(2, 1)).Lower(1))
	for name, pair := range map[string][2]mlp.Matrix{
		"encoder":     {predict(must(stack.Encoder())), must(original.Layers[0].Transform(v))},
		"classifier":  {predict(belowSoftmax), must(original.Layers[0].Transform(v))},
		"autoencoder": {predict(must(stack.Autoencoder())), must(original.Layers[0].Reconstruct(v))},
	} {
		if !slices.EqualFunc(pair[0].Data, pair[1].Data, isClose) {
			t.Errorf("the %s gives %g, but the RBM %g", name, pair[0].Data, pair[1].Data)
		}
	}
}

func TestMisuseIsNamed(t *testing.T) {
	with := func(value float32) mlp.Matrix {
		v := states(0, 0, 0)
		v.Row(2)[1] = value
		return v
	}
	for want, v := range map[string]mlp.Matrix{
		"row 2, column 1 is 255":  with(255),
		"row 2, column 1 is -0.5": with(-0.5),
		"row 2, column 1 is NaN":  with(float32(math.NaN())),
		"width of 3":              with(0).Block(0, 0, 3, 3),
	} {
		_, trainErr := NewTrainer(tiny(false), mlp.Rows(v), Published())
		_, transformErr := tiny(false).Transform(v)
		for _, err := range []error{trainErr, transformErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got the error %v, want one with %q", err, want)
			}
		}
	}
	for _, linear := range []bool{false, true} {
		m := tiny(linear)
		s := Published()
		s.Rate, s.LinearRate = 1e6, 1e6
		s.Batch = 1
		err := must(NewTrainer(m, mlp.Rows(speckles(50, tinyVisible, 0.5)), s)).Run(t.Context(), nil)
		if !errors.Is(err, mlp.ErrDiverged) || !m.parameters().Within(1000) {
			t.Errorf("linear=%v: a huge rate gave %v", linear, err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	path := filepath.Join(f.TempDir(), "stack")
	must(0, (&Stack{Layers: []*RBM{tiny(false)}}).Save(path))
	f.Add(strings.Replace(string(must(os.ReadFile(path))), "crc32", "other", 1))
	f.Fuzz(func(t *testing.T, contents string) {
		must(0, os.WriteFile(path, []byte(contents), 0o666))
		if stack, err := Load(path); err == nil {
			if _, err := stack.Autoencoder(); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestInt16ReconstructsAsWell(t *testing.T) {
	data := mlp.Rows(speckles(200, 150, 0.4))
	errorIn := func(precision kernels.Precision) (loss float64) {
		m := must(New(150, 140, false, 1))
		m.Engine.Precision = precision
		s := Published()
		s.Epochs = 2
		must(0, must(NewTrainer(m, data, s)).Run(t.Context(), func(p mlp.Progress) error {
			loss = p.Loss
			return nil
		}))
		return loss
	}
	got, want := errorIn(kernels.Int16), errorIn(kernels.Full)
	gains := slices.Contains(kernels.Describe().Reduced, kernels.Int16)
	if math.Abs(got-want) > 0.02*want || gains == (got == want) {
		t.Errorf("the error is %g in Int16, and %g in Full", got, want)
	}
}
