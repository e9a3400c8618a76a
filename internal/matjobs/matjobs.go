// Package matjobs is typical work for gonum's mat and stat, for testing and timing the BLAS and LAPACK under them.
package matjobs

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// A Job is some work as a program would write it, with a new result each time.
type Job struct {
	Name string
	// Prepare makes the inputs, which are the same each time.
	Prepare func() Work
}

// A Work is a job with its inputs.
type Work struct {
	Inputs []*mat.Dense
	// Run panics if the computation fails, which on these inputs only a wrong library can cause.
	Run func() Result
}

// A Result is the outputs of a run.
type Result struct {
	real    [3]mat.Matrix
	complex [2]mat.CMatrix
}

func resultOf(outputs ...mat.Matrix) (r Result) {
	copy(r.real[:], outputs)
	return r
}

// Digest returns the sum of all magnitudes, which neither the order of vectors nor their signs change.
func (r Result) Digest() (sum float64) {
	add := func(rows, cols int, size func(i, j int) float64) {
		for i := range rows {
			for j := range cols {
				sum += size(i, j)
			}
		}
	}
	for _, m := range r.real {
		if m != nil {
			rows, cols := m.Dims()
			add(rows, cols, func(i, j int) float64 { return math.Abs(m.At(i, j)) })
		}
	}
	for _, m := range r.complex {
		if m != nil {
			rows, cols := m.Dims()
			add(rows, cols, func(i, j int) float64 { return cmplx.Abs(m.At(i, j)) })
		}
	}
	return sum
}

// Agree reports whether two digests differ by no more than rounding.
func Agree(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(a) }

func must(ok bool) {
	if !ok {
		panic("matjobs: a factorisation failed")
	}
}

func random(seed uint64, rows, cols int) *mat.Dense {
	rng := rand.New(rand.NewPCG(seed, 2))
	data := make([]float64, rows*cols)
	for i := range data {
		data[i] = rng.NormFloat64()
	}
	return mat.NewDense(rows, cols, data)
}

// definite returns a positive definite matrix with both its triangles.
func definite(n int) *mat.Dense {
	var a mat.Dense
	r := random(1, n, n)
	a.Add(r, r.T())
	for i := range n {
		a.Set(i, i, a.At(i, i)+4*math.Sqrt(float64(n))+4)
	}
	return &a
}

func asSymmetric(a *mat.Dense) *mat.SymDense {
	return mat.NewSymDense(a.RawMatrix().Rows, a.RawMatrix().Data)
}

func asVector(x []float64) mat.Matrix { return mat.NewVecDense(len(x), x) }
