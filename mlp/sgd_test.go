package mlp

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
)

var variedSettings = map[string]Settings{
	"sgd":   {Epochs: 3, Batch: 20, Rate: 0.3, L1: 1e-5, L2: 1e-3, RateDecay: 0.01},
	"focus": {Epochs: 4, Batch: 25, Rate: 0.3, Smoothing: 0.1, Focus: 0.9},
	"momentum": {
		Epochs:    3,
		Batch:     33,
		Rate:      0.1,
		Optimizer: kernels.Momentum,
		Momentum:  0.9,
		Order:     ShuffledOnce,
		L2:        1e-3,
	},
	"adamw": {
		Epochs:    3,
		Batch:     70,
		Rate:      0.03,
		Optimizer: kernels.AdamW,
		Momentum:  0.9,
		Order:     Reshuffled,
		L2:        0.01,
		WarmUp:    0.2,
		Anneal:    true,
		Dropout:   0.2,
		Smoothing: 0.1,
		Seed:      7,
	},
}

func newStudent() *Network { return must(NewClassifier([]int{150, 330, 4}, kernels.ReLU, 1)) }

func TestLearnsTheSameOnAnyThreads(t *testing.T) {
	defer pool.Pretend(16)()
	_, data := blobs(1, 307, 150, 4)
	_, unseen := blobs(2, 100, 150, 4)
	for name, s := range variedSettings {
		var first *Network
		for _, threads := range []int{1, 2, 5, 16} {
			n := newStudent()
			n.Engine.Threads = threads
			train(t, n, data, Data{}, s)
			if first == nil {
				first = n
			} else if !slices.Equal(values(n), values(first)) {
				t.Errorf("%s: %d threads and one differ", name, threads)
			}
		}
		if score := must(first.Score(unseen)); score.Errors > 10 {
			t.Errorf("%s: %d of 100 new examples are wrong", name, score.Errors)
		}
	}
}

func TestCheckpointResumesExactly(t *testing.T) {
	_, data := blobs(1, 307, 150, 4)
	_, valid := blobs(2, 50, 150, 4)
	path := filepath.Join(t.TempDir(), "checkpoint")
	for name, s := range variedSettings {
		want := newStudent()
		train(t, want, data, valid, s)

		ctx, cancel := context.WithCancel(t.Context())
		broken := must(NewSGD(newStudent(), data, valid, s))
		err := broken.Run(ctx, func(p Progress) error {
			if p.Step == p.Steps/2 {
				cancel()
			}
			return nil
		})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("%s: a cancelled run returned %v", name, err)
		}
		got := newStudent()
		resumed := must(NewSGD(got, data, valid, s))
		must(0, broken.State().Save(path, nil))
		must(0, must(LoadCheckpoint(path)).Restore(resumed.State()))
		if err := resumed.Run(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(values(got), values(want)) {
			t.Errorf("%s: the resumed run differs", name)
		}
	}
	other := must(NewSGD(must(NewClassifier([]int{150, 4}, kernels.ReLU, 1)), data, valid, variedSettings["sgd"]))
	wantError(t, must(LoadCheckpoint(path)).Restore(other.State()), "does not fit")
}

func TestEarlyStoppingKeepsTheBest(t *testing.T) {
	_, data := blobs(1, 100, 150, 4)
	_, valid := blobs(2, 60, 150, 4)
	n := newStudent()
	reports := train(t, n, data, valid, Settings{Epochs: 1000, Batch: 10, Rate: 0.1, Patience: 8})
	best := Progress{Valid: Score{Errors: math.MaxInt}}
	patience := 8
	for _, p := range reports {
		if p.Validated != (p.Step%4 == 0 || p.EndsEpoch) {
			t.Errorf("at step %d, that it validated is %v", p.Step, p.Validated)
		}
		if p.Validated && p.Valid.Errors < best.Valid.Errors {
			best = p
			patience = max(patience, 2*p.Step)
		}
	}
	if len(reports) != patience+1 || must(n.Score(valid)) != best.Valid {
		t.Errorf("stopped after %d steps with %+v; the best was %+v at step %d",
			len(reports), must(n.Score(valid)), best.Valid, best.Step)
	}
}

func TestEveryExampleIsUsedOncePerEpoch(t *testing.T) {
	_, data := blobs(1, 23, 150, 4)
	for order, wantOrders := range map[Order]int{InSequence: 1, ShuffledOnce: 1, Reshuffled: 2} {
		epochs := make([][]int, 2)
		record := func(dst Matrix, examples []int, step int, _ float64) {
			epochs[step/5] = append(epochs[step/5], examples...)
			data.Inputs.Fill(dst, examples)
		}
		train(t, newStudent(), data, Data{}, Settings{Epochs: 2, Batch: 5, Rate: 0.1, Order: order, Augment: record})
		distinct := slices.Compact(slices.Sorted(slices.Values(epochs[1])))
		usesEachOnce := len(epochs[1]) == 23 && len(distinct) == 23
		isInSequence := slices.IsSorted(epochs[0])
		orders := len(slices.CompactFunc(slices.Clone(epochs), slices.Equal))
		if !usesEachOnce || isInSequence != (order == InSequence) || orders != wantOrders {
			t.Errorf("order %d gave %v", order, epochs)
		}
	}
}

func TestRateSchedule(t *testing.T) {
	for step, want := range map[int]float64{0: 0.1, 9: 1, 10: 1, 55: 0.5, 99: 1.0 / 90} {
		if got := (&Settings{Rate: 1, WarmUp: 0.1, Anneal: true}).rateAt(step, 100); math.Abs(got-want) > 1e-12 {
			t.Errorf("the rate at step %d is %g, want %g", step, got, want)
		}
	}
	if got := (&Settings{Rate: 1, RateDecay: 0.1}).rateAt(30, 100); got != 0.25 {
		t.Errorf("the decayed rate is %g, want 0.25", got)
	}
}

func TestDivergenceKeepsTheLastGoodModel(t *testing.T) {
	_, data := blobs(1, 100, 150, 4)
	for _, activation := range []kernels.Activation{kernels.ReLU, kernels.HyperbolicTangent} {
		n := must(NewClassifier([]int{150, 20, 4}, activation, 1))
		before := n.Clone()
		err := must(NewSGD(n, data, Data{}, Settings{Epochs: 5, Batch: 10, Rate: 1e6})).Run(t.Context(), nil)
		wantError(t, err, "lower rate")
		if !errors.Is(err, ErrDiverged) || !slices.Equal(values(n), values(before)) {
			t.Errorf("%v: the network changed, or %v is not ErrDiverged", activation, err)
		}
	}
}

func TestStepsAndPredictionsDoNotAllocate(t *testing.T) {
	if testing.Short() {
		t.Skip("-short is used with the race detector, which empties pools at random")
	}
	x, data := blobs(1, 3000, 150, 4)
	oneStep := errors.New("one step")
	for name, s := range variedSettings {
		trainer := must(NewSGD(newStudent(), data, Data{}, s))
		step := func() {
			if err := trainer.Run(t.Context(), func(Progress) error { return oneStep }); !errors.Is(err, oneStep) {
				t.Fatalf("%s: no step was taken: %v", name, err)
			}
		}
		if count := testing.AllocsPerRun(20, step); count > 0 {
			t.Errorf("%s: a step allocates %g times", name, count)
		}
	}
	n := newStudent()
	dst := kernels.NewMatrix[float32](x.Rows, 4)
	for _, rows := range []int{1, 600} {
		predict := func() { must(0, n.Predict(dst.RowRange(0, rows), x.RowRange(0, rows))) }
		if count := testing.AllocsPerRun(5, predict); count > 0 {
			t.Errorf("predicting %d rows allocates %g times", rows, count)
		}
	}
}

func TestMisuseIsNamed(t *testing.T) {
	s := variedSettings["sgd"]
	try := func(change func(x Matrix, d *Data, s *Settings)) error {
		x, data := blobs(1, 10, 150, 4)
		s := s
		change(x, &data, &s)
		_, err := NewSGD(newStudent(), data, Data{}, s)
		return err
	}
	nan := float32(math.NaN())
	wantError(t, try(func(x Matrix, _ *Data, _ *Settings) { x.Row(7)[3] = nan }), "row 7, column 3 is NaN")
	wantError(t, try(func(_ Matrix, d *Data, _ *Settings) { d.Labels[6] = 4 }), "row 6 has the label 4")
	wantError(t, try(func(_ Matrix, d *Data, _ *Settings) { d.Labels = d.Labels[1:] }), "10 rows but 9 labels")
	wantError(t, try(func(x Matrix, d *Data, _ *Settings) { d.Inputs = Rows(x.Block(0, 0, 10, 9)) }), "width of 9")
	wantError(t, try(func(_ Matrix, d *Data, _ *Settings) { *d = Data{} }), "no examples")
	wantError(t, try(func(_ Matrix, _ *Data, s *Settings) { s.Batch = 0 }), "batch size is 0")
	wantError(t, try(func(_ Matrix, _ *Data, s *Settings) { s.Dropout = 1 }), "dropout is 1")
	wantError(t, try(func(_ Matrix, _ *Data, s *Settings) { s.Patience = 5 }), "needs validation data")

	x, _ := blobs(1, 300, 150, 4)
	x.Row(280)[0] = float32(math.Inf(1))
	wantError(t, newStudent().Predict(kernels.NewMatrix[float32](300, 4), x), "row 280, column 0 is +Inf")
	wantError(t, newStudent().Predict(kernels.NewMatrix[float32](300, 5), x), "dst is 300×5")
	_, err := NewClassifier([]int{784, 1 << 30, 10}, kernels.ReLU, 1)
	wantError(t, err, "more than the limit")
}
