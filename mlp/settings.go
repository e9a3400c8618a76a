package mlp

import (
	"fmt"

	"github.com/quern/quern/kernels"
)

// An Order is a way to go through the examples in each epoch.
type Order uint8

// The orders.
const (
	Reshuffled   Order = iota // for each epoch
	ShuffledOnce              // before the first
	InSequence                // as the examples lie, which learns nothing if they are sorted by label
)

// Settings say how [SGD] trains. Epochs, Batch and Rate are needed. The zero Order shuffles,
// and zero turns any other off.
type Settings struct {
	Epochs, Batch int
	Order         Order
	Seed          uint64 // for the order, dropout, and any weights that have to be drawn

	Optimizer kernels.Optimizer
	Rate      float64
	Momentum  float64 // AdamW's β₁; with either other optimizer, the share of the last step that the next keeps

	// The cost is the mean loss + L1·Σ|W| + L2·ΣW², over weights but not biases.
	// With AdamW both act on the weights directly, so its usual weight decay is 2·L2.
	L1, L2 float64

	RateDecay float64 // the rate at step t is divided by 1 + RateDecay·t
	WarmUp    float64 // the share of all steps over which the rate rises from zero
	Anneal    bool    // after that, the rate falls linearly to zero

	Dropout   float64 // the share of hidden outputs that each step zeroes
	Smoothing float64 // the share of a classifier's target that is spread over all classes

	// Focus is the share of its turns that an example gives up once a classifier is sure of it. After the first, an
	// epoch then has as many steps as before, but draws more on the doubtful examples, and scores those that it drew.
	Focus float64

	// Patience is how many steps to train for at least. Each clear improvement on the
	// validation set extends that to twice the steps taken.
	Patience int

	// Augment, if set, fills each training batch in place of the inputs' own Fill. progress runs from 0 to 1.
	Augment func(dst Matrix, examples []int, step int, progress float64)
}

func (s *Settings) check() error {
	const unbounded = 1e30
	const mostFocus = 0.999 // beyond it, finding a batch takes longer than learning from it
	for _, setting := range []struct {
		name         string
		value, below float64
	}{
		{"the rate", s.Rate, unbounded},
		{"momentum", s.Momentum, 1},
		{"L1", s.L1, unbounded},
		{"L2", s.L2, unbounded},
		{"the rate's decay", s.RateDecay, unbounded},
		{"warm-up", s.WarmUp, 1},
		{"dropout", s.Dropout, 1},
		{"smoothing", s.Smoothing, 1},
		{"the focus", s.Focus, mostFocus},
		{"patience", float64(s.Patience), unbounded},
		{"the optimizer", float64(s.Optimizer), float64(kernels.AdamW + 1)},
		{"the order", float64(s.Order), float64(InSequence + 1)},
	} {
		if !(setting.value >= 0 && setting.value < setting.below) {
			return fmt.Errorf("%s is %g; it must be at least 0 and below %g",
				setting.name, setting.value, setting.below)
		}
	}
	if s.Rate == 0 {
		return fmt.Errorf("the rate is %g; it must be positive", s.Rate)
	}
	return nil
}

func (s *Settings) optimizer() kernels.Optimizer {
	if s.Optimizer == kernels.SGD && s.Momentum > 0 {
		return kernels.Momentum
	}
	return s.Optimizer
}

// stepsAt returns the optimizer's settings for a step, counted from 0.
func (s *Settings) stepsAt(step, steps int) (forWeights, forBias kernels.Step) {
	forBias = kernels.Step{Rate: s.rateAt(step, steps), Momentum: s.Momentum, Number: step + 1}
	forWeights = forBias
	forWeights.Decay = 2 * s.L2
	forWeights.L1 = s.L1
	return forWeights, forBias
}

// rateAt returns the rate for a step, counted from 0.
func (s *Settings) rateAt(step, steps int) float64 {
	t := float64(step)
	warm := s.WarmUp * float64(steps)
	rate := s.Rate / (1 + s.RateDecay*t)
	switch {
	case t < warm:
		return rate * min(1, (t+1)/warm)
	case s.Anneal:
		return rate * (float64(steps) - t) / (float64(steps) - warm)
	default:
		return rate
	}
}
