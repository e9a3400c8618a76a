package mlp

import (
	"cmp"
	"fmt"

	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
)

// Predict sets each row of dst to the network's answer for that row of x: a classifier's probabilities,
// an autoencoder's reconstruction or an encoder's code. Either may be a transposed view, and an answer that is
// not finite is an error. Once warm it allocates nothing unless they overlap,
// and any number of goroutines may call it at once.
func (n *Network) Predict(dst, x Matrix) error {
	if err := cmp.Or(n.check(), x.Check(), dst.Check()); err != nil {
		return err
	}
	if err := checkWidth(x.Cols, n.Inputs()); err != nil {
		return err
	}
	if dst.Rows != x.Rows || dst.Cols != n.Outputs() {
		return fmt.Errorf("dst is %d×%d, not %d×%d", dst.Rows, dst.Cols, x.Rows, n.Outputs())
	}
	if x.Rows > chunkRows && dst.Overlaps(x) {
		x = weights.Clone(x) // one chunk's answers could overwrite the next one's inputs
	}
	for first := 0; first < x.Rows; first += chunkRows {
		end := min(first+chunkRows, x.Rows)
		if err := n.predictChunk(dst.RowRange(first, end), x.RowRange(first, end), first); err != nil {
			return err
		}
	}
	return nil
}

// predictChunk answers for the rows that are counted from first.
func (n *Network) predictChunk(dst, x Matrix, first int) error {
	if err := checkFinite(x, first); err != nil {
		return err
	}
	p := n.borrowPass(x.Rows)
	defer n.passes.Put(p)
	answers := n.forward(p, p.plain(x))
	for i := range answers.Rows {
		row := answers.Row(i)
		switch n.Kind {
		case Classifier:
			kernels.Softmax(row, row)
		case Autoencoder:
			kernels.Sigmoid(row, row)
		}
	}
	if err := checkFinite(answers, first); err != nil {
		return cmp.Or(n.matrices().CheckFinite(), fmt.Errorf("the network overflows: in its answers, %w", err))
	}
	kernels.Copy(dst, answers)
	return nil
}

func (n *Network) borrowPass(rows int) *pass {
	rows = min(rows, chunkRows)
	if p, ok := n.passes.Get().(*pass); ok && p.fits(n, rows) {
		return p
	}
	return n.newPass(rows)
}

// PredictAll is [Network.Predict] for all of x, into a new matrix.
func (n *Network) PredictAll(x Inputs) (Matrix, error) {
	if err := n.check(); err != nil {
		return Matrix{}, err
	}
	if err := checkSize(x, n.Inputs()); err != nil {
		return Matrix{}, err
	}
	count, _ := x.Size()
	dst := kernels.NewMatrix[float32](count, n.Outputs())
	return dst, eachChunk(Data{Inputs: x}, func(first int, b *batch) error {
		return n.predictChunk(dst.RowRange(first, first+b.x.Rows), b.x, first)
	})
}

// A Score says how well a network does on a data set.
type Score struct {
	Loss         float64 // the cross-entropy, per example
	Errors       int     // a classifier's wrong answers
	SquaredError float64 // an autoencoder's, summed over the inputs, per example
}

// Score measures a classifier or an autoencoder. Weights or a loss that are not finite are an error.
func (n *Network) Score(d Data) (Score, error) {
	if err := n.check(); err != nil {
		return Score{}, err
	}
	if err := cmp.Or(n.matrices().CheckFinite(), n.checkData(d)); err != nil {
		return Score{}, err
	}
	count, _ := d.Inputs.Size()
	p := n.borrowPass(count)
	defer n.passes.Put(p)
	var s Score
	err := eachChunk(d, func(first int, b *batch) error {
		logits := n.forward(p, b.x)
		loss, mistakes := n.loss(logits, b, 0)
		if !isFinite(loss) {
			return cmp.Or(checkFinite(b.x, first), fmt.Errorf("the network overflows: its loss is %g", loss))
		}
		s.Loss += loss / float64(count)
		s.Errors += mistakes
		if n.Kind != Autoencoder {
			return nil
		}
		for i := range logits.Rows {
			difference := logits.Row(i) // the gradient is the reconstruction minus the input
			s.SquaredError += n.Engine.Dot(difference, difference) / float64(count)
		}
		return nil
	})
	if err != nil {
		return Score{}, err
	}
	return s, nil
}
