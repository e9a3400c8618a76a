// Package matjobs is typical work for gonum/mat, for testing and timing the BLAS under it.
package matjobs

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// A Job computes one result. It panics if the computation fails, which on these matrices only a wrong BLAS can cause.
type Job struct {
	Name string
	Run  func() mat.Matrix
}

// New returns the jobs on well-conditioned n×n matrices.
func New(n int) []Job {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func() *mat.Dense {
		m := mat.NewDense(n, n, nil)
		m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
		return m
	}
	a, b := random(), random()
	for i := range n {
		a.Set(i, i, a.At(i, i)+3*math.Sqrt(float64(n)))
	}
	definite := mat.NewSymDense(n, nil)
	definite.SymOuterK(1, a)
	must := func(ok bool) {
		if !ok {
			panic("matjobs: a factorisation failed")
		}
	}
	return []Job{
		{"Mul", func() mat.Matrix {
			var product mat.Dense
			product.Mul(a, b)
			return &product
		}},
		{"SymOuterK", func() mat.Matrix {
			var outer mat.SymDense
			outer.SymOuterK(1, b)
			return &outer
		}},
		{"Cholesky", func() mat.Matrix {
			var cholesky mat.Cholesky
			must(cholesky.Factorize(definite))
			return cholesky.RawU()
		}},
		{"Solve", func() mat.Matrix {
			var x mat.Dense
			must(x.Solve(a, b) == nil)
			return &x
		}},
		{"QR", func() mat.Matrix {
			var qr mat.QR
			var r mat.Dense
			qr.Factorize(a)
			qr.RTo(&r)
			return &r
		}},
		{"SVD", func() mat.Matrix {
			var svd mat.SVD
			must(svd.Factorize(a, mat.SVDNone))
			return mat.NewVecDense(n, svd.Values(nil))
		}},
	}
}

// Agree reports whether two results differ by no more than rounding.
func Agree(a, b mat.Matrix) bool { return mat.EqualApprox(a, b, 1e-9) }
