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
