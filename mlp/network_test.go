package mlp

import (
	"bytes"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/quern/quern/kernels"
)

func TestInitialWeightsAreNumPys(t *testing.T) {
	for activation, gain := range map[kernels.Activation]float64{kernels.HyperbolicTangent: 1, kernels.Logistic: 4} {
		n := must(NewClassifier([]int{784, 500, 10}, activation, 1234))
		for j, uniform := range []float64{0.19151945, 0.62210877, 0.43772774} {
			want := gain * math.Sqrt(6.0/1284) * (2*uniform - 1)
			if math.Abs(float64(n.Layers[0].Weights.At(0, j))-want) > 1e-7 {
				t.Errorf("%v: weight %d is %g, want %g", activation, j, n.Layers[0].Weights.At(0, j), want)
			}
		}
	}
}

func TestPredictFromManyGoroutines(t *testing.T) {
	x, _ := blobs(1, 300, 70, 4)
	networks := networksToDifferentiate()
	networks["encoder"] = must(networks["autoencoder"].Lower(2))
	isClose := func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-5 }
	for name, n := range networks {
		var callers sync.WaitGroup
		for _, rows := range []int{1, 2, 17, 300} {
			callers.Go(func() {
				got := must(n.PredictAll(Rows(x.RowRange(0, rows))))
				want := newReference(n)
				for i := 0; i < rows; i += 7 {
					if !slices.EqualFunc(got.Row(i), want.predict(x.Row(i)), isClose) {
						t.Errorf("%s: row %d of %d is %g, want %g", name, i, rows, got.Row(i), want.predict(x.Row(i)))
					}
				}
			})
		}
		callers.Wait()
	}
}

func TestPredictTakesAnyViews(t *testing.T) {
	x, data := blobs(1, 300, 70, 4)
	n := networksToDifferentiate()["autoencoder"]
	want := must(n.PredictAll(data.Inputs))
	turned := kernels.NewMatrix[float32](70, 300)
	both := kernels.NewMatrix[float32](301, 70)
	kernels.Copy(turned, x.T())
	kernels.Copy(both.RowRange(0, 300), x)
	for name, views := range map[string][2]Matrix{
		"a transposed x":   {kernels.NewMatrix[float32](300, 70), turned.T()},
		"a transposed dst": {kernels.NewMatrix[float32](70, 300).T(), x},
		"overlapping ones": {both.RowRange(1, 301), both.RowRange(0, 300)},
	} {
		got := kernels.NewMatrix[float32](300, 70)
		must(0, n.Predict(views[0], views[1]))
		kernels.Copy(got, views[0])
		if !slices.Equal(got.Data, want.Data) {
			t.Errorf("%s gives other answers", name)
		}
	}
	if must(n.Score(Data{Inputs: Rows(turned.T())})) != must(n.Score(data)) {
		t.Error("transposed inputs get another score")
	}
}

func TestAnyNotesComeBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	notes := map[string]string{
		"crc32":          "1",
		"kind":           "mine",
		"format_version": "9",
		"activations":    "none",
		"state.step":     "x",
		"latin-1":        "caf\xe9",
		"\xff":           "50%",
		"escaped.kind":   "%41",
		"":               "\x00<\u2028",
	}
	n := smallNetwork()
	n.Meta = maps.Clone(notes)
	must(0, n.Save(path))
	if loaded, err := Load(path); err != nil || !maps.Equal(loaded.Meta, notes) {
		t.Errorf("loading gave the error %v, or other notes", err)
	}
	step := 5
	state := NewState()
	state.Counts["step"] = &step
	must(0, state.Save(path, notes))
	checkpoint := must(LoadCheckpoint(path))
	for key, want := range notes {
		if got := checkpoint.Note(key); got != want {
			t.Errorf("the note %q is %q, want %q", key, got, want)
		}
	}
	step = 0
	if err := checkpoint.Restore(state); err != nil || step != 5 {
		t.Errorf("restoring gave the step %d and the error %v", step, err)
	}
}

func TestWhatSavesLoads(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	n := smallNetwork()
	n.Layers[0].Bias[0] = 1e30
	must(0, n.Save(path))
	empty, negative := NewState(), NewState()
	empty.Matrices["nothing"] = Matrix{}
	negative.Counts["debt"] = new(-1)
	wantError(t, empty.Save(path, nil), "would not load")
	wantError(t, negative.Save(path, nil), "debt is negative")
	if loaded, err := Load(path); err != nil || !slices.Equal(values(loaded), values(n)) {
		t.Errorf("loading gave the error %v, or other weights", err)
	}
}

func TestSaveAndLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.safetensors")
	for name, n := range networksToDifferentiate() {
		n.Meta["note"] = name
		must(0, n.Save(path))
		loaded := must(Load(path))
		sameActivation := func(a, b Layer) bool { return a.Activation == b.Activation }
		if loaded.Kind != n.Kind || len(loaded.Meta) != 1 || loaded.Meta["note"] != name ||
			!slices.Equal(values(loaded), values(n)) || !slices.EqualFunc(loaded.Layers, n.Layers, sameActivation) {
			t.Errorf("%s came back changed", name)
		}
	}
	whole := must(os.ReadFile(path))
	flipped := slices.Clone(whole)
	flipped[len(flipped)-9] ^= 1
	for want, contents := range map[string][]byte{
		"truncated":              whole[:len(whole)/2],
		"do not match":           flipped,
		"not a safetensors file": []byte("hello"),
	} {
		must(0, os.WriteFile(path, contents, 0o666))
		_, err := Load(path)
		wantError(t, err, want)
		wantError(t, err, path)
	}
}

func FuzzLoad(f *testing.F) {
	path := filepath.Join(f.TempDir(), "model")
	must(0, randomNetwork(Classifier, []int{3, 2, 2}, kernels.ReLU, kernels.Linear).Save(path))
	whole := must(os.ReadFile(path))
	f.Add(whole)
	f.Add(bytes.Replace(whole, []byte("crc32"), []byte("other"), 1))
	f.Fuzz(func(t *testing.T, contents []byte) {
		must(0, os.WriteFile(path, contents, 0o666))
		if n, err := Load(path); err == nil {
			_, err := n.PredictAll(Rows(kernels.NewMatrix[float32](1, n.Inputs())))
			if err != nil && !strings.Contains(err.Error(), "overflows") { // as huge weights may
				t.Error(err)
			}
		}
	})
}
