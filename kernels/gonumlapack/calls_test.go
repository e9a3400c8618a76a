package gonumlapack

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/mat"
)

// These call the routines on a copy of a matrix, and unpack what they return.

// ample is enough work for any of them.
func ample(a mat.Matrix) []float64 {
	m, n := a.Dims()
	return make([]float64, 5*(m+n))
}

// padded returns a copy whose stride is more than its width.
func padded(a mat.Matrix) (clone *mat.Dense, data []float64, stride int) {
	m, n := a.Dims()
	clone = mat.NewDense(m, n+3, nil).Slice(0, m, 0, n).(*mat.Dense)
	clone.Copy(a)
	return clone, clone.RawMatrix().Data, n + 3
}

func part(a mat.Matrix, keep func(i, j int) bool) *mat.Dense {
	var kept mat.Dense
	kept.Apply(func(i, j int, x float64) float64 {
		if keep(i, j) {
			return x
		}
		return 0
	}, a)
	return &kept
}

func upperPart(a mat.Matrix) *mat.Dense { return part(a, func(i, j int) bool { return j >= i }) }

type decomposition struct {
	values, imaginary []float64
	left, right       *mat.Dense // the vectors, as columns
	ok                bool
}

func syev(impl lapack.Float64, job lapack.EVJob, ul blas.Uplo, a mat.Matrix) decomposition {
	n, _ := a.Dims()
	vectors, data, stride := padded(a)
	values, work := make([]float64, n), ample(a)
	ok := impl.Dsyev(job, ul, n, data, stride, values, work, len(work))
	return decomposition{values: values, left: vectors, right: vectors, ok: ok}
}

func gesvd(impl lapack.Float64, jobU, jobV lapack.SVDJob, a mat.Matrix) decomposition {
	m, n := a.Dims()
	count := min(m, n)
	width := func(job lapack.SVDJob, length int) int {
		if job == lapack.SVDAll {
			return length
		}
		return count
	}
	_, data, stride := padded(a)
	u, uData, uStride := padded(random(4, m, width(jobU, m)))
	vt, vtData, vtStride := padded(random(5, width(jobV, n), n))
	values, work := make([]float64, count), ample(a)
	ok := impl.Dgesvd(jobU, jobV, m, n, data, stride, values, uData, uStride, vtData, vtStride, work, len(work))
	return decomposition{values: values, left: u, right: mat.DenseCopyOf(vt.T()), ok: ok}
}

func geev(impl lapack.Float64, jobLeft lapack.LeftEVJob, jobRight lapack.RightEVJob, a mat.Matrix) decomposition {
	n, _ := a.Dims()
	_, data, stride := padded(a)
	left, leftData, _ := padded(a)
	right, rightData, _ := padded(a)
	re, im, work := make([]float64, n), make([]float64, n), ample(a)
	first := impl.Dgeev(jobLeft, jobRight, n, data, stride, re, im,
		leftData, stride, rightData, stride, work, len(work))
	return decomposition{re, im, left, right, first == 0}
}

// qr returns the thin factors, by way of the transpose's LQ factorisation if asked.
func qr(impl lapack.Float64, a mat.Matrix, byLQ bool) (q, r mat.Matrix) {
	m, n := a.Dims()
	k := min(m, n)
	tau, work := make([]float64, k), ample(a)
	if byLQ {
		packed, data, stride := padded(a.T())
		impl.Dgelqf(n, m, data, stride, tau, work, len(work))
		r = upperPart(packed.Slice(0, n, 0, k).T())
		impl.Dorglq(k, m, k, data, stride, tau, work, len(work))
		return packed.Slice(0, k, 0, m).T(), r
	}
	packed, data, stride := padded(a)
	impl.Dgeqrf(m, n, data, stride, tau, work, len(work))
	r = upperPart(packed.Slice(0, k, 0, n))
	impl.Dorgqr(m, k, k, data, stride, tau, work, len(work))
	return packed.Slice(0, m, 0, k), r
}

func getrf(impl lapack.Float64, a mat.Matrix) (packed *mat.Dense, pivots []int, ok bool) {
	m, n := a.Dims()
	packed, data, stride := padded(a)
	pivots = make([]int, min(m, n))
	return packed, pivots, impl.Dgetrf(m, n, data, stride, pivots)
}
