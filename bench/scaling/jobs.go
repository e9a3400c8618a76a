package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
	"github.com/quern/quern/rbm"
)

// A job prepares a turn, which does the work a few times over.
type job struct {
	name    string
	prepare func() turn
}

// A turn calls lap before and after each time, and says whether what it has just done counts.
type turn func(lap func(counts bool))

const (
	// turnTime is about how long a turn lasts.
	turnTime = 40 * time.Millisecond
	// epochs is more than any trainer gets through.
	epochs = 120
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func random(rows, cols int) mlp.Matrix {
	m := kernels.View(rows, cols, kernels.NewVector[float32](rows*cols))
	for i := range m.Data {
		m.Data[i] = rand.Float32()
	}
	return m
}

func product(m, n, k int) job {
	return job{fmt.Sprintf("GEMM %d×%d×%d", m, n, k), func() turn {
		a, b, c := random(m, k), random(k, n), random(m, n)
		return func(lap func(bool)) {
			lap(false)
			for begun := time.Now(); time.Since(begun) < turnTime; {
				kernels.Mul(c, a, b)
				lap(true)
			}
		}
	}}
}

// steps times a trainer from one report to the next, leaving out what an epoch's end takes.
func steps(run func(context.Context, func(mlp.Progress) error) error) turn {
	const leastSteps = 4
	enough := errors.New("the turn is over")
	return func(lap func(bool)) {
		taken := 0
		begun := time.Now()
		err := run(context.Background(), func(p mlp.Progress) error {
			startsEpoch := (p.Step-1)%(p.Steps/epochs) == 0
			lap(taken > 0 && !p.EndsEpoch && !startsEpoch)
			taken++
			if taken >= leastSteps && time.Since(begun) > turnTime {
				return enough
			}
			return nil
		})
		if !errors.Is(err, enough) {
			log.Fatal("training ended with ", err)
		}
	}
}

// descent is a step of one of the recipes.
func descent(name string, data mlp.Data, widths []int, f kernels.Activation, s mlp.Settings) job {
	return job{name + " step", func() turn {
		return steps(must(mlp.NewSGD(must(mlp.NewClassifier(widths, f, 1)), data, mlp.Data{}, s)).Run)
	}}
}

// onGrid is a step of quick or best, with its distortions.
func onGrid(name string, images mnist.Scaled, side int, hidden []int, strength float64) job {
	gridded := mnist.Gridded{Grid: must(mnist.NewGrid(images, side)), Images: images}
	distorter := gridded.NewDistorter(1, 0)
	s := mlp.Settings{Epochs: epochs, Batch: 256, Optimizer: kernels.AdamW, Rate: 0.003, Momentum: 0.9, Focus: 0.95}
	s.Augment = func(dst mlp.Matrix, examples []int, step int, _ float64) {
		distorter.Fill(dst, examples, step, strength)
	}
	widths := slices.Concat([]int{side * side}, hidden, []int{10})
	return descent(name, mlp.Data{Inputs: gridded, Labels: images.Labels}, widths, kernels.ReLU, s)
}

func contrast(data mlp.Inputs, hidden int) job {
	_, visible := data.Size()
	return job{fmt.Sprintf("CD-1 step %d-%d", visible, hidden), func() turn {
		settings := rbm.Published()
		settings.Epochs = epochs
		return steps(must(rbm.NewTrainer(must(rbm.New(visible, hidden, false, 1)), data, settings)).Run)
	}}
}

func jobs() []job {
	images := mnist.Scaled{Images: must(mnist.Load(context.Background(), "mnist", nil)).Train, Divisor: 255}
	digits := mlp.Data{Inputs: images, Labels: images.Labels}
	plain := mlp.Settings{Epochs: epochs, Batch: 20, Order: mlp.InSequence, Rate: 0.01, L2: 0.0001}
	features := mlp.Rows(random(10_000, 500))
	return []job{
		product(2048, 2048, 2048),
		product(1024, 1024, 1024),
		product(1000, 2000, 500),
		product(100, 2000, 500),
		product(128, 128, 4000),
		contrast(images, 500),
		contrast(features, 500),
		contrast(features, 2000),
		onGrid("best", images, 20, []int{1024, 512, 512}, 2.5),
		onGrid("quick", images, 12, []int{256, 128}, 1),
		descent("mlp", digits, []int{784, 500, 10}, kernels.HyperbolicTangent, plain),
	}
}
