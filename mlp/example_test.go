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
