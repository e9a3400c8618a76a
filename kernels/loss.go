package kernels

import (
	"fmt"
	"math"
)

// SoftmaxLoss returns the cross-entropy summed over the rows of logits, and in how many the label's
// logit is not the first of the largest. It replaces the logits by the gradient of that sum.
// The target of a row gives the share smoothing to all classes evenly, and the rest to its label.
// A logit of −Inf rules its class out, which costs nothing unless the target gives that class a share.
func SoftmaxLoss(logits Matrix[float32], labels []int, smoothing float32) (loss float64, mistakes int) {
	logits.checkPlain("logits", len(labels), logits.Cols)
	checkShare("smoothing", smoothing)
	for i, label := range labels {
		if label < 0 || label >= logits.Cols {
			panic(fmt.Sprintf("kernels: labels[%d] is %d, outside 0 to %d", i, label, logits.Cols-1))
		}
	}
	even := smoothing / float32(logits.Cols)
	for i, label := range labels {
		row := logits.Row(i)
		best := ArgMax(row)
		if best != label {
			mistakes++
		}
		// Measuring from the best class, whose probability cannot underflow, keeps the loss finite.
		loss += shortfall(row[label:label+1], row[best], 1-smoothing) + shortfall(row, row[best], even)
		Softmax(row, row)
		loss += math.Log1p(float64(sumWithout(row, best)) / float64(row[best]))
		missing := sumWithout(row, label)
		for j, p := range row {
			row[j] = flushed(p) - even
		}
		row[label] = smoothing - even - flushed(missing)
	}
	return loss, mistakes
}

// shortfall returns share times how far the logits lie below top, in all.
func shortfall(logits []float32, top, share float32) float64 {
	if share == 0 {
		return 0 // even of an infinite distance
	}
	var total float64
	for _, z := range logits {
		total += float64(top - z)
	}
	return float64(share) * total
}

// sumWithout stands for 1 − p[skip], of which rounding leaves nothing once a network is sure.
// A line search on a loss without those digits only stumbles.
func sumWithout(p []float32, skip int) (sum float32) {
	for i, v := range p {
		if i != skip {
			sum += v
		}
	}
	return sum
}

// ArgMax returns the position of the first of x's largest elements.
func ArgMax(x []float32) (best int) {
	for i, v := range x {
		if v > x[best] {
			best = i
		}
	}
	return best
}

// LogisticLoss returns the binary cross-entropy between sigmoid(logits) and the targets, summed over all
// elements. It is finite for finite logits, and for infinite ones that meet their targets exactly.
// It replaces the logits by the gradient: sigmoid(logits) − targets.
func LogisticLoss(logits, targets Matrix[float32]) (loss float64) {
	logits.checkPlain("logits", logits.Rows, logits.Cols)
	targets.checkPlain("targets", logits.Rows, logits.Cols)
	checkSameOrApart("logits", &logits, "targets", &targets)
	noteRows(&logits, noteWrite)
	noteRows(&targets, noteRead)
	for i := range logits.Rows {
		for at := 0; at < logits.Cols; at += longestSweep {
			loss += float64(chosen.single.logisticLoss(piece(logits.Row(i), at), targets.from(i, at)))
		}
	}
	return loss
}
