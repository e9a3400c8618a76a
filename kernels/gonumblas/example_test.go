package gonumblas_test

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/quern/quern/kernels/gonumblas"
)

func ExampleUse() {
	gonumblas.Use()

	a := mat.NewDense(2, 2, []float64{1, 2, 3, 4})
	var square mat.Dense
	square.Mul(a, a)
	fmt.Println(square.RawMatrix().Data)
	// Output: [7 10 15 22]
}

// A server that runs many requests at once may want each of them to keep to its own goroutine.
func ExampleSetThreads() {
	gonumblas.Use()
	gonumblas.SetThreads(1)
	defer gonumblas.SetThreads(0)

	fmt.Println(mat.Det(mat.NewDense(2, 2, []float64{2, 0, 0, 2})))
	// Output: 4
}
