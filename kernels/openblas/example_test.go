//go:build openblas

package openblas_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/quern/quern/kernels/openblas"
)

func ExampleLoad() {
	library, err := openblas.Load()
	if err != nil {
		log.Fatal(err)
	}
	blas64.Use(library)
	x := blas64.Vector{N: 2, Inc: 1, Data: []float64{3, 4}}
	fmt.Printf("%g from %T\n", blas64.Dot(x, x), blas64.Implementation())
	// Output: 25 from netlib.Implementation
}
