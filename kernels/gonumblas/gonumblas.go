// Package gonumblas puts Quern's kernels behind gonum's BLAS interfaces. One call to [Use] speeds up
// gonum's mat and LAPACK; gorgonia takes gorgonia.Use(gonumblas.Implementation{}).
//
// All of real level 3 is Quern's, and the level 1 and 2 routines that LAPACK spends its time in.
// The other routines and very small operands stay with gonum wherever it gets them right, and so do
// bad arguments, which therefore panic with gonum's messages.
package gonumblas

import (
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
)

// Implementation is a BLAS for blas64.Use, blas32.Use and gorgonia.Use. It is safe for concurrent use.
type Implementation struct{ gonum.Implementation }

// Use makes Implementation the BLAS of gonum's blas64 and blas32. Call it before any goroutine uses those.
func Use() {
	blas64.Use(Implementation{})
	blas32.Use(Implementation{})
}
