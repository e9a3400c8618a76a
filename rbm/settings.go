package rbm

import (
	"fmt"

	"github.com/quern/quern/kernels"
)

// Settings say how an RBM is trained. Start from [Published].
type Settings struct {
	Epochs, Batch    int
	Rate, LinearRate float64 // for binary and for linear hidden units
	WeightCost       float64
	// The momentum is EarlyMomentum for the first EarlyEpochs.
	EarlyMomentum, Momentum float64
	EarlyEpochs             int
	GibbsSteps              int  // the k of CD-k
	Persistent              bool // whether the chains go on from batch to batch, instead of starting at the data
	// Persistent chains cannot keep up with weights that momentum carries on. If PersistentRate is positive they get
	// none, and in its place the rates rise by as much as it would have gained, but Rate to no more than this.
	PersistentRate float64
	Seed           uint64
}

// Published returns Hinton and Salakhutdinov's settings. They had no persistent chains, so PersistentRate is ours.
func Published() Settings {
	return Settings{
		Epochs:         50,
		Batch:          100,
		Rate:           0.1,
		LinearRate:     0.001,
		WeightCost:     0.0002,
		EarlyMomentum:  0.5,
		Momentum:       0.9,
		EarlyEpochs:    5,
		GibbsSteps:     1,
		PersistentRate: 0.1,
	}
}

func (s *Settings) check() error {
	switch {
	case !(s.Rate > 0 && s.LinearRate > 0 && s.WeightCost >= 0):
		return fmt.Errorf("the rates %g and %g must be positive, and the weight cost %g at least 0",
			s.Rate, s.LinearRate, s.WeightCost)
	case !(s.Momentum >= 0 && s.Momentum < 1 && s.EarlyMomentum >= 0 && s.EarlyMomentum < 1):
		return fmt.Errorf("the momenta %g and %g must be at least 0 and below 1", s.EarlyMomentum, s.Momentum)
	case !(s.PersistentRate >= 0):
		return fmt.Errorf("the persistent rate is %g; it must be at least 0", s.PersistentRate)
	case s.GibbsSteps < 1:
		return fmt.Errorf("there are %d Gibbs steps; there must be at least 1", s.GibbsSteps)
	}
	return nil
}

// step returns the rate and the momentum in an epoch, counted from 0.
func (s *Settings) step(epoch int, linear bool) kernels.Step {
	step := kernels.Step{Rate: s.Rate, Momentum: s.Momentum}
	if linear {
		step.Rate = s.LinearRate
	}
	if epoch < s.EarlyEpochs {
		step.Momentum = s.EarlyMomentum
	}
	if s.Persistent && s.PersistentRate > 0 {
		step.Rate *= min(1/(1-step.Momentum), max(1, s.PersistentRate/s.Rate))
		step.Momentum = 0
	}
	return step
}
