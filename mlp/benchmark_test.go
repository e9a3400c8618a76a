package mlp

import (
	"fmt"
	"testing"

	"github.com/quern/quern/internal/mnisttest"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mnist"
)

// Single predictions go through all of MNIST's test images in turn. The dense ones have noise in place of their zeros.
func BenchmarkPredict(b *testing.B) {
	images := mnist.Scaled{Images: mnisttest.Set(b).Test, Divisor: 256}
	x := kernels.NewMatrix[float32](images.Size())
	all := make([]int, images.Len())
	kernels.Stream(0).Permute(all)
	images.Fill(x, all)
	n := randomNetwork(Classifier, []int{784, 500, 10}, kernels.HyperbolicTangent, kernels.Linear)
	packed := must(n.Pack(kernels.Int8))
	dense := kernels.NewMatrix[float32](x.Rows, x.Cols)
	kernels.Stream(1).AddNormal(dense, x, 0.01)
	for _, c := range []struct {
		name    string
		predict func(dst, x Matrix) error
		x       Matrix
	}{{"float32", n.Predict, x}, {"dense", n.Predict, dense}, {"int8", packed.Predict, x}} {
		for _, rows := range []int{1, x.Rows} {
			b.Run(fmt.Sprint(c.name, "/images=", rows), func(b *testing.B) {
				dst := kernels.NewMatrix[float32](rows, 10)
				for first := 0; b.Loop(); first = (first + rows) % x.Rows {
					must(0, c.predict(dst, c.x.RowRange(first, first+rows)))
				}
			})
		}
	}
}
