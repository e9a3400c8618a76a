package mlp

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/quern/quern/kernels"
)

func TestInitialWeightsAreNumPys(t *testing.T) {
	for activation, gain := range map[kernels.Activation]float64{kernels.HyperbolicTangent: 1, kernels.Logistic: 4} {
		n := must(NewClassifier([]int{784, 500, 10}, activation, 1234))
		for j, uniform := range []float64{0.19151945, 0.62210877, 0.43772774} {
			if want := gain * math.Sqrt(6.0/1284) * (2*uniform - 1); math.Abs(float64(n.Layers[0].Weights.At(0, j))-want) > 1e-7 {
				t.Errorf("%v: weight %d is %g, want %g", activation, j, n.Layers[0].Weights.At(0, j), want)
			}
		}
	}
}

func TestPredictFromManyGoroutines(t *testing.T) {
	x, _ := blobs(1, 300, 70, 4)
	networks := networksToDifferentiate()
	networks["encoder"] = must(networks["autoencoder"].Lower(2))
	for name, n := range networks {
		var callers sync.WaitGroup
		for _, rows := range []int{1, 2, 17, 300} {
			callers.Go(func() {
				got, want := must(n.PredictAll(Rows(x.RowRange(0, rows)))), newReference(n)
				for i := 0; i < rows; i += 7 {
					if !slices.EqualFunc(got.Row(i), want.predict(x.Row(i)), func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-5 }) {
						t.Errorf("%s: row %d of %d is %g, want %g", name, i, rows, got.Row(i), want.predict(x.Row(i)))
					}
				}
			})
		}
		callers.Wait()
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
			!slices.Equal(loaded.parameters, n.parameters) || !slices.EqualFunc(loaded.Layers, n.Layers, sameActivation) {
			t.Errorf("%s came back changed", name)
		}
	}
	whole := must(os.ReadFile(path))
	flipped := slices.Clone(whole)
	flipped[len(flipped)-9] ^= 1
	for want, contents := range map[string][]byte{"truncated": whole[:len(whole)/2], "do not match": flipped, "not a safetensors file": []byte("hello")} {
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
			if _, err := n.PredictAll(Rows(kernels.NewMatrix[float32](1, n.Inputs()))); err != nil {
				t.Error(err)
			}
		}
	})
}
