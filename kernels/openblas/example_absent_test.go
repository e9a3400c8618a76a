//go:build !openblas

package openblas_test

import (
	"fmt"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/quern/quern/kernels/openblas"
)

// Without the build tag, the error says what to do.
func ExampleLoad() {
	library, err := openblas.Load()
	if err != nil {
		fmt.Println(err)
		return
	}
	blas64.Use(library)
	// Output: this build has no OpenBLAS: install it (Debian: libopenblas-dev) and build with -tags openblas
}
