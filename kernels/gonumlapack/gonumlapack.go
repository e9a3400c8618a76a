// Package gonumlapack puts Quern's factorisations behind gonum's lapack64. gonumblas.Use registers it, with the BLAS.
//
// Cholesky, LU, QR and LQ are Quern's, with their solves, inverses and condition estimates, and so are the
// eigenproblems and the SVD. The other routines and very small matrices stay with gonum. So do workspace queries, and
// bad arguments, which therefore panic with gonum's messages. Scratch memory is Quern's own, so the least work will do.
package gonumlapack

import (
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/gonumargs"
)

// Implementation is a LAPACK for lapack64.Use. It is safe for concurrent use.
type Implementation struct{ gonum.Implementation }

type matrix = kernels.Matrix[float64]

func engine() kernels.Engine[float64] { return gonumargs.Engine[float64]() }

// A call is one that Quern takes, unless it is declined. Each method
// looks at the size first, so that a small call pays for nothing else.
type call struct{ gonumargs.Call[float64] }

// query is the length of work that asks for the best one. Each method with a work length asks gonum so before it
// starts. That checks the options, and leaves the answer in work[0] as gonum does.
const query = -1

// work declines a query, and too little work.
func (c *call) work(work []float64, lwork, least int) {
	c.Require(lwork >= max(1, least) && len(work) >= lwork)
}
