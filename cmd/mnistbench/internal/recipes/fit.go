package recipes

import (
	"errors"
	"fmt"

	"github.com/quern/quern/mnist"
)

// fitDescent sets any validation part aside, and fits the settings that the user has not given to the data.
func (r *run) fitDescent() error {
	r.learnt = r.train
	if r.Validate {
		r.learnt, r.valid = r.train.Split()
	}
	if err := r.fitGrid(); err != nil {
		return fmt.Errorf("--grid: %w", err)
	}
	if r.Grid == 0 && r.Gridless != nil {
		r.takeGridless()
	}
	r.fitDistortions()
	r.fitSteps()
	return nil
}

func (r *run) fitDistortions() {
	switch {
	case r.Distort == 0 || r.model.Handwriting:
		return
	case r.model.Table && r.Given("distort"):
		r.Notice("a table is never distorted")
	case r.Given("distort"):
		return
	case !r.model.Table:
		r.Notice("the images do not look like handwriting, so they are not distorted; --distort overrides that")
	}
	r.Distort = 0
}

// These are cautious. On validation data a grid lost with many classes, and with few examples if labels were noisy.
const (
	fewestOnGrid      = 10_000
	mostClassesOnGrid = 10
	leastKeptByGrid   = 0.5
)

// fitGrid makes the grid that was given, or the recipe's if that suits the data.
func (r *run) fitGrid() (err error) {
	given := r.Given("grid")
	isLikeDigits := r.model.Handwriting && r.train.Len() >= fewestOnGrid && len(r.model.Classes) <= mostClassesOnGrid
	switch {
	case r.Grid == 0:
		return nil
	case given && r.model.Table:
		return errors.New("a table has no pixels")
	case !given && (r.Origin != nil || !isLikeDigits):
		r.Grid = 0
		return nil
	}
	if r.grid, err = mnist.NewGrid(r.model.Inputs(r.learnt), r.Grid); err != nil {
		return err
	}
	if !given && r.grid.Kept() < leastKeptByGrid {
		r.Notice(fmt.Sprintf("the images are too detailed for a grid of %d×%d, so all pixels are used", r.Grid, r.Grid))
		r.Grid, r.grid = 0, nil
	}
	return nil
}

// takeGridless replaces the defaults that were chosen for a grid.
func (r *run) takeGridless() {
	g := r.Gridless
	if !r.Given("hidden") && r.Origin == nil {
		r.Hidden = g.Hidden
	}
	if !r.Given("epochs") {
		r.Epochs = g.Epochs
	}
	r.FewestSteps = g.FewestSteps
	for _, s := range g.reals(r.Descent) {
		if !r.Given(s.flag) {
			*s.setting = s.value
		}
	}
}

// fitSteps gives a set that is too small for the recipe's number of steps smaller batches and more epochs.
func (r *run) fitSteps() {
	const smallestBatch = 32
	const batchesInEpoch = 20
	if r.FewestSteps == 0 {
		return
	}
	epochs, batch := r.Epochs, r.Batch
	examples := r.train.Len()
	if !r.Given("batch") {
		r.Batch = min(r.Batch, max(smallestBatch, examples/batchesInEpoch))
	}
	if !r.Given("epochs") {
		steps := (examples + r.Batch - 1) / r.Batch
		neededEpochs := (r.FewestSteps + steps - 1) / steps
		r.Epochs = max(r.Epochs, min(neededEpochs, r.FewestSteps/10))
	}
	if r.Epochs != epochs || r.Batch != batch {
		r.Notice(fmt.Sprintf("the set is small, so it gets %d epochs in batches of %d", r.Epochs, r.Batch))
	}
}
