// Package course takes a trainer through epochs of batches, and keeps count.
package course

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/quern/quern/kernels"
)

// ErrDiverged is wrapped by the errors of [Course.Diverge].
var ErrDiverged = errors.New("training diverged")

// A Plan is how much to train, and in what order. The last batch of an epoch may be smaller.
type Plan struct {
	Examples, Batch, Epochs int
	Shuffle                 bool // once
	Reshuffle               bool // for each epoch
	Stream                  kernels.Stream
}

// A Course is a plan and how far it has come.
type Course struct {
	Plan
	order       []int
	shuffledFor int // the epoch, from 1

	step, errors, evaluations int
	seconds, loss             float64
}

// New starts a course. There must be at least one example.
func New(p Plan) (*Course, error) {
	if p.Batch < 1 || p.Epochs < 1 {
		return nil, fmt.Errorf("the batch size is %d and the epochs are %d; both must be at least 1", p.Batch, p.Epochs)
	}
	p.Batch = min(p.Batch, p.Examples)
	c := &Course{Plan: p, order: make([]int, p.Examples)}
	if p.Epochs > math.MaxInt32/c.StepsPerEpoch() {
		return nil, fmt.Errorf("%d epochs are more than %d steps", p.Epochs, math.MaxInt32)
	}
	for i := range c.order {
		c.order[i] = i
	}
	return c, nil
}

// StepsPerEpoch returns the number of batches.
func (c *Course) StepsPerEpoch() int { return (c.Examples + c.Batch - 1) / c.Batch }

// Steps returns how many steps are planned.
func (c *Course) Steps() int { return c.Epochs * c.StepsPerEpoch() }

// Taken returns how many steps have been taken.
func (c *Course) Taken() int { return c.step }

// Done reports whether all have been, and well.
func (c *Course) Done() bool { return c.step >= c.Steps() && c.Err() == nil }

// Diverge ends the course, because its last step ran away, and returns the error that it gives from now on.
// The mark is a loss of NaN, which so goes into a checkpoint, and goes away when an earlier one is restored.
func (c *Course) Diverge() error {
	c.loss = math.NaN()
	return c.Err()
}

// Err returns nil unless the course has diverged.
func (c *Course) Err() error {
	if !math.IsNaN(c.loss) {
		return nil
	}
	epoch := (c.step-1)/c.StepsPerEpoch() + 1
	return fmt.Errorf("%w in epoch %d: try a lower rate", ErrDiverged, epoch)
}

// Expose adds the course's variables to those of a checkpoint.
func (c *Course) Expose(counts map[string]*int, reals map[string]*float64) {
	counts["step"], counts["errors"], counts["evaluations"] = &c.step, &c.errors, &c.evaluations
	reals["seconds"], reals["loss"] = &c.seconds, &c.loss
}

// A Lesson is one step's work.
type Lesson struct {
	Step, Epoch int // both from 0
	Examples    []int
}

// An Outcome is what a step measured, summed over its examples.
type Outcome struct {
	Loss                float64
	Errors, Evaluations int
}

// A Position converts to mlp.Position, which explains the fields.
type Position struct {
	Step, Steps, Epoch  int
	EndsEpoch           bool
	Seconds, Loss       float64
	Errors, Evaluations int
}

// Next has learn take the next step. It fails if ctx has ended, or once a loss has not been finite.
func (c *Course) Next(ctx context.Context, learn func(Lesson) Outcome) (Position, error) {
	if err := c.Err(); err != nil {
		return Position{}, err
	}
	if ctx.Err() != nil {
		return Position{}, context.Cause(ctx)
	}
	start := time.Now()
	epoch, first := c.step/c.StepsPerEpoch(), c.step%c.StepsPerEpoch()*c.Batch
	end := min(first+c.Batch, c.Examples)
	if c.Reshuffle {
		c.shuffle(epoch)
	} else if c.Shuffle {
		c.shuffle(0)
	}
	outcome := learn(Lesson{c.step, epoch, c.order[first:end]})
	c.step++
	if math.IsNaN(outcome.Loss) || math.IsInf(outcome.Loss, 0) {
		return Position{}, c.Diverge()
	}
	if first == 0 {
		c.errors, c.evaluations, c.seconds, c.loss = 0, 0, 0, 0
	}
	c.errors, c.evaluations = c.errors+outcome.Errors, c.evaluations+outcome.Evaluations
	c.seconds, c.loss = c.seconds+time.Since(start).Seconds(), c.loss+outcome.Loss
	return Position{c.step, c.Steps(), epoch + 1, end == c.Examples, c.seconds, c.loss / float64(end), c.errors, c.evaluations}, nil
}

func (c *Course) shuffle(epoch int) {
	if c.shuffledFor != epoch+1 {
		c.Stream.Sub(epoch).Permute(c.order)
		c.shuffledFor = epoch + 1
	}
}
