package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/internal/console"
	"github.com/quern/quern/kernels"
)

// A guess is a class with its probability.
type guess struct {
	Label       trained.Label `json:"label"`
	Name        string        `json:"name,omitempty"`
	Probability float32       `json:"probability"`
}

func (g guess) class() string { return cmp.Or(g.Name, string(g.Label)) }

type prediction struct {
	Event string `json:"event"`
	File  string `json:"file"`
	Index *int   `json:"index,omitempty"`
	guess
	TrueLabel trained.Label `json:"true_label,omitempty"`
	TrueName  string        `json:"true_name,omitempty"`
	Seen      string        `json:"image,omitempty"`
	Top       []guess       `json:"top,omitempty"`           // the most probable first
	All       []guess       `json:"probabilities,omitempty"` // in the order of the model's classes

	probabilities []float32 // for --all. They take a tenth of All's memory, so that is set only to be printed
}

func (p *predictor) guessOf(class int, probability float32) guess {
	g := guess{Label: trained.Label(p.model.Classes[class]), Probability: probability}
	if p.model.ClassNames != nil {
		g.Name = p.model.Name(class)
	}
	return g
}

func (p *predictor) newPrediction(file string, probabilities []float32) prediction {
	best := kernels.ArgMax(probabilities)
	answer := prediction{Event: "prediction", File: file, guess: p.guessOf(best, probabilities[best])}
	if p.all {
		answer.probabilities = slices.Clone(probabilities)
	}
	for range p.top {
		best := kernels.ArgMax(probabilities)
		answer.Top = append(answer.Top, p.guessOf(best, probabilities[best]))
		probabilities[best] = -1
	}
	return answer
}

func (p *predictor) print(answers []prediction) {
	if p.csv {
		p.table = append(p.table, answers...)
		return
	}
	values := 1 + p.top
	if p.all {
		values += len(p.model.Classes)
	}
	err := writeRows(os.Stdout, len(answers), values, func(text *bytes.Buffer, first, end int) error {
		return p.format(text, answers[first:end])
	})
	p.out.err = cmp.Or(p.out.err, err)
}

// format adds the answers to text, in words or as JSON.
func (p *predictor) format(text *bytes.Buffer, answers []prediction) error {
	encoder := json.NewEncoder(text)
	all := make([]guess, len(answers[0].probabilities))
	for _, answer := range answers {
		for class, probability := range answer.probabilities {
			all[class] = p.guessOf(class, probability)
		}
		answer.All = all
		if !p.out.json {
			fmt.Fprintln(text, answer)
		} else if err := encoder.Encode(answer); err != nil {
			return err
		}
	}
	return nil
}

func (a prediction) index() string {
	if a.Index == nil {
		return ""
	}
	return strconv.Itoa(*a.Index)
}

// String has the answer in a line, and any other classes below it.
func (a prediction) String() string {
	text := a.File
	if a.Index != nil {
		text += " #" + a.index()
	}
	text += fmt.Sprintf(": %s (probability %.4f)", a.class(), a.Probability)
	if a.TrueLabel != "" {
		text += ", labelled " + cmp.Or(a.TrueName, string(a.TrueLabel))
	}
	list := func(head string, guesses []guess) {
		var items []string
		for _, g := range guesses {
			items = append(items, fmt.Sprintf("%s (%.4f)", g.class(), g.Probability))
		}
		if items != nil {
			text += "\n" + console.List(head, items)
		}
	}
	list("  then", a.Top[min(1, len(a.Top)):])
	list("  all:", a.All)
	return text
}

// A column is one of the CSV's, before those of --all.
type column struct {
	heading string
	cell    func(*prediction) string
}

func (p *predictor) columns() []column {
	hasNames := p.model.ClassNames != nil
	var columns []column
	addText := func(wanted bool, heading string, text func(*prediction) string) {
		if wanted {
			columns = append(columns, column{heading, text})
		}
	}
	addGuess := func(suffix string, of func(*prediction) guess) {
		addText(true, "label"+suffix, func(a *prediction) string { return string(of(a).Label) })
		addText(true, "probability"+suffix, func(a *prediction) string {
			return fmt.Sprintf("%.4f", of(a).Probability)
		})
		addText(hasNames, "name"+suffix, func(a *prediction) string { return of(a).Name })
	}
	addText(true, "file", func(a *prediction) string { return a.File })
	addText(true, "index", (*prediction).index)
	addGuess("", func(a *prediction) guess { return a.guess })
	isLabelled := slices.ContainsFunc(p.table, func(a prediction) bool { return a.TrueLabel != "" })
	addText(isLabelled, "true_label", func(a *prediction) string { return string(a.TrueLabel) })
	addText(isLabelled && hasNames, "true_name", func(a *prediction) string { return a.TrueName })
	for rank := 1; rank < p.top; rank++ {
		addGuess(fmt.Sprint("_", rank+1), func(a *prediction) guess { return a.Top[rank] })
	}
	return columns
}

func (p *predictor) printCSV() {
	if p.table == nil {
		return
	}
	columns := p.columns()
	var headings []string
	for _, c := range columns {
		headings = append(headings, c.heading)
	}
	if p.all {
		for _, label := range p.model.Classes {
			headings = append(headings, "p_"+label)
		}
	}
	err := writeCSV(os.Stdout, headings, len(p.table), func(line csvLine, row int) {
		answer := &p.table[row]
		for _, c := range columns {
			line.addText(c.cell(answer))
		}
		line.addNumbers(answer.probabilities)
	})
	p.out.err = cmp.Or(p.out.err, err)
}
