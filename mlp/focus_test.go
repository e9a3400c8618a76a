package mlp

import (
	"math"
	"testing"

	"github.com/quern/quern/internal/course"
	"github.com/quern/quern/kernels"
)

func TestTurnsFollowTheDoubt(t *testing.T) {
	const classes, smoothing, target = 4, 0.2, 0.85
	// The label's probability, as a share of its target: learnt, overshot, open, nearly learnt and hopeless.
	sureness := []float32{1, 1.1, 0.5, 0.95, 0}
	wantShares := []float64{0.1, 0.1, 1, 0.1 + 0.95*0.05/0.2, 0.1}
	order := []int{0, 1, 2, 3, 4}
	c := must(course.New(course.Plan{Examples: len(order), Batch: len(order), Epochs: 1}))
	f := newFocus(&Settings{Focus: 0.9, Smoothing: smoothing}, c, classes)
	gradient := kernels.NewMatrix[float32](len(order), classes)
	for i, p := range sureness {
		gradient.Row(i)[3] = (p - 1) * target
	}
	f.learn(course.Lesson{Examples: order}, []int{3, 3, 3, 3, 3}, gradient)
	turns := make([]float64, len(order))
	for range 200 {
		for _, example := range f.choose(course.Lesson{Epoch: 1, Examples: order, Order: order}) {
			turns[example]++
		}
	}
	for example, want := range wantShares {
		if got := turns[example] / float64(f.round); math.Abs(got-want) > 0.01 {
			t.Errorf("example %d came on %.3f of the rounds, want %.3f", example, got, want)
		}
	}
}

func TestFocusDrawsOnTheExamplesAtTheBorder(t *testing.T) {
	const count, batch, epochs = 400, 20, 10
	x := kernels.NewMatrix[float32](count, 1)
	data := Data{Inputs: Rows(x)}
	for i := range count {
		x.Row(i)[0] = float32(i-count/2) / 20
		data.Labels = append(data.Labels, 2*i/count)
	}
	var nearBorder [epochs]int
	record := func(dst Matrix, examples []int, step int, _ float64) {
		data.Inputs.Fill(dst, examples)
		for _, example := range examples {
			if example >= count/2-20 && example < count/2+20 {
				nearBorder[step*batch/count]++
			}
		}
	}
	n := must(NewClassifier([]int{1, 2}, kernels.ReLU, 1))
	train(t, n, data, Data{}, Settings{Epochs: epochs, Batch: batch, Rate: 0.5, Focus: 0.95, Augment: record})
	if nearBorder[0] != 40 || nearBorder[epochs-1] < count/3 {
		t.Errorf("the tenth of the examples nearest the border came %v times in the epochs", nearBorder)
	}

	regressor := must(NewRegressor([]int{1, 1}, kernels.ReLU, 1))
	data.Targets = x
	_, err := NewSGD(regressor, data, Data{}, Settings{Epochs: 1, Batch: 1, Rate: 1, Focus: 0.5})
	wantError(t, err, "needs a classifier")
}
