package vec

import (
	"math"
	"slices"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
	"github.com/quern/quern/kernels/internal/mem"
)

func TestLogisticLoss(t *testing.T) { eachTable(t, testLogisticLoss, testLogisticLoss) }

func testLogisticLoss[T mem.Float](t *testing.T, k *Kernels[T]) {
	kerneltest.EachLength(t, 2, func(v [][]T) {
		logits, targets := v[0], v[1]
		var want, size float64
		gradient := make([]float64, len(logits))
		for i := range logits {
			logits[i] *= []T{1, 10, 600}[len(logits)%3]
			targets[i] = (targets[i] + 1) / 2
			z, target := float64(logits[i]), float64(targets[i])
			want -= target * math.Log(kerneltest.Sigmoid(z))
			want -= (1 - target) * math.Log(kerneltest.Sigmoid(-z))
			gradient[i] = kerneltest.Sigmoid(z) - target
			size += math.Abs(z) + 1
		}
		var tally Tally
		k.LogisticLoss(logits, targets, &tally)
		if got := tally.Loss; !kerneltest.Near(got, want, 4*kerneltest.Epsilon[T]()*size) {
			t.Fatalf("the loss of %d elements is %g, want %g", len(logits), got, want)
		}
		if !allNear(logits, gradient, 4*kerneltest.Epsilon[T]()) {
			t.Fatalf("the gradient is %g, want %g", logits, gradient)
		}
	})
}

func TestSquaredLoss(t *testing.T) { eachTable(t, testSquaredLoss, testSquaredLoss) }

func testSquaredLoss[T mem.Float](t *testing.T, k *Kernels[T]) {
	kerneltest.EachLength(t, 2, func(v [][]T) {
		outputs, targets := v[0], v[1]
		var want float64
		gradient := make([]float64, len(outputs))
		for i := range outputs {
			miss := float64(outputs[i]) - float64(targets[i])
			want += miss * miss
			gradient[i] = 2 * miss
		}
		var tally Tally
		k.SquaredLoss(outputs, targets, &tally)
		if got := tally.Loss; !kerneltest.Near(got, want, 8*kerneltest.Epsilon[T]()*want) {
			t.Fatalf("the loss of %d elements is %g, want %g", len(outputs), got, want)
		}
		if !allNear(outputs, gradient, 4*kerneltest.Epsilon[T]()) {
			t.Fatalf("the gradient is %g, want %g", outputs, gradient)
		}
	})
	outputs := []T{0x1p-70, kerneltest.NaN[T]()}
	if loss := k.squaredLoss(outputs, []T{0, 0}); outputs[0] != 0 || !math.IsNaN(float64(loss)) {
		t.Errorf("a negligible miss and NaN gave the gradient %g and the loss %g", outputs, loss)
	}
}

func TestInfiniteLogisticLogits(t *testing.T) { eachTable(t, testInfiniteLogits, testInfiniteLogits) }

func testInfiniteLogits[T mem.Float](t *testing.T, k *Kernels[T]) {
	logits := []T{T(math.Inf(-1)), 0, T(math.Inf(1))}
	loss := k.logisticLoss(logits, []T{0, 1, 1})
	if !kerneltest.Near(float64(loss), math.Ln2, 1e-6) || !slices.Equal(logits, []T{0, -0.5, 0}) {
		t.Errorf("got the loss %g and the gradient %g", loss, logits)
	}
	for _, pair := range [][2]T{{kerneltest.NaN[T](), 0}, {kerneltest.NaN[T](), 1}, {1, kerneltest.NaN[T]()}} {
		if loss := k.logisticLoss(pair[:1], pair[1:]); !math.IsNaN(float64(loss)) {
			t.Errorf("NaN gave the loss %g", loss)
		}
	}
}
