package recipes

import (
	"fmt"
	"strings"

	"github.com/quern/quern/internal/console"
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
	PCAError        *float64 `json:"pca_error,omitempty"` // the same for a PCA as wide as the code

	Precision    string `json:"precision,omitempty"`
	BestStep     int    `json:"best_step,omitempty"`
	TestExamples int    `json:"test_examples,omitempty"`
	Data         string `json:"data,omitempty"`
	Model        string `json:"model,omitempty"`
	Report       string `json:"report,omitempty"`

	Classes []ClassScore `json:"classes,omitempty"`

	example string // the word for a test example
}

// epochFacts lists the figures of a line of training, of which there may be many.
func (e Event) epochFacts() (facts []string) {
	if e.Event == "epoch" {
		facts = append(facts, fmt.Sprintf("%.2f s", e.Seconds))
	}
	if e.TrainLoss != nil {
		facts = append(facts, fmt.Sprintf("loss %.4f", *e.TrainLoss))
	}
	noun := "errors "
	for i, errors := range []*int{e.TrainErrors, e.ValidErrors, e.TestErrors} {
		if errors != nil {
			facts = append(facts, fmt.Sprintf("%s%d %s", noun, *errors, []string{"train", "valid", "test"}[i]))
			noun = ""
		}
	}
	if e.ReconError != nil {
		facts = append(facts, fmt.Sprintf("reconstruction error %.3f", *e.ReconError))
	}
	if e.Evaluations > 0 {
		facts = append(facts, fmt.Sprint(e.Evaluations, " gradients"))
	}
	return facts
}

// finalFacts lists a model's scores.
func (e Event) finalFacts() (facts []string) {
	if e.ValidErrors != nil {
		facts = append(facts, fmt.Sprintf("%d validation errors at step %d", *e.ValidErrors, e.BestStep))
	}
	if e.TestErrors != nil {
		percentRight := 100 - 100*float64(*e.TestErrors)/float64(e.TestExamples)
		facts = append(facts, fmt.Sprintf("%d test errors (%.2f%% right)", *e.TestErrors, percentRight))
	}
	if e.ReconError != nil {
		facts = append(facts, fmt.Sprintf("reconstruction error %.3f", *e.ReconError))
	}
	if e.PCAError != nil {
		facts = append(facts, fmt.Sprintf("against PCA's %.3f at that width", *e.PCAError))
	}
	return facts
}

// The states that a run ends in, and how its last line begins in each.
const finished, stopped = "done", "stopped"

var endings = map[string]string{finished: "done in", stopped: "stopped after"}

func (e Event) ending(state string) string {
	return fmt.Sprintf("%s %.1f s%s:", endings[state], e.Seconds, e.reduced())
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
	switch {
	case e.Event == "validation":
		return console.List(fmt.Sprintf("step %d:", e.Step), e.epochFacts())
	case e.Event == "epoch" && e.Layer > 0:
		return console.List(fmt.Sprintf("layer %d, epoch %d:", e.Layer, e.Epoch), e.epochFacts())
	case e.Event == "epoch":
		return console.List(fmt.Sprintf("epoch %d:", e.Epoch), e.epochFacts())
	case e.Report != "":
		outcome := console.List(e.ending(finished), e.finalFacts())
		return fmt.Sprintf("%s\nmodel:  %s\nreport: %s", outcome, e.Model, e.Report)
	}
	text := fmt.Sprintf("%s of %s%s: %s",
		console.Count(e.TestExamples, e.example), e.Data, e.reduced(), strings.Join(e.finalFacts(), ", "))
	if e.Classes != nil {
		text += "\n\n" + strings.TrimSpace(e.classTable())
	}
	return text
}

// An Observer is told how a run is going.
type Observer interface {
	Event(Event)
	// Progress says that a stage of the run has taken step of its steps. Both are 0 until it has taken one.
	Progress(stage string, step, steps int)
	Notice(message string)
}
