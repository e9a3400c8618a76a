package mlp

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/quern/quern/internal/inputs"
	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
)

// Inputs are examples that can be had by number, so they need not be stored as floats.
type Inputs interface {
	// Size returns the number of examples and the width of each.
	Size() (examples, width int)
	// Fill writes the listed examples into the rows of dst. The values must be finite.
	// That of your own type is called only by the goroutine that uses the network or trainer.
	Fill(dst Matrix, examples []int)
}

// Rows returns the rows of m, which may be a transposed view, as Inputs, without copying them.
func Rows(m Matrix) Inputs { return rows{m} }

type rows struct{ m Matrix }

func init() { inputs.Share[rows]() }

func (r rows) Size() (examples, width int) { return r.m.Rows, r.m.Cols }

func (r rows) Fill(dst Matrix, examples []int) {
	for i, example := range examples {
		if r.m.IsTransposed() {
			kernels.Copy(dst.RowRange(i, i+1), r.m.RowRange(example, example+1))
		} else {
			copy(dst.Row(i), r.m.Row(example))
		}
	}
}

// Data is examples, with what a classifier or a regressor should answer for each.
type Data struct {
	Inputs Inputs
	Labels []int // a classifier's, from 0
	// Targets has a row for each of a regressor's examples, and may be any view. They are learnt as they are,
	// and the usual rates suit a mean of about 0 and a spread of about 1.
	Targets Matrix
}

// A truth is what the answers for some rows are held against.
type truth struct {
	labels []int  // a classifier's
	values Matrix // a regressor's targets, or an autoencoder's inputs
}

// A batch is reusable memory for some examples of a data set.
type batch struct {
	kind             Kind
	x                Matrix
	examples, labels []int // as long as the largest batch
	storage, targets Matrix
}

func (n *Network) newBatch(rows int) *batch {
	b := &batch{
		kind:     n.Kind,
		storage:  kernels.NewMatrix[float32](rows, n.Inputs()),
		examples: make([]int, rows),
		labels:   make([]int, rows),
	}
	b.targets = b.storage
	if n.Kind == Regressor {
		b.targets = kernels.NewMatrix[float32](rows, n.Outputs())
	}
	return b
}

// choose sizes the batch for the examples and takes their labels or targets. Filling x is left to the caller.
func (b *batch) choose(d Data, examples []int) {
	b.x = b.storage.RowRange(0, len(examples))
	copy(b.examples, examples)
	switch b.kind {
	case Classifier:
		for i, example := range examples {
			b.labels[i] = d.Labels[example]
		}
	case Regressor:
		rows{d.Targets}.Fill(b.targets, examples)
	}
}

// truth returns where that of a batch of so many rows is put.
func (b *batch) truth(rows int) truth { return truth{b.labels[:rows], b.targets.RowRange(0, rows)} }

// explain blames the data for a step that diverged on inputs that are not finite.
func (b *batch) explain(err error) error {
	if !errors.Is(err, ErrDiverged) {
		return err
	}
	if fault := checkFinite(b.x, 0); fault != nil {
		return fmt.Errorf("%w on a batch in which %w", ErrDiverged, fault)
	}
	return err
}

// CheckProbabilities returns an error that names the first value outside [0, 1], or a width other than the given one.
func CheckProbabilities(x Inputs, width int) error {
	if err := checkSize(x, width); err != nil {
		return err
	}
	var p pass
	count, _ := x.Size()
	for first := 0; first < count; first += chunkRows {
		chunk := p.fetch(x, first, min(first+chunkRows, count))
		if i, j := weights.FirstOutside(chunk, 0, 1); i >= 0 {
			return fmt.Errorf("row %d, column %d is %g, outside [0, 1]", first+i, j, chunk.At(i, j))
		}
	}
	return nil
}

func checkSize(x Inputs, want int) error {
	if x == nil {
		return errors.New("there are no examples")
	}
	count, width := x.Size()
	if count < 1 {
		return errors.New("there are no examples")
	}
	if r, ok := x.(rows); ok {
		return cmp.Or(checkWidth(width, want), r.m.Check())
	}
	return checkWidth(width, want)
}

func checkWidth(width, want int) error {
	if width != want {
		return fmt.Errorf("rows have a width of %d, but the model takes %d", width, want)
	}
	return nil
}

// checkFinite counts x's rows from first.
func checkFinite(x Matrix, first int) error {
	if i, j := weights.FirstOutside(x, -math.MaxFloat32, math.MaxFloat32); i >= 0 {
		return fmt.Errorf("row %d, column %d is %g", first+i, j, x.At(i, j))
	}
	return nil
}

func (n *Network) checkInputs(x Inputs) error {
	if err := checkSize(x, n.Inputs()); err != nil {
		return err
	}
	if r, ok := x.(rows); ok {
		return checkFinite(r.m, 0)
	}
	return nil
}

// checkData reports why n's loss cannot be computed on d.
func (n *Network) checkData(d Data) error {
	if n.Kind == Encoder {
		return errors.New("an encoder has no loss")
	}
	if n.Kind == Autoencoder {
		return CheckProbabilities(d.Inputs, n.Inputs())
	}
	if err := n.checkInputs(d.Inputs); err != nil {
		return err
	}
	count, _ := d.Inputs.Size()
	if n.Kind == Regressor {
		return n.checkTargets(d.Targets, count)
	}
	return n.checkLabels(d.Labels, count)
}

func (n *Network) checkTargets(targets Matrix, count int) error {
	if targets.Rows != count || targets.Cols != n.Outputs() {
		return fmt.Errorf("the targets are %d×%d, but there are %d rows and %d outputs",
			targets.Rows, targets.Cols, count, n.Outputs())
	}
	err := targets.Check()
	if err == nil {
		err = checkFinite(targets, 0)
	}
	if err != nil {
		return fmt.Errorf("in the targets, %w", err)
	}
	return nil
}

func (n *Network) checkLabels(labels []int, count int) error {
	if count != len(labels) {
		return fmt.Errorf("there are %d rows but %d labels", count, len(labels))
	}
	for i, label := range labels {
		if label < 0 || label >= n.Outputs() {
			return fmt.Errorf("row %d has the label %d, outside 0 to %d", i, label, n.Outputs()-1)
		}
	}
	return nil
}
