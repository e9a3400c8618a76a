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

func ExampleFormat() {
	set := &mnist.Set{Train: mnist.Images{Width: 2, Height: 1, Values: []float32{1.5, 900, 2.5, 1100}}, Table: true}
	meta := set.Format().Meta() // for the model's Meta
	format, err := mnist.ParseFormat(meta, 2, 0)
	fmt.Println(format, format.Scale.Offset, format.Scale.Span, err)
	// Output: 2 columns from 1.5 to 1100, no labels [2 1000] [0.5 100] <nil>
}
