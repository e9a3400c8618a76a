package openblas_test

import (
	"fmt"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/quern/quern/kernels/openblas"
)

func ExampleLoad() {
	if library, err := openblas.Load(); err == nil {
		blas64.Use(library)
	}
	x := blas64.Vector{N: 2, Inc: 1, Data: []float64{3, 4}}
	fmt.Println(blas64.Dot(x, x))
	// Output: 25
}
