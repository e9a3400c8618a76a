//go:build openblas

package openblas

// #cgo LDFLAGS: -lopenblas
import "C"

import "gonum.org/v1/netlib/blas/netlib"

func load() (BLAS, error) { return netlib.Implementation{}, nil }
