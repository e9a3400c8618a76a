package recipes

import (
	"path/filepath"

	"gonum.org/v1/gonum/stat"

	"github.com/quern/quern/cmd/mnistbench/internal/pca"
	"github.com/quern/quern/kernels"
)

// saveResults writes the model, its report and the run's summary, and returns the event that names them.
func (r *run) saveResults(state string) (Event, error) {
	done := Event{
		Event:        "done",
		Precision:    precisionName(r.engine.Precision),
		ValidErrors:  r.journal.Best.ValidErrors,
		BestStep:     r.journal.Best.Step,
		TestExamples: r.test.Len(),
		Data:         r.dataName,
		Model:        filepath.Join(r.dir, modelFile),
		Report:       filepath.Join(r.dir, reportFile),
	}
	if err := r.model.Save(done.Model); err != nil {
		return Event{}, err
	}
	r.model.Network.Engine.Precision = kernels.Full // the score is then what eval gives
	if err := scoreTest(&done, r.model.Network.Kind, r.model.Network, r.data(r.test)); err != nil {
		return Event{}, err
	}
	if r.Recipe == "autoencoder" {
		var err error
		if done.PCAError, err = r.pcaError(); err != nil {
			return Event{}, err
		}
	}
	done.Seconds = r.seconds()
	if err := r.writeReport(r.summary(state, done), done); err != nil {
		return Event{}, err
	}
	done.Seconds = r.seconds()
	return done, writeJSON(filepath.Join(r.dir, summaryFile), r.summary(state, done))
}

// pcaError returns the test error of as many of the training part's principal components as the code has units.
func (r *run) pcaError() (*float64, error) {
	widths := r.widths()
	components, err := pca.Fit(r.plainEngine(), r.model.Inputs(r.train), widths[len(widths)-1])
	if err != nil {
		return nil, err
	}
	squares, err := r.model.SquaredErrors(components, r.test)
	return new(stat.Mean(squares, nil)), err
}
