package backend_test

import (
	"fmt"

	"github.com/quern/quern/cmd/mnistbench/internal/backend"
)

func ExampleLoad() {
	library, err := backend.Load("gonum")
	c := []float32{0}
	library.Single(false, true, 1, 1, 2, 1, []float32{1, 2}, 2, []float32{3, 4}, 2, 0, c, 1)
	fmt.Println(c, err)
	// Output: [11] <nil>
}
