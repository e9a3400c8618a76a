package mlp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext/prng"

	"github.com/quern/quern/internal/course"
	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
)

// prepareFor makes n able to learn, unless the course has begun. It leaves a faulty network for the trainer to report.
func (n *Network) prepareFor(c *course.Course, seed uint64) {
	if c.Taken() == 0 && n.check() == nil {
		n.drawIdleLayers(uint32(seed))
	}
}

// drawIdleLayers gives Glorot and Bengio's weights to each hidden layer that no gradient would ever reach or set apart.
func (n *Network) drawIdleLayers(seed uint32) {
	rng := prng.NewMT19937()
	rng.Seed(uint64(seed))
	for l, layer := range n.Layers[:len(n.Layers)-1] {
		dead := layer.Activation == kernels.ReLU && slices.Max(layer.Bias) <= 0
		if weights.AreZero(layer.Weights) && (dead || weights.AreZero(n.Layers[l+1].Weights)) {
			layer.drawWeights(rng)
		}
	}
}

func (l *Layer) drawWeights(rng *prng.MT19937) {
	w := l.Weights
	bound := math.Sqrt(6 / float64(w.Rows+w.Cols))
	if l.Activation == kernels.Logistic {
		bound *= 4
	}
	row := make([]float32, w.Cols)
	for i := range w.Rows {
		for j := range row {
			uniform := float64(uint64(rng.Uint32()>>5)<<26|uint64(rng.Uint32()>>6)) * 0x1p-53
			row[j] = float32(bound * (2*uniform - 1))
		}
		kernels.Copy(w.RowRange(i, i+1), kernels.View(1, w.Cols, row))
	}
}
