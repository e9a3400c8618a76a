package mnist_test

import (
	"fmt"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mnist"
)

func ExampleScaled() {
	images := mnist.Images{Width: 2, Height: 1, Pixels: []byte{0, 255, 51, 102}, Labels: []int{0, 1}}
	batch := kernels.NewMatrix[float32](1, 2)
	mnist.Scaled{Images: images, Divisor: 255}.Fill(batch, []int{1})
	fmt.Printf("%.1f\n", batch.Row(0))
	// Output: [0.2 0.4]
}
