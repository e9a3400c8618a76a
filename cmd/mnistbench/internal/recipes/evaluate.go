package recipes

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/internal/console"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

// A ClassScore says how a model does on one class. A share of nothing is nil.
type ClassScore struct {
	Label    trained.Label `json:"label"`
	Name     string        `json:"name,omitempty"`
	Examples int           `json:"examples"`

	Errors    *int     `json:"errors,omitempty"`
	Recall    *float64 `json:"recall,omitempty"`    // the share of its examples that get it as their answer
	Precision *float64 `json:"precision,omitempty"` // the share of those answers that are right
	F1        *float64 `json:"f1,omitempty"`

	SquaredError *float64 `json:"squared_error,omitempty"` // of its reconstructions
}

// Evaluate scores a model on a set that was loaded for it, apart from any rows that it was trained on.
func Evaluate(m trained.Model, set *mnist.Set, notify func(message string)) (e Event, err error) {
	if m.Network.Kind == mlp.Regressor {
		return Event{}, errors.New("a regressor is scored on real-valued targets, which only package mlp takes")
	}
	images, remark := m.Unseen(set.Test)
	scoreClasses := func() ([]ClassScore, error) { return copiesByClass(m, images, set.Classes) }
	if m.Network.Kind == mlp.Classifier {
		if images.Labels, err = m.Renumber(images.Labels, set.Classes); err != nil {
			return Event{}, fmt.Errorf("%s: %w", set.Name, err)
		}
		scoreClasses = func() ([]ClassScore, error) { return answersByClass(m, images) }
	}
	if remark != "" {
		notify(remark)
	}
	e = Event{Event: "done", Data: set.Name, TestExamples: images.Len(), example: m.Example()}
	e.Precision = precisionName(m.Precision())
	data := mlp.Data{Inputs: m.Inputs(images), Labels: images.Labels}
	if err := scoreTest(&e, m.Network.Kind, m.Runner(), data); err != nil {
		return Event{}, err
	}
	e.Classes, err = scoreClasses()
	return e, err
}

func scoreTest(e *Event, kind mlp.Kind, n trained.Runner, test mlp.Data) error {
	score, err := n.Score(test)
	e.TestLoss = &score.Loss
	if kind == mlp.Classifier {
		e.TestErrors = &score.Errors
	} else {
		e.ReconError = &score.SquaredError
	}
	return err
}

func newClassScores(m trained.Model, classes []string, labels []int) []ClassScore {
	scores := make([]ClassScore, len(classes))
	for class, label := range classes {
		scores[class] = ClassScore{Label: trained.Label(label), Name: m.NameOf(label)}
	}
	for _, class := range labels {
		scores[class].Examples++
	}
	return scores
}

func per(amount float64, count int) *float64 {
	if count == 0 {
		return nil
	}
	return new(amount / float64(count))
}

func answersByClass(m trained.Model, images mnist.Images) ([]ClassScore, error) {
	answers, err := m.Answers(images)
	if err != nil {
		return nil, err
	}
	given, right := make([]int, len(m.Classes)), make([]int, len(m.Classes))
	for i, answer := range answers {
		given[answer]++
		if answer == images.Labels[i] {
			right[answer]++
		}
	}
	scores := newClassScores(m, m.Classes, images.Labels)
	for class := range scores {
		s := &scores[class]
		s.Errors = new(s.Examples - right[class])
		s.Recall = per(float64(right[class]), s.Examples)
		s.Precision = per(float64(right[class]), given[class])
		s.F1 = per(2*float64(right[class]), s.Examples+given[class])
	}
	return scores, nil
}

func copiesByClass(m trained.Model, images mnist.Images, classes []string) ([]ClassScore, error) {
	if images.Labels == nil {
		return nil, nil
	}
	squares, err := m.SquaredErrors(m.Runner(), images)
	sums := make([]float64, len(classes))
	for i, square := range squares {
		sums[images.Labels[i]] += square
	}
	scores := newClassScores(m, classes, images.Labels)
	for class := range scores {
		scores[class].SquaredError = per(sums[class], scores[class].Examples)
	}
	return scores, err
}

func (e Event) classTable() string {
	rows := [][]string{{"class", "examples", "reconstruction error"}}
	if e.TestErrors != nil {
		rows[0] = []string{"class", "examples", "errors", "recall", "precision", "F1"}
	}
	for _, s := range e.Classes {
		row := []string{cmp.Or(s.Name, string(s.Label)), strconv.Itoa(s.Examples)}
		if e.TestErrors == nil {
			row = append(row, console.UnlessNil("%.3f", s.SquaredError))
		} else {
			row = append(row, console.UnlessNil("%d", s.Errors))
			for _, share := range []*float64{s.Recall, s.Precision, s.F1} {
				row = append(row, console.UnlessNil("%.4f", share))
			}
		}
		rows = append(rows, row)
	}
	return console.Table(rows)
}
