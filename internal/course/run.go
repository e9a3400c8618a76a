package course

import (
	"cmp"
	"context"
	"math"
	"time"
)

// A Method is what is particular to one way of training. P is what it reports after a step.
type Method[P any] struct {
	// Adopt takes up whatever the caller has changed in the model.
	Adopt func() error
	// Learn takes a step.
	Learn func(Lesson) Outcome
	// Review follows each step. open is whether the caller may change the model in this step's report.
	Review func(Position) (progress P, open bool, err error)
	// Exhausted, if set, ends the run before the course does.
	Exhausted func() bool
}

// A Lesson is one step's work.
type Lesson struct {
	Step, Epoch int // both from 0
	Examples    []int
	Order       []int // of all the examples in this epoch
}

// An Outcome is what a step measured, summed over its examples.
type Outcome struct {
	Loss                float64
	Errors, Evaluations int
}

// A Position is how far training has come. It is public as mlp.Position, which explains the fields.
type Position struct {
	Step, Steps int
	Epoch       int
	EndsEpoch   bool
	Seconds     float64
	Loss        float64
	Errors      int
	Evaluations int
}

// Run takes the steps that are left, and calls report, if set, after each. It returns the
// first error, also when ctx has ended, and may then be called again unless the course has diverged.
func (m Method[P]) Run(ctx context.Context, c *Course, report func(P) error) error {
	if err := cmp.Or(c.err(), m.Adopt()); err != nil {
		return err
	}
	for !c.Done() {
		if m.Exhausted != nil && m.Exhausted() {
			break
		}
		if err := m.step(ctx, c, report); err != nil {
			return err
		}
	}
	return nil
}

func (m *Method[P]) step(ctx context.Context, c *Course, report func(P) error) error {
	position, err := c.next(ctx, m.Learn)
	if err != nil {
		return err
	}
	progress, open, err := m.Review(position)
	if err != nil || report == nil {
		return err
	}
	if err := report(progress); err != nil {
		return err
	}
	if open {
		return m.Adopt()
	}
	return nil
}

// next has learn take the next step. It fails if ctx has ended, or once a loss has not been finite.
func (c *Course) next(ctx context.Context, learn func(Lesson) Outcome) (Position, error) {
	if err := c.err(); err != nil {
		return Position{}, err
	}
	if ctx.Err() != nil {
		return Position{}, context.Cause(ctx)
	}
	start := time.Now()
	epoch := c.step / c.StepsPerEpoch()
	first := c.step % c.StepsPerEpoch() * c.Batch
	end := min(first+c.Batch, c.Examples)
	order := c.orderFor(epoch)
	outcome := learn(Lesson{c.step, epoch, order[first:end], order})
	c.step++
	if math.IsNaN(outcome.Loss) || math.IsInf(outcome.Loss, 0) {
		return Position{}, c.Diverge()
	}

	if first == 0 {
		c.sums = sums{}
	}
	c.seconds += time.Since(start).Seconds()
	c.loss += outcome.Loss
	c.errors += outcome.Errors
	c.evaluations += outcome.Evaluations
	return Position{
		Step:        c.step,
		Steps:       c.Steps(),
		Epoch:       epoch + 1,
		EndsEpoch:   end == c.Examples,
		Seconds:     c.seconds,
		Loss:        c.loss / float64(end),
		Errors:      c.errors,
		Evaluations: c.evaluations,
	}, nil
}
