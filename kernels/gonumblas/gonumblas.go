// Package gonumblas puts Quern's kernels behind gonum's BLAS interfaces. One call to [Use] speeds up
// gonum's mat and stat; gorgonia takes gorgonia.Use(gonumblas.Implementation{}).
//
// All of level 3 is Quern's, real and complex, and the real level 1 and 2 routines that programs spend their time in.
// The other routines and very small operands stay with gonum wherever it gets them right, and so do
// bad arguments, which therefore panic with gonum's messages.
package gonumblas

import (
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/cblas128"
	"gonum.org/v1/gonum/blas/cblas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/gonumlapack"
	"github.com/quern/quern/kernels/internal/gonumargs"
)

type (
	float           = kernels.Float
	matrix[T float] = kernels.Matrix[T]
)

// Implementation is a BLAS in all four precisions, for gonum and gorgonia. It is safe for concurrent use.
type Implementation struct{ gonum.Implementation }

// Use makes Implementation the BLAS of gonum's blas64, blas32, cblas128 and cblas64, and
// [gonumlapack.Implementation] the LAPACK of its lapack64. Call it before any goroutine uses those.
func Use() {
	blas64.Use(Implementation{})
	blas32.Use(Implementation{})
	cblas128.Use(Implementation{})
	cblas64.Use(Implementation{})
	lapack64.Use(gonumlapack.Implementation{})
}

// SetThreads limits each later call of this BLAS and of [gonumlapack.Implementation] to n threads, the caller's among
// them. With 0, as at the start, a call may use GOMAXPROCS. It is safe at any time, and changes no result.
func SetThreads(n int) { gonumargs.Threads.Store(int64(max(n, 0))) }
