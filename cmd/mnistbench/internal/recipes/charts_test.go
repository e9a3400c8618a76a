package recipes

import (
	"fmt"
	"testing"

	"github.com/quern/quern/internal/chart"
	"github.com/quern/quern/mnist"
)

func TestErrorsAreRatesOfTheirOwnPartOnOneChart(t *testing.T) {
	rows := func(count int) mnist.Images { return mnist.Images{Width: 1, Height: 1, Pixels: make([]byte, count)} }
	r := run{Descent: &Descent{}, train: rows(600), valid: rows(100), test: rows(50)}
	r.journal.History = []Event{
		{Event: "epoch", Epoch: 1, TrainErrors: new(50), ValidErrors: new(20)},
		{Event: "epoch", Epoch: 2, TrainErrors: new(25), ValidErrors: new(30)},
	}
	r.journal.Best = r.journal.History[0]
	panels := r.learningCurves(Event{TestErrors: new(4)})
	const want = "[{training 1 [1 2] [10 5]} {validation 2 [1 2] [20 30]} {test 0 [1] [8]}]"
	if got := fmt.Sprint(panels[0].(chart.Curves).Series); len(panels) != 1 || got != want {
		t.Errorf("%d charts begin with %s, want %s", len(panels), got, want)
	}
}
