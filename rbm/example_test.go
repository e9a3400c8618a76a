package rbm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/rbm"
)

// An RBM learns two patterns, and completes a damaged one.
func Example() {
	patterns := kernels.View(2, 6, []float32{1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1})
	machine, err := rbm.New(6, 4, false, 1)
	if err != nil {
		log.Fatal(err)
	}
	settings := rbm.Published()
	settings.Epochs = 500
	trainer, err := rbm.NewTrainer(machine, mlp.Rows(patterns), settings)
	if err != nil {
		log.Fatal(err)
	}
	if err := trainer.Run(context.Background(), nil); err != nil {
		log.Fatal(err)
	}
	completed, err := machine.Reconstruct(kernels.View(1, 6, []float32{1, 0, 1, 0, 0, 0}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", completed.Row(0))
	// Output: [1 1 1 0 0 0]
}
