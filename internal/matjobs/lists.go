package matjobs

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Usual returns the jobs that NumPy is compared on. Matrices are n×n, tall ones 20n×n/5, and stat.PC's 10n×n/2.
func Usual(n int) []Job {
	square := func(seed uint64) *mat.Dense { return random(seed, n, n) }
	tall := func() *mat.Dense { return random(1, 20*n, max(1, n/5)) }
	return []Job{
		{"Mul", func() Work {
			a, b := square(1), square(2)
			return work(mul(a, b), a, b)
		}},
		{"SymOuterK", func() Work { return symOuterK(square(1)) }},
		{"Cholesky", func() Work { return cholesky(definite(n)) }},
		{"Cholesky solve", func() Work { return choleskySolve(definite(n), random(2, n, 1)) }},
		{"Solve", func() Work { return solve(square(1), square(2)) }},
		{"Inverse", func() Work { return inverse(square(1)) }},
		{"QR", func() Work { return qr(square(1)) }},
		{"Least squares", func() Work { return solve(tall(), random(2, 20*n, 1)) }},
		{"SVD", func() Work { return svd(square(1), mat.SVDThin) }},
		{"Tall SVD", func() Work { return svd(tall(), mat.SVDThin) }},
		{"EigenSym", func() Work { return eigenSym(definite(n), true) }},
		{"Eigen", func() Work { return eigen(square(1), mat.EigenRight) }},
		{"stat.PC", func() Work { return principalComponents(random(1, 10*n, max(1, n/2))) }},
		{"Complex product", func() Work { return complexProduct(random(1, n, 2*n), random(2, n, 2*n)) }},
	}
}

// Lighter returns the kin of the usual jobs that have one right-hand side, or no vectors.
func Lighter(n int) []Job {
	return []Job{
		{"Solve, one vector", func() Work { return solve(random(1, n, n), random(2, n, 1)) }},
		{"SVD, values", func() Work { return svd(random(1, n, n), mat.SVDNone) }},
		{"EigenSym, values", func() Work { return eigenSym(definite(n), false) }},
		{"Eigen, values", func() Work { return eigen(random(1, n, n), mat.EigenNone) }},
	}
}

// Special returns jobs on n×n matrices that are mostly zeros, which gonum skips, and on triangular and
// graded ones. The units of a graded one rise evenly to 10⁴, which is the kind that takes the most QR sweeps.
func Special(n int) []Job {
	oneEachRow := func(column func(i int) int) *mat.Dense {
		m := mat.NewDense(n, n, nil)
		for i := range n {
			m.Set(i, column(i), float64(i+1))
		}
		return m
	}
	oneHot := func() *mat.Dense { return oneEachRow(func(i int) int { return i * i % n }) }
	diagonal := func() *mat.Dense { return oneEachRow(func(i int) int { return i }) }
	triangle := func() *mat.TriDense { return mat.NewTriDense(n, mat.Upper, definite(n).RawMatrix().Data) }
	graded := func(a *mat.Dense, rowPower float64) *mat.Dense {
		a.Apply(func(i, j int, x float64) float64 {
			return x * math.Pow(1e4, (rowPower*float64(i)+float64(j))/float64(n))
		}, a)
		return a
	}
	return []Job{
		{"Gaussian EigenSym", func() Work { return eigenSym(random(1, n, n), true) }},
		{"Graded EigenSym", func() Work { return eigenSym(graded(definite(n), 1), true) }},
		{"Graded SVD", func() Work { return svd(graded(random(1, n, n), 0), mat.SVDThin) }},
		{"One-hot·B", func() Work { return work(mul(oneHot(), random(2, n, n))) }},
		{"One-hotᵀ·B", func() Work { return work(mul(oneHot().T(), random(2, n, n))) }},
		{"Diagonal inverse", func() Work { return inverse(diagonal()) }},
		{"Diagonal Cholesky", func() Work { return cholesky(diagonal()) }},
		{"Diagonal solve", func() Work { return solve(diagonal(), random(2, n, n)) }},
		{"Diagonal QR", func() Work { return qr(diagonal()) }},
		{"Diagonal SVD", func() Work { return svd(diagonal(), mat.SVDThin) }},
		{"Diagonal EigenSym", func() Work { return eigenSym(diagonal(), true) }},
		{"Diagonal Eigen", func() Work { return eigen(diagonal(), mat.EigenRight) }},
		{"Triangle·B", func() Work { return work(mul(triangle(), random(2, n, n))) }},
		{"Triangle·3 vectors", func() Work { return work(mul(triangle(), random(2, n, 3))) }},
		{"Cholesky, 3 vectors", func() Work { return choleskySolve(definite(n), random(2, n, 3)) }},
		{"Triangle inverse", func() Work {
			t := triangle()
			return work(func() Result {
				var x mat.TriDense
				must(x.InverseTri(t) == nil)
				return resultOf(&x)
			})
		}},
	}
}

// Lopsided returns jobs on a matrix A that may be far from square.
func Lopsided(rows, cols int) []Job {
	a := func() *mat.Dense { return random(1, rows, cols) }
	short := min(rows, cols)
	// The long side of a product is on the inside, or there is just one.
	along := func(m *mat.Dense) mat.Matrix {
		if rows > cols {
			return m.T()
		}
		return m
	}
	jobs := []Job{
		{"A·x", func() Work { return mulVec(a(), cols) }},
		{"Aᵀ·x", func() Work { return mulVec(a().T(), rows) }},
		{"RankOne", func() Work { return rankOne(a()) }},
		{"Small·long", func() Work { return work(mul(random(2, short, short), along(a()))) }},
		{"Gram", func() Work {
			m := along(a())
			return work(mul(m, m.T()))
		}},
		{"Transpose", func() Work {
			m := a()
			return work(func() Result { return resultOf(mat.DenseCopyOf(m.T())) })
		}},
		{"Many solves", func() Work { return choleskySolve(definite(short), random(2, short, max(rows, cols))) }},
		{"Least squares", func() Work { return leastSquares(a()) }},
		{"SVD", func() Work { return svd(a(), mat.SVDThin) }},
		{"SVD, values", func() Work { return svd(a(), mat.SVDNone) }},
		{"Complex product", func() Work { return complexProduct(random(1, rows, 2*cols), random(2, cols, 2*short)) }},
	}
	if rows <= cols {
		return jobs
	}
	return append(jobs,
		Job{"Solve", func() Work { return solve(a(), random(2, rows, 1)) }},
		Job{"stat.PC", func() Work { return principalComponents(a()) }},
		Job{"Covariance", func() Work {
			m := a()
			return work(func() Result {
				var covariance mat.SymDense
				stat.CovarianceMatrix(&covariance, m, nil)
				return resultOf(&covariance)
			})
		}})
}

func mulVec(a mat.Matrix, length int) Work {
	x := random(2, length, 1).ColView(0)
	return work(func() Result {
		var y mat.VecDense
		y.MulVec(a, x)
		return resultOf(&y)
	})
}

func rankOne(a *mat.Dense) Work {
	rows, cols := a.Dims()
	x, y := random(2, rows, 1).ColView(0), random(3, cols, 1).ColView(0)
	sum := mat.NewDense(rows, cols, nil)
	return work(func() Result {
		sum.RankOne(a, 2, x, y)
		return resultOf(sum)
	})
}

// leastSquares goes through lapack64, because for a wide matrix mat forms all of Q.
func leastSquares(a *mat.Dense) Work {
	rows, cols := a.Dims()
	b := random(2, max(rows, cols), 1)
	return work(func() Result {
		factors, x := mat.DenseCopyOf(a), mat.DenseCopyOf(b)
		size := []float64{0}
		lapack64.Gels(blas.NoTrans, factors.RawMatrix(), x.RawMatrix(), size, -1)
		scratch := make([]float64, int(size[0]))
		must(lapack64.Gels(blas.NoTrans, factors.RawMatrix(), x.RawMatrix(), scratch, len(scratch)))
		return resultOf(x.Slice(0, cols, 0, 1))
	})
}
