//go:build openblas

package openblas

import (
	"testing"

	"gonum.org/v1/gonum/blas/testblas"
)

func TestGemm(t *testing.T) {
	library, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	testblas.TestDgemm(t, library)
}
