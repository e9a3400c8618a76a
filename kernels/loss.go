package kernels

import (
	"fmt"

	"github.com/quern/quern/kernels/internal/vec"
)

// SoftmaxLoss returns the cross-entropy summed over the rows of logits, and in how many the label's
// logit is not the first of the largest. It replaces the logits by the gradient of that sum.
// The target of a row gives the share smoothing to all classes evenly, and the rest to its label.
// A logit of −Inf rules its class out, which costs nothing unless the target gives that class a share.
func SoftmaxLoss(logits Matrix[float32], labels []int, smoothing float32) (loss float64, mistakes int) {
	logits.checkPlain("logits", len(labels), logits.Cols)
	checkShare("smoothing", smoothing)
	checkLabels(labels, logits.Cols)
	logits.noteWrite()
	var tally vec.Tally
	for i, label := range labels {
		chosen.single.vec.SoftmaxLoss(logits.Row(i), label, smoothing, &tally)
	}
	return tally.Loss, tally.Mistakes
}

func checkLabels(labels []int, classes int) {
	for i, label := range labels {
		if label < 0 || label >= classes {
			panic(fmt.Sprintf("kernels: labels[%d] is %d, outside 0 to %d", i, label, classes-1))
		}
	}
}

// ArgMax returns the position of the first of x's largest elements, or −1 if x is empty.
// NaN counts as larger than any number, as in NumPy and PyTorch, so that it cannot go unnoticed.
func ArgMax(x []float32) (best int) { return vec.ArgMax(x) }

// LogisticLoss returns the binary cross-entropy between sigmoid(logits) and the targets, summed over all
// elements. It is finite for finite logits, and for infinite ones that meet their targets exactly.
// It replaces the logits by the gradient: sigmoid(logits) − targets.
func LogisticLoss(logits, targets Matrix[float32]) (loss float64) {
	var tally vec.Tally
	for i := range lossRows("logits", &logits, &targets) {
		chosen.single.vec.LogisticLoss(logits.Row(i), targets.Row(i), &tally)
	}
	return tally.Loss
}

// SquaredLoss returns the sum of (outputs − targets)² over all elements.
// It replaces the outputs by the gradient: 2·(outputs − targets).
func SquaredLoss(outputs, targets Matrix[float32]) (loss float64) {
	var tally vec.Tally
	for i := range lossRows("outputs", &outputs, &targets) {
		chosen.single.vec.SquaredLoss(outputs.Row(i), targets.Row(i), &tally)
	}
	return tally.Loss
}

// lossRows checks the arguments of a loss that goes element by element, and returns how many rows have elements.
func lossRows(name string, outputs, targets *Matrix[float32]) int {
	outputs.checkPlain(name, outputs.Rows, outputs.Cols)
	targets.checkPlain("targets", outputs.Rows, outputs.Cols)
	checkSameOrApart(name, outputs, "targets", targets)
	if outputs.Cols == 0 {
		return 0
	}
	outputs.noteWrite()
	targets.noteRead()
	return outputs.Rows
}
