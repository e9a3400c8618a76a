package differential

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// syev goes through lapack64, because mat uses only the upper triangle. It leaves the vectors in a.
func syev(job lapack.EVJob, ul blas.Uplo, a *mat.Dense) []float64 {
	n, _ := a.Dims()
	values, work := make([]float64, n), make([]float64, 70*n)
	if !lapack64.Syev(job, asSymmetric(ul, a), values, work, len(work)) {
		return nil
	}
	return values
}

// solveBy returns v·diag(values)⁻¹·uᵀ·b. It shows whether the vectors' small elements have their digits,
// whatever their signs, and whichever basis equal values have got.
func solveBy(u *mat.Dense, values []float64, v, b *mat.Dense) []float64 {
	shares, column := make([]dd, len(values)), widened(b.T())[0]
	for i, vector := range widened(u.T()) {
		if values[i] != 0 {
			shares[i] = dot(vector, column).div(exactly(values[i]))
		}
	}
	var x []float64
	for _, row := range widened(v) {
		x = append(x, dot(row, shares).high)
	}
	return x
}

func judgeEigenSym(t *verdict, a, b *mat.Dense, ul blas.Uplo) {
	t.Helper()
	want := symmetricValues(a)
	for _, job := range []lapack.EVJob{lapack.EVNone, lapack.EVCompute} {
		judge(t, fmt.Sprintf("job %c", job), a, likeTheMatrix, want, func(a *mat.Dense) []float64 {
			return syev(job, ul, a)
		})
	}
	judge(t, "solving", a, likeItsInverse, solution(a, b), func(a *mat.Dense) []float64 {
		values := syev(lapack.EVCompute, ul, a)
		if values == nil {
			return nil
		}
		return solveBy(a, values, a, b)
	})
}

func TestEigenSym(t *testing.T) {
	eachProblem(t, rarely, func(t *verdict, p problem) {
		ul := oneOf(p.rng, blas.Upper, blas.Lower)
		judgeEigenSym(t, mirrored(p.matrix(p.order, p.order, onBoth)), gaussian(p.rng, p.order, 1), ul)
	})
}

func judgeSVD(t *verdict, a, b *mat.Dense) {
	t.Helper()
	want := singularValues(a)
	for _, kind := range []mat.SVDKind{mat.SVDNone, mat.SVDThinU, mat.SVDThinV, mat.SVDFull} {
		judge(t, fmt.Sprint("kind ", kind), a, likeTheMatrix, want, func(a *mat.Dense) []float64 {
			var svd mat.SVD
			if !svd.Factorize(a, kind) {
				return nil
			}
			return svd.Values(nil)
		})
	}
	judge(t, "solving", a, likeItsInverse, solution(a, b), func(a *mat.Dense) []float64 {
		var svd mat.SVD
		if !svd.Factorize(a, mat.SVDThin) {
			return nil
		}
		var u, v mat.Dense
		svd.UTo(&u)
		svd.VTo(&v)
		return solveBy(&u, svd.Values(nil), &v, b)
	})
}

// anyShape returns the problem's order and a longer side, which is under or over the aspect at which QR comes first.
func (p problem) anyShape() (rows, cols int) {
	long := oneOf(p.rng, p.order, p.order*3/2, p.order*5/3+1, 3*p.order+60)
	if p.rng.IntN(3) == 0 {
		return p.order, long
	}
	return long, p.order
}

func TestSVD(t *testing.T) {
	eachProblem(t, rarely, func(t *verdict, p problem) {
		rows, cols := p.anyShape()
		judgeSVD(t, p.matrix(rows, cols, onRows, onColumns, onBoth), gaussian(p.rng, rows, 1))
	})
}

// matched puts values into the order of those that they are nearest to, taking the closest pairs first.
func matched(values, want []complex128) []complex128 {
	type pair struct {
		from, to int
		distance float64
	}
	var pairs []pair
	for from, value := range values {
		for to, other := range want {
			pairs = append(pairs, pair{from, to, cmplx.Abs(value - other)})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.distance, b.distance) })
	ordered := make([]complex128, len(want))
	taken, given := make([]bool, len(want)), make([]bool, len(want))
	for _, p := range pairs {
		if !taken[p.from] && !given[p.to] {
			ordered[p.to] = values[p.from]
			taken[p.from], given[p.to] = true, true
		}
	}
	return ordered
}

// worstResidual returns the largest element of a·v − λ·v, relative to the terms of its row for the vector's size.
func worstResidual(a mat.Matrix, values []complex128, vectors mat.CMatrix) (worst float64) {
	for k, value := range values {
		for i := range values {
			residual, terms := -value*vectors.At(i, k), cmplx.Abs(value)
			for j := range values {
				residual += complex(a.At(i, j), 0) * vectors.At(j, k)
				terms += math.Abs(a.At(i, j))
			}
			if residual != 0 {
				worst = max(worst, cmplx.Abs(residual)/terms)
			}
		}
	}
	return worst
}

func judgeEigen(t *verdict, a *mat.Dense) {
	t.Helper()
	want := generalValues(a)
	if want == nil {
		t.Fatal("the reference has not converged")
	}
	for _, kind := range []mat.EigenKind{mat.EigenNone, mat.EigenBoth} {
		judge(t, fmt.Sprint("kind ", kind), a, likeTheMatrix, want, func(a *mat.Dense) []complex128 {
			var eigen mat.Eigen
			if !eigen.Factorize(a, kind) {
				return nil
			}
			return matched(eigen.Values(nil), want)
		})
	}
	judge(t, "1 + residual", a, withoutDimensions, []float64{1, 1}, func(a *mat.Dense) []float64 {
		var eigen mat.Eigen
		if !eigen.Factorize(a, mat.EigenBoth) {
			return nil
		}
		var left, right mat.CDense
		eigen.VectorsTo(&right)
		eigen.LeftVectorsTo(&left)
		left.Conj(&left)
		values := eigen.Values(nil)
		return []float64{1 + worstResidual(a, values, &right), 1 + worstResidual(a.T(), values, &left)}
	})
}

func TestEigen(t *testing.T) {
	eachProblem(t, rarely, func(t *verdict, p problem) {
		judgeEigen(t, p.matrix(p.order, p.order, onRows, onColumns, onBoth, asSimilarity))
	})
}
