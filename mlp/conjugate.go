package mlp

import (
	"math"

	"github.com/quern/quern/kernels"
)

// A minimizer is Rasmussen's method of conjugate gradients, moving x in place.
type minimizer[T kernels.Float] struct {
	engine kernels.Engine[T]
	x      []T
	// objective returns the value at x, and writes the gradient there.
	objective   func(gradient []T) float64
	evaluations int

	origin, direction []T
	// These three change roles by swapping, so no gradient is ever copied.
	atOrigin, atTrial, atBest []T
	best                      point // of the search under way
	bestIsTrial               bool
}

// A point is a step along the search direction, with the value and the slope there.
type point struct{ step, value, slope float64 }

func newMinimizer[T kernels.Float](engine kernels.Engine[T], x []T, objective func([]T) float64) *minimizer[T] {
	vector := func() []T { return kernels.NewVector[T](len(x)) }
	return &minimizer[T]{
		engine:    engine,
		x:         x,
		objective: objective,
		origin:    vector(),
		direction: vector(),
		atOrigin:  vector(),
		atTrial:   vector(),
		atBest:    vector(),
	}
}

// minimize makes up to the given number of line searches, and returns the values before and after.
func (m *minimizer[T]) minimize(searches int) (before, after float64) {
	m.evaluations = 1
	start := point{value: m.objective(m.atOrigin)}
	before = start.value
	var step, squaredGradient float64
	downhill := func() {
		clear(m.direction)
		m.engine.AddScaled(m.direction, m.direction, -1, m.atOrigin)
		squaredGradient = m.engine.Dot(m.atOrigin, m.atOrigin)
		start.slope = -squaredGradient
	}
	var guessed bool // the step owes nothing to an earlier search
	restart := func() {
		downhill()
		step = 1 / (1 + squaredGradient)
		guessed = true
	}
	restart()
	failures := 0 // in a row
	for ; searches > 0; searches-- {
		if failures == 2 || !isFinite(start.value) {
			break
		}
		end, ok := m.search(start, step, guessed)
		if !ok {
			failures++
			start.value = m.returnToBest()
			restart()
			continue
		}
		failures = 0
		guessed = false
		start.value = end.value
		if searches == 1 {
			break
		}
		// Polak and Ribière's direction.
		oldSlope := start.slope
		newSquared := m.engine.Dot(m.atTrial, m.atTrial)
		beta := (newSquared - m.engine.Dot(m.atTrial, m.atOrigin)) / squaredGradient
		m.atOrigin, m.atTrial = m.atTrial, m.atOrigin
		squaredGradient = newSquared
		kernels.Scale(T(beta), m.direction)
		m.engine.AddScaled(m.direction, m.direction, -1, m.atOrigin)
		start.slope = beta*end.slope - newSquared
		if start.slope > 0 {
			downhill()
		}
		step = end.step * min(10, oldSlope/(start.slope-math.SmallestNonzeroFloat64))
	}
	return before, start.value
}

// The line search's constants.
const (
	flatEnough      = 0.1  // of the starting slope
	decreaseEnough  = 0.05 // of what that slope promises
	margin          = 0.1  // how near a known point a trial may come
	furthest        = 3    // times the current step
	mostEvaluations = 20
)

// search looks along the direction for a point that meets Wolfe's conditions, and leaves x at its last trial.
func (m *minimizer[T]) search(start point, step float64, guessed bool) (end point, ok bool) {
	copy(m.origin, m.x)
	decreased := func(p point) bool { return p.value < start.value+decreaseEnough*p.step*start.slope }
	acceptable := func(p point) bool { return decreased(p) && math.Abs(p.slope) < flatEnough*math.Abs(start.slope) }

	trial, trials := m.firstTrial(start, step, guessed)
	limit := m.evaluations + mostEvaluations - trials
	for m.evaluations < limit {
		if !trial.finite() {
			trial = m.try(trial.step / 2)
		} else if decreased(trial) && trial.slope <= flatEnough*start.slope {
			trial = m.try(extrapolate(start, trial))
		} else {
			break
		}
	}
	low, high := start, trial
	for !acceptable(trial) && m.evaluations < limit {
		if trial.finite() && decreased(trial) && trial.slope <= 0 {
			low = trial
		} else {
			high = trial
		}
		trial = m.try(interpolate(low, high, start.value))
	}
	return trial, acceptable(trial)
}

// firstTrial returns where a search begins, and how many of its trials that stands for.
//
// Near a loss of zero a guessed step is many powers of three too short, so short that float32 weights
// do not move. As long as the line is straight the search would only triple it, so one trial further on
// can stand for all of those. If the line has bent by then, the search begins as usual.
func (m *minimizer[T]) firstTrial(start point, step float64, guessed bool) (trial point, trials int) {
	const slight, straight = 0.05, 0.7 // of the value, and of the starting slope
	tooShort := func(step float64) bool { return -furthest*step*start.slope < slight*min(start.value, 1) }
	far := step
	trials = 1
	if guessed {
		for trials < mostEvaluations && tooShort(far) {
			far *= furthest
			trials++
		}
	}
	m.best = start
	m.bestIsTrial = false
	trial = m.try(far)
	isStraight := trial.finite() && trial.slope <= straight*start.slope
	if trials > 1 && !isStraight {
		return m.firstTrial(start, step, false)
	}
	return trial, trials
}

func (p point) finite() bool { return isFinite(p.value) && isFinite(p.slope) }

func (m *minimizer[T]) try(step float64) point {
	if m.bestIsTrial {
		m.atBest, m.atTrial = m.atTrial, m.atBest
	}
	m.engine.AddScaled(m.x, m.origin, T(step), m.direction)
	m.evaluations++
	value := m.objective(m.atTrial)
	p := point{step, value, m.engine.Dot(m.atTrial, m.direction)}
	m.bestIsTrial = p.finite() && p.value < m.best.value
	if m.bestIsTrial {
		m.best = p
	}
	return p
}

func (m *minimizer[T]) returnToBest() (value float64) {
	switch {
	case m.bestIsTrial:
		m.atOrigin, m.atTrial = m.atTrial, m.atOrigin
	case m.best.step > 0:
		m.atOrigin, m.atBest = m.atBest, m.atOrigin
		m.engine.AddScaled(m.x, m.origin, T(m.best.step), m.direction)
	default:
		copy(m.x, m.origin)
	}
	return m.best.value
}

// cubicMinimum returns where the cubic through two points has its minimum. That is not finite if it has none.
func cubicMinimum(a, b point) float64 {
	// With u from 0 at a to 1 at b, the cubic is a.value + linear·u + square·u² + cube·u³.
	width := b.step - a.step
	linear := a.slope * width
	rise := b.value - a.value
	square := 3*rise - 2*linear - b.slope*width
	cube := linear + b.slope*width - 2*rise
	return a.step - width*linear/(square+math.Sqrt(square*square-3*cube*linear))
}

func extrapolate(start, trial point) float64 {
	step := cubicMinimum(start, trial)
	if !isFinite(step) || step < 0 {
		return furthest * trial.step
	}
	return min(max(step, (1+margin)*trial.step), furthest*trial.step)
}

func interpolate(low, high point, startValue float64) float64 {
	width := high.step - low.step
	step := cubicMinimum(low, high)
	if high.value > startValue {
		step = low.step - low.slope*width*width/(2*(high.value-low.value-low.slope*width))
	}
	if !isFinite(step) || !high.finite() {
		step = low.step + width/2
	}
	return max(min(step, high.step-margin*width), low.step+margin*width)
}
