// Package openblas offers the system's OpenBLAS, through gonum's netlib, for comparison with Quern's kernels.
//
// It needs cgo, the library (Debian: libopenblas-dev) and the build tag openblas.
// Without the tag, [Load] says so.
package openblas

import "gonum.org/v1/gonum/blas"

// BLAS is the real routines of both precisions.
type BLAS interface {
	blas.Float32
	blas.Float64
}

// Load returns OpenBLAS, or an error that says how to build it in.
func Load() (BLAS, error) { return load() }
