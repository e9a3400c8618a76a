package mlp

import "math"

// earlyStopping is the rule of the Theano tutorial. A patience of 0 never runs out.
type earlyStopping struct {
	patience, interval int
	best               float64
}

func newEarlyStopping(patience, stepsPerEpoch int) earlyStopping {
	e := earlyStopping{patience: patience, interval: stepsPerEpoch, best: math.Inf(1)}
	if patience > 0 {
		e.interval = max(1, min(stepsPerEpoch, patience/2))
	}
	return e
}

func (e *earlyStopping) due(step int) bool       { return step%e.interval == 0 }
func (e *earlyStopping) exhausted(step int) bool { return e.patience > 0 && step > e.patience }

func (e *earlyStopping) improved(measure float64, step int) bool {
	const clearly = 0.995 // of the best so far
	if measure >= e.best {
		return false
	}
	if measure < clearly*e.best && e.patience > 0 {
		e.patience = max(e.patience, 2*step)
	}
	e.best = measure
	return true
}
