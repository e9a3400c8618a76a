package kernels

import (
	"math"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
)

func TestSoftmaxLoss(t *testing.T) {
	logits := View(2, 3, []float32{0, math.Ln2, 0, 500, 0, -500})
	loss, mistakes := SoftmaxLoss(logits, []int{1, 2}, 0.3)
	want := 0.8*math.Ln2 + 0.2*math.Log(4) + 0.1*500 + 0.8*1000
	if !kerneltest.Near(loss, want, 1e-4) || mistakes != 1 {
		t.Errorf("got the loss %g and %d mistakes, want %g and 1", loss, mistakes, want)
	}
	for i, want := range []float64{0.15, -0.3, 0.15, 0.9, -0.1, -0.8} {
		if !kerneltest.Near(float64(logits.Data[i]), want, 1e-6) {
			t.Errorf("element %d of the gradient is %g, want %g", i, logits.Data[i], want)
		}
	}
}

func TestSoftmaxLossKeepsItsDigitsWhenSure(t *testing.T) {
	logits := View(1, 3, []float32{-30, 0, -31})
	want := math.Exp(-30) + math.Exp(-31)
	loss, _ := SoftmaxLoss(logits, []int{1}, 0)
	gradient := float64(logits.Data[1])
	if !kerneltest.Near(loss/want, 1, 1e-6) || !kerneltest.Near(gradient/want, -1, 1e-6) {
		t.Errorf("got the loss %g and the gradient %g, want ±%g", loss, gradient, want)
	}
}

func TestSoftmaxLossOfManyClasses(t *testing.T) {
	const classes = 301
	for _, label := range []int{0, 100, classes - 1} {
		logits := NewMatrix[float32](1, classes)
		var others float64
		for j := range classes {
			if j != label {
				logits.Row(0)[j] = float32(-30 - j%7)
				others += math.Exp(float64(logits.At(0, j)))
			}
		}
		loss, mistakes := SoftmaxLoss(logits, []int{label}, 0)
		gradient := float64(logits.At(0, label))
		if mistakes != 0 || !kerneltest.Near(loss/others, 1, 1e-6) || !kerneltest.Near(gradient/others, -1, 1e-6) {
			t.Errorf("label %d has the loss %g and the gradient %g, want ±%g", label, loss, gradient, others)
		}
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
		if loss != c.want && !kerneltest.Near(loss, c.want, 1e-6) || FirstOutside(logits.Data, -1, 1) >= 0 {
			t.Errorf("%+v: got the loss %g and the gradient %g", c, loss, logits.Data)
		}
	}
}
