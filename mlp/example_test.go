package mlp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// A network learns exclusive or.
func Example() {
	x := kernels.View(4, 2, []float32{0, 0, 0, 1, 1, 0, 1, 1})
	data := mlp.Data{Inputs: mlp.Rows(x), Labels: []int{0, 1, 1, 0}}
	network, err := mlp.NewClassifier([]int{2, 8, 2}, kernels.HyperbolicTangent, 1)
	if err != nil {
		log.Fatal(err)
	}
	trainer, err := mlp.NewSGD(network, data, mlp.Data{}, mlp.Settings{Epochs: 500, Batch: 4, Rate: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	if err := trainer.Run(context.Background(), nil); err != nil {
		log.Fatal(err)
	}
	probabilities := kernels.NewMatrix[float32](4, 2)
	if err := network.Predict(probabilities, x); err != nil {
		log.Fatal(err)
	}
	for i := range x.Rows {
		fmt.Println(x.Row(i), kernels.ArgMax(probabilities.Row(i)))
	}
	// Output:
	// [0 0] 0
	// [0 1] 1
	// [1 0] 1
	// [1 1] 0
}

// A line is fitted to four points.
func ExampleNewRegressor() {
	x, y := kernels.View(4, 1, []float32{0, 1, 2, 3}), kernels.View(4, 1, []float32{1, 3, 5, 7})
	network, err := mlp.NewRegressor([]int{1, 1}, kernels.Linear, 1)
	if err != nil {
		log.Fatal(err)
	}
	data := mlp.Data{Inputs: mlp.Rows(x), Targets: y}
	trainer, err := mlp.NewTuner(network, data, mlp.TuneSettings{Epochs: 1, Batch: 4, Searches: 10})
	if err != nil {
		log.Fatal(err)
	}
	if err := trainer.Run(context.Background(), nil); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("y = %.2f·x + %.2f\n", network.Layers[0].Weights.At(0, 0), network.Layers[0].Bias[0])
	// Output: y = 2.00·x + 1.00
}
