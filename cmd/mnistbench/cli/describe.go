package cli

import (
	"fmt"
	"strings"

	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/internal/console"
	"github.com/quern/quern/mlp"
)

// A modelEvent describes a model.
type modelEvent struct {
	Event       string            `json:"event"`
	File        string            `json:"file"`
	Kind        string            `json:"kind"`
	Widths      []int             `json:"widths"`
	Activations []string          `json:"activations"`
	Parameters  int               `json:"parameters"`
	CodeWidth   int               `json:"code_width,omitempty"`
	Data        string            `json:"data"`
	Labels      []trained.Label   `json:"labels,omitempty"`
	Names       []string          `json:"names,omitempty"`
	Metadata    map[string]string `json:"metadata"`
}

func describe(m trained.Model, file string) modelEvent {
	outline := m.Outline()
	e := modelEvent{
		Event:       "model",
		File:        file,
		Kind:        outline.Kind,
		Widths:      outline.Widths,
		Activations: outline.Activations,
		Data:        m.String(),
		Names:       m.ClassNames,
		Metadata:    m.Network.Meta,
	}
	for l, outputs := range e.Widths[1:] {
		e.Parameters += (e.Widths[l] + 1) * outputs
		if m.Stack != nil {
			e.Parameters += e.Widths[l] // the visible bias
		}
	}
	if m.Network.Kind == mlp.Classifier {
		e.Activations[len(e.Activations)-1] = "softmax"
	}
	if layers := m.CodeLayers(); layers > 0 {
		e.CodeWidth = e.Widths[layers]
	}
	for _, label := range m.Classes {
		e.Labels = append(e.Labels, trained.Label(label))
	}
	return e
}

func (e modelEvent) fields() []console.Field {
	layers := []string{fmt.Sprint(e.Widths[0])}
	for l, activation := range e.Activations {
		layers = append(layers, fmt.Sprint(e.Widths[l+1], " ", activation))
	}
	fields := []console.Field{
		{Name: "Kind", Value: e.Kind},
		{Name: "Layers", Value: strings.Join(layers, " → ")},
		{Name: "Parameters", Value: fmt.Sprint(e.Parameters)},
	}
	if e.CodeWidth > 0 {
		fields = append(fields, console.Field{Name: "Code", Value: console.Count(e.CodeWidth, "value")})
	}
	return append(fields, console.Field{Name: "Data", Value: e.Data})
}

func printModel(out *printer, path string) error {
	m, err := trained.Load(path)
	if err != nil {
		return err
	}
	e := describe(m, trained.Path(path))
	report(out, e, e.File+"\n"+console.Fields(e.fields()...))
	return nil
}
