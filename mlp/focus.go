package mlp

import (
	"github.com/quern/quern/internal/course"
	"github.com/quern/quern/kernels"
)

// A focus fills a classifier's batches with the examples that it is in doubt about. After the first epoch it goes
// round and round the course's order, and takes each example on a share of the rounds that grows with its doubt.
//
// Doubt is p·(1 − p) for the label's probability p. So an example that the network is surely wrong about,
// as it is about a false label, comes as seldom as one that it has learnt.
type focus struct {
	leastShare float32
	target     float32   // what p should be, after smoothing
	doubts     []float32 // of each example
	round, at  int
	chosen     []int
}

// An example with so much doubt is taken on every round. The most that there can be is a quarter.
const fullDoubt = 0.2

func newFocus(s *Settings, c *course.Course, classes int) *focus {
	return &focus{
		leastShare: float32(1 - s.Focus),
		target:     float32(1 - s.Smoothing + s.Smoothing/float64(classes)),
		doubts:     make([]float32, c.Examples),
		chosen:     make([]int, 0, c.Batch),
	}
}

// choose returns the examples to take in place of the lesson's.
func (f *focus) choose(lesson course.Lesson) []int {
	if lesson.Epoch == 0 {
		return lesson.Examples
	}
	f.chosen = f.chosen[:0]
	for len(f.chosen) < len(lesson.Examples) {
		if f.at >= len(lesson.Order) {
			f.at = 0
			f.round++
		}
		example := lesson.Order[f.at]
		f.at++
		if lot(example, f.round) < f.leastShare+f.doubts[example]/fullDoubt {
			f.chosen = append(f.chosen, example)
		}
	}
	return f.chosen
}

// lot returns a number from 0 to 1. Steps by irrational shares of that range spread an example's turns more evenly
// than chance would.
func lot(example, round int) float32 {
	const goldenRatio, plasticRatio = 0x9e3779b9, 0xc13fa9a9 // their reciprocals, times 2³²
	return float32(uint32(round)*goldenRatio+uint32(example)*plasticRatio) / (1 << 32)
}

// learn takes the doubts from the loss's gradient at the logits, which is the probabilities less their targets.
func (f *focus) learn(lesson course.Lesson, labels []int, gradient Matrix) {
	for i, example := range lesson.Examples {
		shortfall := -gradient.Row(i)[labels[i]] / f.target
		var doubt float32
		if shortfall > 0 && shortfall < 1 {
			doubt = shortfall * (1 - shortfall)
		}
		if lesson.Epoch > 0 {
			doubt = (doubt + f.doubts[example]) / 2 // one distortion may have been an easy one
		}
		f.doubts[example] = doubt
	}
}

func (f *focus) expose(s State) {
	s.Matrices["focus.doubts"] = kernels.View(1, len(f.doubts), f.doubts)
	s.Counts["focus.round"] = &f.round
	s.Counts["focus.at"] = &f.at
}
