package recipes

import (
	"fmt"
	"strings"

	"github.com/quern/quern/kernels"
)

// An Event is a line of a run's output. A field is nil or zero where it does not apply.
type Event struct {
	Event string `json:"event"` // epoch, validation or done
	Phase string `json:"phase,omitempty"`
	Layer int    `json:"layer,omitempty"`
	Epoch int    `json:"epoch,omitempty"`
	Step  int    `json:"step,omitempty"`

	Seconds     float64 `json:"seconds"`
	Evaluations int     `json:"evaluations,omitempty"`

	TrainLoss   *float64 `json:"train_loss,omitempty"`
	TrainErrors *int     `json:"train_errors,omitempty"`
	ValidLoss   *float64 `json:"valid_loss,omitempty"`
	ValidErrors *int     `json:"valid_errors,omitempty"`
	TestLoss    *float64 `json:"test_loss,omitempty"`
	TestErrors  *int     `json:"test_errors,omitempty"`

	TrainReconError *float64 `json:"train_recon_error,omitempty"`
	ReconError      *float64 `json:"recon_error,omitempty"`

	Precision    string `json:"precision,omitempty"`
	BestStep     int    `json:"best_step,omitempty"`
	TestExamples int    `json:"test_examples,omitempty"`
	Data         string `json:"data,omitempty"`
	Model        string `json:"model,omitempty"`
	Report       string `json:"report,omitempty"`

	examples string // the word for the test examples
}

// summary lists the event's figures.
func (e Event) summary() string {
	var facts []string
	add := func(format string, args ...any) { facts = append(facts, fmt.Sprintf(format, args...)) }
	if e.TrainLoss != nil {
		add("loss %.4f", *e.TrainLoss)
	}
	if e.TrainErrors != nil {
		add("%d training errors", *e.TrainErrors)
	}
	if e.ValidErrors != nil {
		add("%d validation errors", *e.ValidErrors)
	}
	if e.BestStep > 0 {
		facts[len(facts)-1] += fmt.Sprintf(" at step %d", e.BestStep)
	}
	if e.TestErrors != nil && e.TestExamples > 0 {
		percentRight := 100 - 100*float64(*e.TestErrors)/float64(e.TestExamples)
		add("%d test errors (%.2f%% right)", *e.TestErrors, percentRight)
	} else if e.TestErrors != nil {
		add("%d test errors", *e.TestErrors)
	}
	if e.ReconError != nil {
		add("reconstruction error %.3f", *e.ReconError)
	}
	if e.Evaluations > 0 {
		add("%d gradients", e.Evaluations)
	}
	return strings.Join(facts, ", ")
}

// outcome words the end of a run, which begins such as "done in".
func (e Event) outcome(ending string) string {
	return fmt.Sprintf("%s %.1f s%s: %s", ending, e.Seconds, e.reduced(), e.summary())
}

// reduced names a precision other than float32.
func (e Event) reduced() string {
	if PrecisionNamed(e.Precision) == kernels.Full {
		return ""
	}
	return " (" + e.Precision + ")"
}

// String words the event for people.
func (e Event) String() string {
	summary := e.summary()
	switch {
	case e.Event == "validation":
		return fmt.Sprintf("step %d: %s", e.Step, summary)
	case e.Event == "epoch" && e.Layer > 0:
		return fmt.Sprintf("layer %d, epoch %d: %.2f s, %s", e.Layer, e.Epoch, e.Seconds, summary)
	case e.Event == "epoch":
		return fmt.Sprintf("epoch %d: %.2f s, %s", e.Epoch, e.Seconds, summary)
	case e.Report != "":
		return fmt.Sprintf("%s\nmodel:  %s\nreport: %s", e.outcome("done in"), e.Model, e.Report)
	default:
		return fmt.Sprintf("%d %s of %s%s: %s", e.TestExamples, e.examples, e.Data, e.reduced(), summary)
	}
}

// An Observer is told how a run is going.
type Observer interface {
	Event(Event)
	// Progress says that a stage of the run has taken step of its steps.
	Progress(stage string, step, steps int)
	Notice(message string)
}
