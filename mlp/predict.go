package mlp

import (
	"fmt"

	"github.com/quern/quern/kernels"
)

// Predict sets each row of dst to the network's answer for that row of x: a classifier's probabilities,
// an autoencoder's reconstruction or an encoder's code. Once warm it allocates nothing,
// and any number of goroutines may call it at once.
func (n *Network) Predict(dst, x Matrix) error {
	if err := checkWidth(x.Cols, n.Inputs()); err != nil {
		return err
	}
	if dst.Rows != x.Rows || dst.Cols != n.Outputs() {
		return fmt.Errorf("dst is %d×%d, not %d×%d", dst.Rows, dst.Cols, x.Rows, n.Outputs())
	}
	p := n.borrowPass(x.Rows)
	defer n.passes.Put(p)
	for first := 0; first < x.Rows; first += chunkRows {
		end := min(first+chunkRows, x.Rows)
		if checkFinite(x.RowRange(first, end)) != nil {
			return checkFinite(x)
		}
		n.answer(dst.RowRange(first, end), n.forward(p, x.RowRange(first, end)))
	}
	return nil
}

func (n *Network) borrowPass(rows int) *pass {
	rows = min(rows, chunkRows)
	if p, ok := n.passes.Get().(*pass); ok && p.outputs[0].Rows >= rows {
		return p
	}
	return n.newPass(rows)
}

func (n *Network) answer(dst, logits Matrix) {
	for i := range dst.Rows {
		switch n.Kind {
		case Classifier:
			kernels.Softmax(dst.Row(i), logits.Row(i))
		case Autoencoder:
			kernels.Sigmoid(dst.Row(i), logits.Row(i))
		case Encoder:
			copy(dst.Row(i), logits.Row(i))
		}
	}
}

// PredictAll is [Network.Predict] for all of x, into a new matrix.
func (n *Network) PredictAll(x Inputs) (Matrix, error) {
	if err := n.checkInputs(x); err != nil {
		return Matrix{}, err
	}
	count, _ := x.Size()
	dst := kernels.NewMatrix[float32](count, n.Outputs())
	return dst, eachChunk(Data{Inputs: x}, func(first int, b *batch) error { return n.Predict(dst.RowRange(first, first+b.x.Rows), b.x) })
}

// A Score says how well a network does on a data set.
type Score struct {
	Loss         float64 // the cross-entropy, per example
	Errors       int     // a classifier's wrong answers
	SquaredError float64 // an autoencoder's, summed over the inputs, per example
}

// Score measures a classifier or an autoencoder.
func (n *Network) Score(d Data) (Score, error) {
	if err := n.checkData(d); err != nil {
		return Score{}, err
	}
	count, _ := d.Inputs.Size()
	p := n.borrowPass(count)
	defer n.passes.Put(p)
	var s Score
	err := eachChunk(d, func(_ int, b *batch) error {
		logits := n.forward(p, b.x)
		loss, mistakes := n.loss(logits, b, 0)
		s.Loss, s.Errors = s.Loss+loss/float64(count), s.Errors+mistakes
		for i := 0; i < logits.Rows && n.Kind == Autoencoder; i++ {
			difference := logits.Row(i) // the gradient is the reconstruction minus the input
			s.SquaredError += n.Engine.Dot(difference, difference) / float64(count)
		}
		return nil
	})
	return s, err
}
