package mlp

import (
	"cmp"
	"fmt"

	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
)

// Predict sets each row of dst to the network's answer for that row of x: a classifier's probabilities,
// an autoencoder's reconstruction, a regressor's values or an encoder's code. Either may be a transposed view,
// and an answer that is not finite is an error. Once warm it allocates nothing unless they overlap,
// and any number of goroutines may call it at once.
func (n *Network) Predict(dst, x Matrix) error {
	if err := n.check(); err != nil {
		return err
	}
	return n.predict(dst, x)
}

func (n *Network) predict(dst, x Matrix) error {
	if err := cmp.Or(x.Check(), dst.Check()); err != nil {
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
	s := survey{Network: n, count: x.Rows, x: x, dst: dst}
	return s.run()
}

// predict answers for the rows that are counted from first.
func (s *survey) predict(dst Matrix, p *pass, x Matrix, first int) error {
	if err := checkFinite(x, first); err != nil {
		return err
	}
	answers := s.answer(s.engine, p, x)
	for i := range answers.Rows {
		row := answers.Row(i)
		switch s.Kind {
		case Classifier:
			kernels.Softmax(row, row)
		case Autoencoder:
			kernels.Sigmoid(row, row)
		}
	}
	if err := checkFinite(answers, first); err != nil {
		overflow := fmt.Errorf("the network overflows: in its answers, %w", err)
		if s.packed != nil {
			return overflow
		}
		return cmp.Or(s.matrices().CheckFinite(), overflow)
	}
	kernels.Copy(dst, answers)
	return nil
}

// PredictAll is [Network.Predict] for all of x, into a new matrix.
func (n *Network) PredictAll(x Inputs) (Matrix, error) {
	if err := n.check(); err != nil {
		return Matrix{}, err
	}
	return n.predictAll(x)
}

func (n *Network) predictAll(x Inputs) (Matrix, error) {
	if err := checkSize(x, n.Inputs()); err != nil {
		return Matrix{}, err
	}
	count, _ := x.Size()
	s := survey{Network: n, count: count, data: Data{Inputs: x}, dst: kernels.NewMatrix[float32](count, n.Outputs())}
	return s.dst, s.run()
}

// A Score says how well a network does on a data set.
type Score struct {
	Loss         float64 // per example: the cross-entropy, or a regressor's squared error
	Errors       int     // a classifier's wrong answers
	SquaredError float64 // an autoencoder's or a regressor's, summed over the outputs, per example
}

// Score measures any network but an encoder. Weights or a loss that are not finite are an error.
func (n *Network) Score(d Data) (Score, error) {
	if err := n.checkWithValues(); err != nil {
		return Score{}, err
	}
	return n.score(d)
}

func (n *Network) score(d Data) (Score, error) {
	if err := n.checkData(d); err != nil {
		return Score{}, err
	}
	if n.Kind == Regressor && d.Targets.IsTransposed() {
		d.Targets = weights.Clone(d.Targets)
	}
	count, _ := d.Inputs.Size()
	s := survey{Network: n, count: count, data: d, scores: make([]Score, (count+chunkRows-1)/chunkRows)}
	if err := s.run(); err != nil {
		return Score{}, err
	}
	var total Score
	for _, sums := range s.scores {
		total.Loss += sums.Loss / float64(count)
		total.Errors += sums.Errors
		total.SquaredError += sums.SquaredError / float64(count)
	}
	return total, nil
}

// score sums over the rows that are counted from first.
func (s *survey) score(sums *Score, p *pass, x Matrix, first int) error {
	logits := s.answer(s.engine, p, x)
	sums.Loss, sums.Errors = s.loss(logits, s.truth(x, first))
	if !isFinite(sums.Loss) {
		return cmp.Or(checkFinite(x, first), fmt.Errorf("the network overflows: its loss is %g", sums.Loss))
	}
	switch s.Kind {
	case Regressor:
		sums.SquaredError = sums.Loss
	case Autoencoder:
		for i := range logits.Rows {
			difference := logits.Row(i) // the gradient is the reconstruction minus the input
			sums.SquaredError += s.engine.Dot(difference, difference)
		}
	}
	return nil
}

// truth returns that of the rows x, which are counted from first.
func (s *survey) truth(x Matrix, first int) truth {
	switch s.Kind {
	case Autoencoder:
		return truth{values: x}
	case Regressor:
		return truth{values: s.data.Targets.RowRange(first, first+x.Rows)}
	default:
		return truth{labels: s.data.Labels[first:][:x.Rows]}
	}
}
