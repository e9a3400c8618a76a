package recipes

import (
	"fmt"
	"slices"

	"github.com/quern/quern/cmd/mnistbench/internal/pca"
	"github.com/quern/quern/internal/chart"
	"github.com/quern/quern/mlp"
)

// A part of the data has one colour in all charts.
type part struct {
	name   string
	colour chart.Colour
	rows   int
}

func (p part) add(c *chart.Curves, epoch int, value *float64) {
	if value != nil {
		c.Add(p.name, p.colour, epoch, *value)
	}
}

func (p part) addRate(c *chart.Curves, epoch int, errors *int) {
	if errors != nil {
		p.add(c, epoch, new(100*float64(*errors)/float64(p.rows)))
	}
}

// learningCurves returns the charts that the run has figures for.
func (r *run) learningCurves(done Event) (panels []chart.Panel) {
	train := part{"training", chart.Blue, r.train.Len() - r.valid.Len()}
	valid := part{"validation", chart.Green, r.valid.Len()}
	test := part{"test", chart.Vermilion, r.test.Len()}
	trainLoss := train

	pretraining := curves("Pretraining", "squared error per example")
	pretraining.Note = "Of each RBM's sampled reconstructions, on the training examples."
	errors := curves("Error rate", "% of the examples")
	squared := curves("Reconstruction", "squared error per example")
	loss := curves("Loss", "cross-entropy per example")
	if r.Descent != nil {
		errors.Note = r.howTrainingIsScored()
		loss.Note = errors.Note
		if r.Smoothing > 0 {
			trainLoss.name = "training, label-smoothed"
			loss.Note = fmt.Sprintf("Training's labels are smoothed by %g, which keeps its loss above the others.",
				r.Smoothing)
		}
	}
	if done.PCAError != nil {
		squared.Level = chart.Mark{Name: "PCA of the same width, on test", Value: *done.PCAError}
	}
	for _, e := range r.scoredEpochs(done) {
		if e.Layer > 0 {
			layerColours := []chart.Colour{chart.Indigo, chart.Pink, chart.Orange, chart.Teal, chart.Wine, chart.Olive}
			layer := part{name: fmt.Sprint("layer ", e.Layer), colour: layerColours[(e.Layer-1)%len(layerColours)]}
			layer.add(&pretraining, e.Epoch, e.ReconError)
			continue
		}
		train.addRate(&errors, e.Epoch, e.TrainErrors)
		valid.addRate(&errors, e.Epoch, e.ValidErrors)
		test.addRate(&errors, e.Epoch, e.TestErrors)
		train.add(&squared, e.Epoch, e.TrainReconError)
		test.add(&squared, e.Epoch, e.ReconError)
		trainLoss.add(&loss, e.Epoch, e.TrainLoss)
		valid.add(&loss, e.Epoch, e.ValidLoss)
		test.add(&loss, e.Epoch, e.TestLoss)
	}
	for _, c := range []chart.Curves{pretraining, errors, squared, loss} {
		if c.Series != nil {
			panels = append(panels, c)
		}
	}
	return panels
}

func curves(title, unit string) chart.Curves {
	return chart.Curves{Title: title, Unit: unit}
}

func (r *run) howTrainingIsScored() string {
	note := "Training is scored batch by batch while the weights move"
	if r.Distort > 0 {
		note += ", on distorted images"
	}
	if r.Dropout > 0 {
		note += ", with dropout"
	}
	if r.Focus > 0 {
		note += ". From the second epoch on, most of its examples are the doubtful ones"
	}
	return note + "."
}

// scoredEpochs adds the final test scores, at the kept model's epoch, to a run that had none along the way.
func (r *run) scoredEpochs(done Event) []Event {
	epochs := slices.DeleteFunc(slices.Clone(r.journal.History), func(e Event) bool { return e.Event != "epoch" })
	wasTested := slices.ContainsFunc(epochs, func(e Event) bool { return e.TestLoss != nil })
	if r.Descent == nil || wasTested || len(epochs) == 0 {
		return epochs
	}
	final := Event{Epoch: epochs[len(epochs)-1].Epoch, TestErrors: done.TestErrors, TestLoss: done.TestLoss}
	if r.journal.Best.Epoch > 0 {
		final.Epoch = r.journal.Best.Epoch
	}
	return append(epochs, final)
}

// codePlot scatters the test examples' codes, by class.
func (r *run) codePlot() (chart.Points, error) {
	const mostPoints = 10_000
	plot := chart.Points{XLabel: "first unit", YLabel: "second unit"}
	codes, err := r.model.Codes(r.model.Inputs(r.test))
	if err != nil {
		return plot, err
	}
	plot.Title = fmt.Sprintf("The test examples' codes, of width %d", codes.Cols)
	if codes.Cols > 2 {
		plot.XLabel, plot.YLabel = "first principal component", "second principal component"
		if codes, err = r.firstTwoComponents(codes); err != nil {
			return plot, err
		}
	} else if codes.Cols == 1 {
		plot.XLabel, plot.YLabel = "code", "test example"
	}
	plot.Series = make([]chart.Series, max(1, len(r.model.Classes)))
	for class := range r.model.Classes {
		plot.Series[class] = chart.Series{Name: r.model.Name(class), Colour: chart.Colour(class)}
	}
	stride := (codes.Rows + mostPoints - 1) / mostPoints
	if stride > 1 {
		plot.Note = fmt.Sprintf("One example in %d is shown.", stride)
	}
	for i := 0; i < codes.Rows; i += stride {
		series := &plot.Series[0]
		if r.test.Labels != nil {
			series = &plot.Series[r.test.Labels[i]]
		}
		y := float64(i)
		if codes.Cols > 1 {
			y = float64(codes.At(i, 1))
		}
		series.X = append(series.X, float64(codes.At(i, 0)))
		series.Y = append(series.Y, y)
	}
	return plot, nil
}

func (r *run) firstTwoComponents(codes mlp.Matrix) (mlp.Matrix, error) {
	components, err := pca.Fit(r.plainEngine(), mlp.Rows(codes), 2)
	if err == nil {
		components, err = components.Lower(1)
	}
	if err != nil {
		return mlp.Matrix{}, err
	}
	return components.PredictAll(mlp.Rows(codes))
}
