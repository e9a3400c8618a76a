package recipes

import (
	"context"

	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

// descend is the recipes quick, best and mlp.
func (r *run) descend(ctx context.Context) error {
	if err := r.takeNetwork(); err != nil {
		return err
	}
	n := r.model.Network
	var valid mlp.Data
	if r.Validate {
		valid = r.learnersData(r.valid)
	}
	settings := r.descentSettings()
	if r.Distort > 0 {
		distorter := r.newDistorter()
		settings.Augment = func(dst mlp.Matrix, examples []int, step int, progress float64) {
			strength := r.Distort * (1 + (r.DistortFade-1)*progress)
			distorter.Fill(dst, examples, step, strength)
		}
	}
	t, err := mlp.NewSGD(n, r.learnersData(r.learnt), valid, settings)
	if err != nil {
		return err
	}
	defer func() { r.model.Network = r.onPixels(n) }() // also of a run that ends early
	return r.phase(ctx, "train", r.Epochs, t, func(p mlp.Progress, e *Event) error {
		e.TrainLoss, e.TrainErrors = &p.Loss, &p.Errors
		if !p.Validated {
			return nil
		}
		e.ValidLoss, e.ValidErrors = &p.Valid.Loss, &p.Valid.Errors
		if !p.Kept {
			return nil
		}
		r.journal.Best = *e
		if r.Recipe != "mlp" {
			return nil // only the tutorial looks at the test set along the way
		}
		return scoreTest(e, n.Kind, n, r.learnersData(r.test))
	})
}

// learnersData returns images as the network in training takes them.
func (r *run) learnersData(images mnist.Images) mlp.Data {
	data := r.data(images)
	if r.grid != nil {
		data.Inputs = mnist.Gridded{Grid: r.grid, Images: r.model.Inputs(images)}
	}
	return data
}

func (r *run) newDistorter() *mnist.Distorter {
	images := r.model.Inputs(r.learnt)
	if r.grid != nil {
		return mnist.Gridded{Grid: r.grid, Images: images}.NewDistorter(uint64(r.Seed), r.Threads)
	}
	distorter := mnist.NewDistorter(images, uint64(r.Seed))
	distorter.Threads = r.Threads
	return distorter
}

// onPixels returns the network in training as one that takes the data's own inputs.
func (r *run) onPixels(n *mlp.Network) *mlp.Network {
	if r.grid == nil {
		return n
	}
	folded := n.Clone()
	first := &folded.Layers[0]
	first.Weights, first.Bias = r.grid.Fold(first.Weights, first.Bias)
	return folded
}
