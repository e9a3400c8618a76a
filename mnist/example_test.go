package mnist_test

import (
	"fmt"
	"log"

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

// A layer that was trained on a grid's 4 inputs becomes one on the 16 pixels.
func ExampleGrid_Fold() {
	images := mnist.Scaled{Width: 4, Height: 4, Pixels: make([]byte, 3*16), Divisor: 255}
	for i := range images.Pixels {
		images.Pixels[i] = byte(i * i)
	}
	grid, err := mnist.NewGrid(images, 2)
	if err != nil {
		log.Fatal(err)
	}
	examples, inputs := mnist.Gridded{Grid: grid, Images: images}.Size()
	weights, _ := grid.Fold(kernels.NewMatrix[float32](inputs, 10), make([]float32, 10))
	fmt.Println(examples, inputs, weights.Rows, weights.Cols)
	// Output: 3 4 16 10
}
