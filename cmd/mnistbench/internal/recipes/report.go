package recipes

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/quern/quern/cmd/mnistbench/internal/report"
	"github.com/quern/quern/internal/atomicfile"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// How many pictures of each kind a report shows.
const (
	shownMistakes = 120
	shownFilters  = 96
	shownImages   = 24
)

func (r *run) writeReport(ending string, done Event) error {
	page := report.Page{
		Title:  r.Recipe + " on " + r.dataName,
		Result: done.outcome(ending),
		Facts:  r.facts(done),
		Charts: r.charts(),
	}
	for _, flag := range slices.Sorted(maps.Keys(r.journal.Settings)) {
		page.Settings = append(page.Settings, report.Fact{Name: flag, Value: r.journal.Settings[flag]})
	}
	if r.model.Network.Kind == mlp.Classifier {
		if err := r.addMistakes(&page); err != nil {
			return err
		}
	}
	if !r.model.Table {
		if err := r.addPictures(&page); err != nil {
			return err
		}
	}
	html, err := page.HTML()
	if err != nil {
		return err
	}
	return atomicfile.Write(done.Report, html)
}

// addPictures adds the galleries that do not need labels.
func (r *run) addPictures(page *report.Page) error {
	if r.model.Network.Kind != mlp.Classifier {
		if err := r.addReconstructions(page); err != nil {
			return err
		}
	}
	page.Galleries = append(page.Galleries, r.filters())
	if r.model.Stack != nil {
		return r.addSamples(page)
	}
	return nil
}

func (r *run) facts(done Event) []report.Fact {
	machine := kernels.Describe()
	examples := fmt.Sprintf("%d for training and any validation, %d for testing", r.train.Len(), r.test.Len())
	facts := []report.Fact{
		{Name: "CPU", Value: strings.TrimSpace(machine.CPU + " " + runtime.GOARCH)},
		{Name: "Kernels", Value: machine.Kernels},
		{Name: "Threads", Value: fmt.Sprint(pool.Threads(r.Threads))},
		{Name: "Examples", Value: examples},
		{Name: "Data", Value: fmt.Sprint(r.model.Format)},
		{Name: "Whole run", Value: fmt.Sprintf("%.2f s", done.Seconds)},
	}
	for _, phase := range []string{"pretrain", "finetune", "train"} {
		var seconds, epochs float64
		for _, e := range r.journal.History {
			if e.Phase == phase && e.Event == "epoch" {
				seconds += e.Seconds
				epochs++
			}
		}
		if epochs > 0 {
			pace := fmt.Sprintf("%.0f in %.2f s, %.3f s each", epochs, seconds, seconds/epochs)
			facts = append(facts, report.Fact{Name: "Epochs to " + phase, Value: pace})
		}
	}
	return facts
}

func (r *run) charts() []report.Chart {
	pretraining := report.Chart{Title: "Pretraining: squared error per example"}
	errors := report.Chart{Title: "Errors on unseen examples"}
	trainErrors := report.Chart{Title: "Errors in training"}
	squared := report.Chart{Title: "Squared error per example"}
	loss := report.Chart{Title: "Cross-entropy per example"}
	for _, e := range r.journal.History {
		switch {
		case e.Event != "epoch":
		case e.Layer > 0:
			plot(&pretraining, fmt.Sprint("layer ", e.Layer), e.Epoch, e.ReconError)
		default:
			plot(&trainErrors, "training", e.Epoch, e.TrainErrors)
			plot(&errors, "validation", e.Epoch, e.ValidErrors)
			plot(&errors, "test", e.Epoch, e.TestErrors)
			plot(&squared, "training", e.Epoch, e.TrainReconError)
			plot(&squared, "test", e.Epoch, e.ReconError)
			plot(&loss, "training", e.Epoch, e.TrainLoss)
			plot(&loss, "validation", e.Epoch, e.ValidLoss)
			plot(&loss, "test", e.Epoch, e.TestLoss)
		}
	}
	charts := []report.Chart{pretraining, errors, trainErrors, squared, loss}
	return slices.DeleteFunc(charts, func(c report.Chart) bool { return c.Curves == nil })
}

func plot[V int | float64](c *report.Chart, curve string, epoch int, value *V) {
	if value != nil {
		c.Add(curve, epoch, float64(*value))
	}
}

func (r *run) gallery(title, note string) report.Gallery {
	return report.Gallery{Title: title, Note: note, Width: r.test.Width, Height: r.test.Height}
}

// testRows returns the listed test images as a network takes them.
func (r *run) testRows(examples ...int) mlp.Matrix {
	rows := kernels.NewMatrix[float32](len(examples), r.model.Network.Inputs())
	r.model.Inputs(r.test).Fill(rows, examples)
	return rows
}

func (r *run) firstTestRows() mlp.Matrix {
	examples := make([]int, min(shownImages, r.test.Len()))
	for i := range examples {
		examples[i] = i
	}
	return r.testRows(examples...)
}

func (r *run) addMistakes(page *report.Page) error {
	probabilities, err := r.model.Network.PredictAll(r.model.Inputs(r.test))
	if err != nil {
		return err
	}
	classes := make([]string, len(r.model.Classes))
	for class := range classes {
		classes[class] = r.model.Name(class)
	}
	page.Confusion = report.NewConfusion(classes)
	note := fmt.Sprintf("Under each: its label → the answer. The first %d at most are shown.", shownMistakes)
	mistakes := r.gallery("Misclassified test images", note)
	for i, label := range r.test.Labels {
		answer := kernels.ArgMax(probabilities.Row(i))
		page.Confusion.Counts[label][answer]++
		if answer != label && !r.model.Table && len(mistakes.Pictures) < shownMistakes {
			mistakes.Add(classes[label]+" → "+classes[answer], 0, 255/r.model.PixelScale, r.testRows(i).Row(0))
		}
	}
	page.Galleries = append(page.Galleries, mistakes)
	return nil
}

func (r *run) addReconstructions(page *report.Page) error {
	originals := r.firstTestRows()
	copies, err := r.model.Network.PredictAll(mlp.Rows(originals))
	if err != nil {
		return err
	}
	gallery := r.gallery("Reconstructions", "Each test image stands above its reconstruction.")
	for i := range originals.Rows {
		gallery.Add("", 0, 1, originals.Row(i), copies.Row(i))
	}
	page.Galleries = append(page.Galleries, gallery)
	return nil
}

func (r *run) filters() report.Gallery {
	const note = "The weights into each of the first units. Grey is zero, and white is positive."
	gallery := r.gallery("First-layer filters", note)
	weights := r.model.Network.Layers[0].Weights
	filters := kernels.NewMatrix[float32](min(shownFilters, weights.Cols), weights.Rows)
	kernels.Copy(filters, weights.T().RowRange(0, filters.Rows))
	for i := range filters.Rows {
		extent := max(slices.Max(filters.Row(i)), -slices.Min(filters.Row(i)), 1e-30)
		gallery.Add("", -extent, extent, filters.Row(i))
	}
	return gallery
}

func (r *run) addSamples(page *report.Page) error {
	m := r.model.Stack.Layers[0]
	steps := min(200, max(1, 1<<27/(m.Weights.Rows*m.Weights.Cols))) // about a tenth of a second
	samples, err := m.Gibbs(r.firstTestRows(), steps, uint64(r.Seed))
	if err != nil {
		return err
	}
	note := fmt.Sprintf("The first RBM's visible probabilities after %d Gibbs steps from those test images.", steps)
	gallery := r.gallery("Samples", note)
	for i := range samples.Rows {
		gallery.Add("", 0, 1, samples.Row(i))
	}
	page.Galleries = append(page.Galleries, gallery)
	return nil
}
