package mlp

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/quern/quern/kernels"
)

func gainsHere(p kernels.Precision) bool { return slices.Contains(kernels.Describe().Reduced, p) }

func TestPackedNetworksAnswerWithinTheirPrecision(t *testing.T) {
	x, _ := blobs(1, chunkRows+9, 96, 4)
	limits := map[kernels.Precision]float64{kernels.Full: 1e-6, kernels.Int16: 2e-3, kernels.Int8: 5e-2}
	for precision, limit := range limits {
		n := randomNetwork(Encoder, []int{96, 80, 64}, kernels.GELU, kernels.SiLU)
		r := newReference(n)
		p := must(n.Pack(precision))
		clear(n.Layers[0].Weights.Data) // p is a copy
		clear(n.Layers[1].Bias)
		got := must(p.PredictAll(Rows(x)))
		var wrong, all float64
		for i := range x.Rows {
			for j, want := range r.predict(x.Row(i)) {
				wrong += math.Pow(float64(got.At(i, j))-want, 2)
				all += want * want
			}
		}
		relative := math.Sqrt(wrong / all)
		if !(relative <= limit) || gainsHere(precision) && relative < limit/100 {
			t.Errorf("%v: the relative error is %g; the limit is %g", precision, relative, limit)
		}
		one := kernels.NewMatrix[float32](1, 64)
		if err := p.Predict(one, x.RowRange(5, 6)); err != nil || !slices.Equal(one.Row(0), got.Row(5)) {
			t.Errorf("%v: one example alone has another answer, or the error %v", precision, err)
		}
	}
}

func TestPackedNetworksRefuseBadInput(t *testing.T) {
	x, data := blobs(1, 3, 96, 4)
	n := randomNetwork(Classifier, []int{96, 80, 4}, kernels.ReLU, kernels.Linear)
	p := must(n.Pack(kernels.Int8))
	dst := kernels.NewMatrix[float32](3, 4)
	wantError(t, p.Predict(dst, x.Block(0, 0, 3, 95)), "95")
	x.Row(2)[7] = float32(math.NaN())
	wantError(t, p.Predict(dst, x), "NaN")
	_, err := p.Score(data)
	wantError(t, err, "NaN")
	copy(x.Row(2), slices.Repeat([]float32{math.MaxFloat32}, x.Cols))
	wantError(t, p.Predict(dst, x), "overflows")

	_, err = n.Pack(7)
	wantError(t, err, "7 is no precision")
	n.Layers[0].Weights.Row(1)[1] = float32(math.Inf(1))
	_, err = n.Pack(kernels.Int8)
	wantError(t, err, "infinite")
}

func TestTrainingInInt16FollowsFloat32(t *testing.T) {
	_, data := blobs(1, 200, 150, 4)
	losses := map[kernels.Precision][]float64{}
	for _, precision := range []kernels.Precision{kernels.Full, kernels.Int16} {
		n := must(NewClassifier([]int{150, 130, 140, 4}, kernels.SiLU, 1))
		n.Engine.Precision = precision
		train(t, n, data, Data{}, Settings{Epochs: 2, Batch: 100, Rate: 0.5})
		losses[precision] = append(losses[precision], must(must(n.Pack(kernels.Full)).Score(data)).Loss)
		must(0, must(NewTuner(n, data, TuneSettings{Epochs: 1, Batch: 200, Searches: 1})).Run(t.Context(), nil))
		losses[precision] = append(losses[precision], must(must(n.Pack(kernels.Full)).Score(data)).Loss)
	}
	for i, want := range losses[kernels.Full] {
		got := losses[kernels.Int16][i]
		if math.Abs(got-want) > 0.01*want || gainsHere(kernels.Int16) == (got == want) {
			t.Errorf("after trainer %d the loss is %g in Int16, and %g in Full", i+1, got, want)
		}
	}
}

func TestGatedActivationsAreSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.safetensors")
	must(0, randomNetwork(Encoder, []int{3, 4, 2}, kernels.GELU, kernels.SiLU).Save(path))
	if layers := must(Load(path)).Layers; layers[0].Activation != kernels.GELU || layers[1].Activation != kernels.SiLU {
		t.Errorf("they are loaded as %v and %v", layers[0].Activation, layers[1].Activation)
	}
}
