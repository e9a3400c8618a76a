// Package course takes a trainer through epochs of batches, and keeps count.
package course

import (
	"errors"
	"fmt"
	"math"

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
	step        int
	sums
}

// sums cover the epoch so far.
type sums struct {
	seconds, loss       float64
	errors, evaluations int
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
func (c *Course) Done() bool { return c.step >= c.Steps() && c.err() == nil }

// Diverge ends the course, because its last step ran away, and returns the error that it gives from now on.
// The mark is a loss of NaN, which so goes into a checkpoint, and goes away when an earlier one is restored.
func (c *Course) Diverge() error {
	c.loss = math.NaN()
	return c.err()
}

// err returns nil unless the course has diverged.
func (c *Course) err() error {
	if !math.IsNaN(c.loss) {
		return nil
	}
	epoch := (c.step-1)/c.StepsPerEpoch() + 1
	return fmt.Errorf("%w in epoch %d: try a lower rate", ErrDiverged, epoch)
}

// Expose adds the course's variables to those of a checkpoint.
func (c *Course) Expose(counts map[string]*int, reals map[string]*float64) {
	counts["step"] = &c.step
	counts["errors"] = &c.errors
	counts["evaluations"] = &c.evaluations
	reals["seconds"] = &c.seconds
	reals["loss"] = &c.loss
}

// orderFor returns the examples as they come in an epoch, counted from 0.
func (c *Course) orderFor(epoch int) []int {
	if !c.Reshuffle {
		epoch = 0
	}
	if (c.Shuffle || c.Reshuffle) && c.shuffledFor != epoch+1 {
		c.Stream.Sub(epoch).Permute(c.order)
		c.shuffledFor = epoch + 1
	}
	return c.order
}
