package mlp

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
)

func TestChunksGiveTheSameOnAnyThreads(t *testing.T) {
	defer pool.Pretend(3)()
	const count = 10*chunkRows + 7
	x, data := blobs(1, count, 20, 4)
	n := randomNetwork(Classifier, []int{20, 9, 4}, kernels.ReLU, kernels.Linear)
	singly := kernels.NewMatrix[float32](count, 4)
	for first := 0; first < count; first += chunkRows {
		end := min(first+chunkRows, count)
		must(0, n.Predict(singly.RowRange(first, end), x.RowRange(first, end)))
	}
	together := kernels.NewMatrix[float32](count, 4)
	must(0, n.Predict(together, x))
	if !slices.Equal(together.Data, singly.Data) || !slices.Equal(must(n.PredictAll(data.Inputs)).Data, singly.Data) {
		t.Error("the answers differ from those for one chunk at a time")
	}
	shared := must(n.Score(data))
	n.Engine.Threads = 1
	if alone := must(n.Score(data)); shared != alone {
		t.Errorf("three threads score %v, and one %v", shared, alone)
	}

	n.Engine.Threads = 0
	x.Row(count - 1)[0] = float32(math.NaN())
	x.Row(900)[5] = float32(math.Inf(1))
	wantError(t, n.Predict(together, x), "row 900, column 5")
}

// A tally is a caller's own Inputs, with state that two threads would spoil.
type tally struct {
	rows
	batches []int
}

func (t *tally) Fill(dst Matrix, examples []int) {
	t.batches = append(t.batches, len(examples))
	t.rows.Fill(dst, examples)
}

func TestCallersInputsAreFilledWholeAndInTurn(t *testing.T) {
	defer pool.Pretend(3)()
	const count = 12 * chunkRows
	x, data := blobs(1, count, 150, 4)
	own := &tally{rows: rows{x}}
	data.Inputs = own
	n := newStudent()
	train(t, n, data, Data{}, Settings{Epochs: 1, Batch: chunkRows, Rate: 0.01})
	must(n.Score(data))
	if want := slices.Repeat([]int{chunkRows}, 24); !slices.Equal(own.batches, want) {
		t.Errorf("Fill was asked for %v examples, want %v", own.batches, want)
	}
}

// A trainer with a Backend keeps its weights whole, and one without keeps them in panels.
func TestCheckpointsDoNotShowThePanels(t *testing.T) {
	_, data := blobs(1, 50, 150, 4)
	s := Settings{Epochs: 1, Batch: 10, Rate: 0.1, Momentum: 0.5}
	n := newStudent()
	trainer := must(NewSGD(n, data, Data{}, s))
	state := trainer.State() // it keeps pointing at the trainer
	must(0, trainer.Run(t.Context(), nil))
	path := filepath.Join(t.TempDir(), "checkpoint")
	must(0, state.Save(path, nil))

	other := newStudent()
	other.Engine.Backend = func(bool, bool, int, int, int, float32,
		[]float32, int, []float32, int, float32, []float32, int) {
	}
	restored := must(NewSGD(other, data, Data{}, s)).State()
	must(0, must(LoadCheckpoint(path)).Restore(restored))
	if len(state.Matrices) == len(restored.Matrices) {
		t.Errorf("both states have %d matrices, so the first has no panels", len(state.Matrices))
	}
	if !slices.Equal(restored.Matrices["work.0.weights"].Data, n.Layers[0].Weights.Data) {
		t.Error("the checkpoint does not hold the trained weights")
	}
}

func TestPanelsTakeUpAssignedWeights(t *testing.T) {
	_, data := blobs(1, 50, 150, 4)
	s := Settings{Epochs: 1, Batch: 10, Rate: 0.1}
	want := newStudent()
	train(t, want, data, Data{}, s)
	got := must(NewClassifier([]int{150, 330, 4}, kernels.ReLU, 2))
	trainer := must(NewSGD(got, data, Data{}, s))
	got.Layers = newStudent().Layers
	must(0, trainer.Run(t.Context(), nil))
	if !slices.Equal(values(got), values(want)) {
		t.Error("other weights were trained than those assigned")
	}
}
