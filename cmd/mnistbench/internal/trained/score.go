package trained

import (
	"errors"
	"fmt"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

// ErrNoLabels is for data that a classifier is to learn from or be scored on.
var ErrNoLabels = errors.New("it has no labels, so it can only be given to predict; " +
	"if a CSV file has them, say where with --label")

// Renumber matches a set's classes with the model's by their labels.
func (m Model) Renumber(labels []int, classes []string) ([]int, error) {
	if labels == nil {
		return nil, ErrNoLabels
	}
	own := make([]int, len(classes))
	for i, class := range classes {
		own[i] = m.Class(class)
	}
	renumbered := make([]int, len(labels))
	for i, label := range labels {
		renumbered[i] = own[label]
		if renumbered[i] < 0 {
			return nil, fmt.Errorf("example %d has the label %q, which the model does not know", i, classes[label])
		}
	}
	return renumbered, nil
}

// NameOf returns what a label stands for, or "" unless the model has a name for it.
func (m Model) NameOf(label string) string {
	if class := m.Class(label); class >= 0 && m.ClassNames != nil {
		return m.Name(class)
	}
	return ""
}

// Rows returns all the images as the network takes them.
func (m Model) Rows(images mnist.Images) mlp.Matrix {
	rows := kernels.NewMatrix[float32](m.Inputs(images).Size())
	examples := make([]int, rows.Rows)
	for i := range examples {
		examples[i] = i
	}
	m.Inputs(images).Fill(rows, examples)
	return rows
}

// Answers returns the class that a classifier gives each image.
func (m Model) Answers(images mnist.Images) ([]int, error) {
	probabilities, err := m.Runner().PredictAll(m.Inputs(images))
	answers := make([]int, probabilities.Rows)
	for i := range answers {
		answers[i] = kernels.ArgMax(probabilities.Row(i))
	}
	return answers, err
}

// SquaredErrors returns how far the copier's answer lies from each image.
func (m Model) SquaredErrors(copier Runner, images mnist.Images) (squares []float64, err error) {
	const atOnce = 2048 // which bounds the memory
	for first := 0; first < images.Len(); first += atOnce {
		originals := m.Rows(images.Slice(first, min(first+atOnce, images.Len())))
		copies, err := copier.PredictAll(mlp.Rows(originals))
		if err != nil {
			return nil, err
		}
		squares = append(squares, SquaredDistances(copies, originals)...)
	}
	return squares, nil
}

// SquaredDistances returns how far each copy lies from its original.
func SquaredDistances(copies, originals mlp.Matrix) []float64 {
	squares := make([]float64, copies.Rows)
	for i := range squares {
		squares[i] = kernels.SquaredDistance(copies.Row(i), originals.Row(i))
	}
	return squares
}
