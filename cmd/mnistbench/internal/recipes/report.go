package recipes

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quern/quern/cmd/mnistbench/internal/report"
	"github.com/quern/quern/internal/atomicfile"
	"github.com/quern/quern/internal/console"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// How many pictures of each kind a report shows.
const (
	shownMistakes = 120
	shownFilters  = 96
	shownImages   = 24
)

func (r *run) writeReport(s Summary, done Event) (err error) {
	page := report.Page{
		Title:  r.Recipe + " on " + r.dataName,
		Result: done.ending(s.State) + " " + strings.Join(done.finalFacts(), ", "),
		Facts:  r.facts(s),
		Curves: r.learningCurves(done),
	}
	if r.Recipe == "autoencoder" && r.model.CodeLayers() > 0 {
		if page.Codes, err = r.codePlot(); err != nil {
			return err
		}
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

func (r *run) facts(s Summary) []report.Fact {
	examples := fmt.Sprintf("%d for training and any validation, %d for testing", r.train.Len(), r.test.Len())
	facts := []report.Fact{
		{Name: "CPU", Value: s.CPU},
		{Name: "Kernels", Value: s.Kernels},
		{Name: "Threads", Value: fmt.Sprint(s.Threads)},
		{Name: "Examples", Value: examples},
		{Name: "Data", Value: fmt.Sprint(r.model.Format)},
		{Name: "Whole run", Value: fmt.Sprintf("%.2f s", s.Seconds)},
	}
	addPace := func(name string, epochs int, each float64) {
		if epochs > 0 {
			pace := fmt.Sprintf("%d in %.2f s, %.3f s each", epochs, float64(epochs)*each, each)
			facts = append(facts, report.Fact{Name: name, Value: pace})
		}
	}
	addPace("Epochs of pretraining", s.PretrainEpochs, s.PretrainEpochSeconds)
	addPace("Epochs", s.Epochs, s.EpochSeconds)
	return facts
}

func (r *run) gallery(title, note string) report.Gallery {
	return report.Gallery{Title: title, Note: note, Width: r.test.Width, Height: r.test.Height}
}

func (r *run) firstTestRows() mlp.Matrix {
	return r.model.Rows(r.test.Slice(0, min(shownImages, r.test.Len())))
}

func (r *run) addMistakes(page *report.Page) error {
	answers, err := r.model.Answers(r.test)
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
		answer := answers[i]
		page.Confusion.Counts[label][answer]++
		if answer != label && !r.model.Table && len(mistakes.Pictures) < shownMistakes {
			image := r.model.Rows(r.test.Slice(i, i+1)).Row(0)
			mistakes.Add(classes[label]+" → "+classes[answer], 0, 255/r.model.PixelScale, image)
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
	top := r.model.Stack.Layers[len(r.model.Stack.Layers)-1]
	most := min(100, max(1, 1<<27/(top.Weights.Rows*top.Weights.Cols))) // about a tenth of a second
	samples, steps, err := r.model.Wander(r.firstTestRows(), most, uint64(r.Seed))
	if err != nil {
		return err
	}
	note := fmt.Sprintf("The visible probabilities after %s in the top RBM, from those test images.",
		console.Count(steps, "Gibbs step"))
	gallery := r.gallery("Samples", note)
	for i := range samples.Rows {
		gallery.Add("", 0, 1, samples.Row(i))
	}
	page.Galleries = append(page.Galleries, gallery)
	return nil
}
