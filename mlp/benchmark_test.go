package mlp

import (
	"fmt"
	"testing"

	"github.com/quern/quern/internal/mnisttest"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mnist"
)

// Single predictions go through all of MNIST's test images in turn.
func BenchmarkPredict(b *testing.B) {
	images := mnist.Scaled{Images: mnisttest.Set(b).Test, Divisor: 256}
	x := kernels.NewMatrix[float32](images.Size())
	all := make([]int, images.Len())
	kernels.Stream(0).Permute(all)
	images.Fill(x, all)
	n := randomNetwork(Classifier, []int{784, 500, 10}, kernels.HyperbolicTangent, kernels.Linear)
	packed := must(n.Pack(kernels.Int8))
	for i, predict := range []func(dst, x Matrix) error{n.Predict, packed.Predict} {
		for _, rows := range []int{1, x.Rows} {
			b.Run(fmt.Sprint([]string{"float32", "int8"}[i], "/images=", rows), func(b *testing.B) {
				dst := kernels.NewMatrix[float32](rows, 10)
				for first := 0; b.Loop(); first = (first + rows) % x.Rows {
					must(0, predict(dst, x.RowRange(first, first+rows)))
				}
			})
		}
	}
}
