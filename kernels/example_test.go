package kernels_test

import (
	"fmt"

	"github.com/quern/quern/kernels"
)

func ExampleMul() {
	a := kernels.View(2, 3, []float32{1, 2, 3, 4, 5, 6})
	c := kernels.NewMatrix[float32](2, 2)
	kernels.Mul(c, a, a.T())
	fmt.Println(c.Row(0), c.Row(1))
	// Output: [14 32] [32 77]
}

func ExampleEngine_GemmPacked() {
	engine := kernels.Engine[float64]{Threads: 1}
	weights := engine.Pack(kernels.View(2, 2, []float64{1, 2, 3, 4}))
	y := kernels.NewMatrix[float64](1, 2)
	for _, x := range [][]float64{{1, 0}, {1, 1}} {
		engine.GemmPacked(1, kernels.View(1, 2, x), weights, 0, y)
		fmt.Println(y.Row(0))
	}
	// Output:
	// [1 2]
	// [4 6]
}

func ExampleSoftmax() {
	row := []float32{1000, 1000, 1001}
	kernels.Softmax(row, row)
	fmt.Printf("%.3f\n", row)
	// Output: [0.212 0.212 0.576]
}
