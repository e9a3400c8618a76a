package vec

import (
	"math"

	"github.com/quern/quern/kernels/internal/mem"
)

// A Tally adds up what the rows of a batch cost.
type Tally struct {
	Loss     float64
	Mistakes int
}

// LogisticLoss tallies the binary cross-entropy between sigmoid(logits) and the targets,
// and replaces the logits by its gradient.
func (k *Kernels[T]) LogisticLoss(logits, targets []T, tally *Tally) {
	for start, end := range Sweeps(len(logits)) {
		tally.Loss += float64(k.logisticLoss(logits[start:end], targets[start:]))
	}
}

// SquaredLoss tallies the squared error between the outputs and the targets, and replaces the outputs by its gradient.
func (k *Kernels[T]) SquaredLoss(outputs, targets []T, tally *Tally) {
	for start, end := range Sweeps(len(outputs)) {
		tally.Loss += float64(k.squaredLoss(outputs[start:end], targets[start:]))
	}
}

// SoftmaxLoss tallies the cross-entropy of one row of logits, and replaces them by its gradient.
// The target gives the share smoothing to all classes evenly, and the rest to the label.
func (k *Kernels[T]) SoftmaxLoss(row []T, label int, smoothing T, tally *Tally) {
	even := smoothing / T(len(row))
	best := ArgMax(row)
	if best != label {
		tally.Mistakes++
	}
	// Measuring from the best class, whose probability cannot underflow, keeps the loss finite.
	tally.Loss += shortfall(row[label:label+1], row[best], 1-smoothing) + shortfall(row, row[best], even)
	k.Softmax(row, row)
	tally.Loss += math.Log1p(float64(k.sumWithout(row, best)) / float64(row[best]))

	missing := k.sumWithout(row, label)
	for j, p := range row {
		row[j] = flushed(p) - even
	}
	row[label] = smoothing - even - flushed(missing)
}

// shortfall returns share times how far the logits lie below top, in all.
func shortfall[T mem.Float](logits []T, top, share T) float64 {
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
func (k *Kernels[T]) sumWithout(p []T, skip int) (sum T) {
	const worthTwoCalls = 64
	if len(p) >= worthTwoCalls {
		return k.SumMagnitudes(p[:skip]) + k.SumMagnitudes(p[skip+1:])
	}
	for i, v := range p {
		if i != skip {
			sum += v
		}
	}
	return sum
}
