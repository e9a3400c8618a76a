package mlp

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/quern/quern/kernels"
)

// ErrDiverged is wrapped by the error of a training whose numbers ran away.
var ErrDiverged = errors.New("training diverged")

// Progress is what a trainer reports after each step. Its [State] may be saved then.
type Progress struct {
	Step, Steps int // done, and planned
	Epoch       int // from 1
	EndsEpoch   bool

	// These cover the epoch so far.
	Seconds     float64 // in training steps, without validation and callbacks
	Loss        float64 // per example, as each batch met it; an RBM's is the squared error of reconstruction
	Errors      int     // a classifier's mistakes, likewise
	Evaluations int     // of the gradient

	Layer     int   // which RBM of a stack is training, from 1
	Validated bool  // whether this step measured Valid
	Valid     Score // on the validation set
	Kept      bool  // whether this step made the caller's network the best, or without validation the latest
}

// An Order is a way to go through the examples in each epoch.
type Order uint8

// The orders.
const (
	InSequence Order = iota
	ShuffledOnce
	Reshuffled
)

// A Course takes a trainer through epochs of batches and keeps count. The trainers here and in package rbm are built on it.
type Course struct {
	batch, epochs int
	order         Order
	stream        kernels.Stream
	examples      []int
	shuffledFor   int // the epoch, from 1

	step, errors, evaluations int
	seconds, loss             float64
}

// NewCourse plans epochs over a number of examples. The last batch of each may be smaller.
func NewCourse(examples, batch, epochs int, order Order, stream kernels.Stream) (*Course, error) {
	const mostSteps = 1<<31 - 1
	if batch < 1 || epochs < 0 {
		return nil, fmt.Errorf("the batch size is %d and the epochs are %d; they must be at least 1 and 0", batch, epochs)
	}
	c := &Course{batch: min(batch, examples), epochs: epochs, order: order, stream: stream, examples: make([]int, examples)}
	if epochs > mostSteps/c.stepsPerEpoch() {
		return nil, fmt.Errorf("%d epochs are more than %d steps", epochs, mostSteps)
	}
	for i := range c.examples {
		c.examples[i] = i
	}
	return c, nil
}

// Batch returns the most examples in a step.
func (c *Course) Batch() int { return c.batch }

// Done reports whether all steps have been taken.
func (c *Course) Done() bool { return c.step >= c.steps() }

func (c *Course) stepsPerEpoch() int { return (len(c.examples) + c.batch - 1) / c.batch }
func (c *Course) steps() int         { return c.epochs * c.stepsPerEpoch() }

// State returns the position.
func (c *Course) State() State {
	return State{
		Matrices: map[string]Matrix{},
		Counts:   map[string]*int{"step": &c.step, "errors": &c.errors, "evaluations": &c.evaluations},
		Reals:    map[string]*float64{"seconds": &c.seconds, "loss": &c.loss},
	}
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

// Next has learn take the next step. It fails if ctx has ended, or if the loss is not finite.
func (c *Course) Next(ctx context.Context, learn func(Lesson) Outcome) (Progress, error) {
	if ctx.Err() != nil {
		return Progress{}, context.Cause(ctx)
	}
	start := time.Now()
	epoch, first := c.step/c.stepsPerEpoch(), c.step%c.stepsPerEpoch()*c.batch
	end := min(first+c.batch, len(c.examples))
	c.shuffle(epoch)
	outcome := learn(Lesson{c.step, epoch, c.examples[first:end]})
	if !isFinite(outcome.Loss) {
		return Progress{}, Diverged(epoch + 1)
	}
	if first == 0 {
		c.errors, c.evaluations, c.seconds, c.loss = 0, 0, 0, 0
	}
	c.step++
	c.errors, c.evaluations = c.errors+outcome.Errors, c.evaluations+outcome.Evaluations
	c.seconds, c.loss = c.seconds+time.Since(start).Seconds(), c.loss+outcome.Loss
	return Progress{Step: c.step, Steps: c.steps(), Epoch: epoch + 1, EndsEpoch: end == len(c.examples),
		Seconds: c.seconds, Loss: c.loss / float64(end), Errors: c.errors, Evaluations: c.evaluations}, nil
}

func (c *Course) shuffle(epoch int) {
	if c.order == ShuffledOnce {
		epoch = 0
	}
	if c.order != InSequence && c.shuffledFor != epoch+1 {
		c.stream.Sub(epoch).Permute(c.examples)
		c.shuffledFor = epoch + 1
	}
}

// Diverged returns the error for a training that ran away in an epoch, counted from 1.
func Diverged(epoch int) error {
	return fmt.Errorf("%w in epoch %d: try a lower rate", ErrDiverged, epoch)
}
