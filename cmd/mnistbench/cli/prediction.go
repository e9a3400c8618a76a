package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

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
}

func (p *predictor) newPrediction(file string, probabilities []float32) prediction {
	guessOf := func(class int) guess {
		g := guess{Label: trained.Label(p.model.Classes[class]), Probability: probabilities[class]}
		if p.model.ClassNames != nil {
			g.Name = p.model.Name(class)
		}
		return g
	}
	answer := prediction{Event: "prediction", File: file, guess: guessOf(kernels.ArgMax(probabilities))}
	if p.all {
		for class := range probabilities {
			answer.All = append(answer.All, guessOf(class))
		}
	}
	for range p.top {
		best := kernels.ArgMax(probabilities)
		answer.Top = append(answer.Top, guessOf(best))
		probabilities[best] = -1
	}
	return answer
}

func (p *predictor) print(answers []prediction) {
	switch {
	case p.csv:
		p.table = append(p.table, answers...)
	case p.out.json:
		reportAll(p.out, answers, "")
	default:
		texts := make([]string, len(answers))
		for i, answer := range answers {
			texts[i] = answer.String()
		}
		reportAll(p.out, answers, strings.Join(texts, "\n"))
	}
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

// A column is one of the CSV's.
type column struct {
	heading string
	cell    func(*prediction) string
}

func (p *predictor) columns() []column {
	hasNames := p.model.ClassNames != nil
	var columns []column
	addText := func(wanted bool, heading string, text func(*prediction) string) {
		if wanted {
			columns = append(columns, column{heading, func(a *prediction) string { return asText(text(a)) }})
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
	for class, label := range p.model.Classes {
		addText(p.all, "p_"+label, func(a *prediction) string { return shortest(a.All[class].Probability) })
	}
	return columns
}

func (p *predictor) printCSV() {
	if p.table == nil {
		return
	}
	columns := p.columns()
	w := csv.NewWriter(os.Stdout)
	row := make([]string, len(columns))
	for i, c := range columns {
		row[i] = c.heading
	}
	_ = w.Write(row) // the writer keeps its first error
	for answer := range p.table {
		for i, c := range columns {
			row[i] = c.cell(&p.table[answer])
		}
		_ = w.Write(row)
	}
	w.Flush()
	p.out.err = cmp.Or(p.out.err, w.Error())
}
