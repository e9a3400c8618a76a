package weights_test

import (
	"fmt"
	"log"

	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
)

func ExampleTwin() {
	model := kernels.View(1, 2, []float32{1, 2})
	work := kernels.NewMatrix[float32](1, 2)
	twin, err := weights.NewTwin(weights.Set{work}, func(dst weights.Set) (weights.Set, error) {
		return append(dst, model), nil
	})
	if err != nil {
		log.Fatal(err)
	}
	model = kernels.View(1, 2, []float32{3, 4})
	fmt.Println(twin.Adopt())
	kernels.Scale(2, work.Row(0))
	fmt.Println(twin.Publish(), model.Row(0))
	// Output:
	// true <nil>
	// <nil> [6 8]
}
