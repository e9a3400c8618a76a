package gonumlapack_test

import (
	"fmt"

	"gonum.org/v1/gonum/lapack"

	"github.com/quern/quern/kernels/gonumlapack"
)

// Most programs call gonumblas.Use, and then mat. The routines can also be called without registering them.
func ExampleImplementation() {
	const n = 30
	ones := make([]float64, n*n)
	for i := range ones {
		ones[i] = 1
	}
	values, work := make([]float64, n), make([]float64, 5*n)
	ok := gonumlapack.Implementation{}.Dgesvd(lapack.SVDNone, lapack.SVDNone, n, n, ones, n,
		values, nil, 1, nil, 1, work, len(work))
	fmt.Printf("%v %.6f\n", ok, values[:2])
	// Output: true [30.000000 0.000000]
}
