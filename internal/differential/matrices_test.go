package differential

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A structure makes square matrices of one kind, whose elements are in the same units.
type structure struct {
	name string
	make func(rng *rand.Rand, n int) *mat.Dense
}

var structures = []structure{
	{"Gaussian", func(rng *rand.Rand, n int) *mat.Dense { return gaussian(rng, n, n) }},
	{"covariance", func(rng *rand.Rand, n int) *mat.Dense { return gram(gaussian(rng, 4*n, n)) }},
	{"covariance of few samples", func(rng *rand.Rand, n int) *mat.Dense { return gram(gaussian(rng, 1+n/2, n)) }},
	{"autocorrelation", func(rng *rand.Rand, n int) *mat.Dense {
		decay := 1 - rng.Float64()/2
		return filled(n, n, func(i, j int) float64 { return math.Pow(decay, math.Abs(float64(i-j))) })
	}},
	{"equal correlations", func(_ *rand.Rand, n int) *mat.Dense {
		return filled(n, n, func(i, j int) float64 { return 0.5 + 0.5*indicator(i == j) })
	}},
	{"Laplacian of far points", func(rng *rand.Rand, n int) *mat.Dense { return laplacian(affinities(rng, n, 50)) }},
	{"Laplacian of near points", func(rng *rand.Rand, n int) *mat.Dense { return laplacian(affinities(rng, n, 3)) }},
	{"Laplacian of a sparse graph", func(rng *rand.Rand, n int) *mat.Dense { return laplacian(sparseGraph(rng, n)) }},
	{"Laplacian of a grid", func(_ *rand.Rand, n int) *mat.Dense { return laplacian(grid(n)) }},
	{"adjacency", sparseGraph},
	{"Markov chain", markovChain},
	{"blocks of ones", func(rng *rand.Rand, n int) *mat.Dense {
		order := 1 + n/(2+rng.IntN(3))
		return filled(n, n, func(i, j int) float64 { return indicator(i/order == j/order) })
	}},
	{"interleaved blocks", func(rng *rand.Rand, n int) *mat.Dense {
		a := gram(gaussian(rng, 2*n, n))
		return filled(n, n, func(i, j int) float64 { return a.At(i, j) * indicator(i%3 == j%3) })
	}},
	{"skew", func(rng *rand.Rand, n int) *mat.Dense {
		a := gaussian(rng, n, n)
		return filled(n, n, func(i, j int) float64 { return a.At(i, j) - a.At(j, i) })
	}},
	{"skew with repeated values", func(rng *rand.Rand, n int) *mat.Dense {
		weights := filled(1, n, func(_, _ int) float64 { return float64(1 + rng.IntN(9)) })
		return skewCopies(n, 2+rng.IntN(3), weights.RawRowView(0))
	}},
	{"repeated values", func(rng *rand.Rand, n int) *mat.Dense {
		q := orthogonal(rng, n)
		return gram(filled(n, n, func(i, j int) float64 { return float64(1+i%3) * q.At(i, j) }))
	}},
	{"orthogonal", orthogonal},
	{"permutation", func(rng *rand.Rand, n int) *mat.Dense {
		to := rng.Perm(n)
		return filled(n, n, func(i, j int) float64 { return indicator(to[i] == j) })
	}},
	{"tridiagonal", func(_ *rand.Rand, n int) *mat.Dense {
		return filled(n, n, func(i, j int) float64 { return 2*indicator(i == j) - indicator(i == j+1 || j == i+1) })
	}},
	{"bidiagonal", func(rng *rand.Rand, n int) *mat.Dense {
		return filled(n, n, func(i, j int) float64 { return rng.NormFloat64() * indicator(j == i || j == i+1) })
	}},
	{"arrow", func(rng *rand.Rand, n int) *mat.Dense {
		edge := gaussian(rng, 1, n)
		return filled(n, n, func(i, j int) float64 {
			return float64(n)*indicator(i == j) + edge.At(0, max(i, j))*indicator(min(i, j) == 0)
		})
	}},
}

// A scaling gives each of n rows or columns its unit, where the largest may be so many times the least.
type scaling struct {
	name string
	unit func(rng *rand.Rand, i, n int, spread float64) float64
}

var scalings = []scaling{
	{"same units", func(*rand.Rand, int, int, float64) float64 { return 1 }},
	{"large first", func(_ *rand.Rand, i, _ int, s float64) float64 { return math.Pow(s, indicator(i == 0)) }},
	{"large middle", func(_ *rand.Rand, i, n int, s float64) float64 { return math.Pow(s, indicator(i == n/2)) }},
	{"large last", func(_ *rand.Rand, i, n int, s float64) float64 { return math.Pow(s, indicator(i == n-1)) }},
	{"small first", func(_ *rand.Rand, i, _ int, s float64) float64 { return math.Pow(s, -indicator(i == 0)) }},
	{"large half", func(_ *rand.Rand, i, n int, s float64) float64 { return math.Pow(s, indicator(i >= n/2)) }},
	{"rising", func(_ *rand.Rand, i, n int, s float64) float64 { return math.Pow(s, float64(i)/float64(n)) }},
	{"falling", func(_ *rand.Rand, i, n int, s float64) float64 { return math.Pow(s, -float64(i)/float64(n)) }},
	{"mixed", func(rng *rand.Rand, _, _ int, s float64) float64 { return math.Pow(s, rng.Float64()-0.5) }},
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func filled(rows, cols int, element func(i, j int) float64) *mat.Dense {
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(i, j int, _ float64) float64 { return element(i, j) }, a)
	return a
}

func identity(n int) *mat.Dense {
	return filled(n, n, func(i, j int) float64 { return indicator(i == j) })
}

func gaussian(rng *rand.Rand, rows, cols int) *mat.Dense {
	return filled(rows, cols, func(_, _ int) float64 { return rng.NormFloat64() })
}

// mirrored returns the symmetric matrix that has a's upper triangle.
func mirrored(a mat.Matrix) *mat.Dense {
	n, _ := a.Dims()
	return filled(n, n, func(i, j int) float64 { return a.At(min(i, j), max(i, j)) })
}

func gram(x *mat.Dense) *mat.Dense {
	var product mat.Dense
	product.Mul(x.T(), x)
	return &product
}

func orthogonal(rng *rand.Rand, n int) *mat.Dense {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(gaussian(rng, n, n))
	qr.QTo(&q)
	return &q
}

// affinities returns exp(−d²/2) for the distances d between Gaussian points in the plane.
func affinities(rng *rand.Rand, n int, deviation float64) *mat.Dense {
	points := gaussian(rng, n, 2)
	return filled(n, n, func(i, j int) float64 {
		d := deviation * floats.Distance(points.RawRowView(i), points.RawRowView(j), 2)
		return math.Exp(-d*d/2) * indicator(i != j)
	})
}

func sparseGraph(rng *rand.Rand, n int) *mat.Dense {
	return mirrored(filled(n, n, func(i, j int) float64 { return indicator(i != j && rng.IntN(n) < 3) }))
}

func grid(n int) *mat.Dense {
	width := int(math.Sqrt(float64(n)))
	return mirrored(filled(n, n, func(i, j int) float64 { return indicator(j == i+width || j == i+1 && j%width != 0) }))
}

func laplacian(weights *mat.Dense) *mat.Dense {
	n, _ := weights.Dims()
	return filled(n, n, func(i, j int) float64 {
		if i == j {
			return floats.Sum(weights.RawRowView(i))
		}
		return -weights.At(i, j)
	})
}

func markovChain(rng *rand.Rand, n int) *mat.Dense {
	a := filled(n, n, func(i, j int) float64 { return rng.Float64() * indicator(i == j || rng.IntN(n) < 4) })
	for i := range n {
		floats.Scale(1/floats.Sum(a.RawRowView(i)), a.RawRowView(i))
	}
	return a
}

// skewCopies interleaves so many copies of the skew tridiagonal matrix that has these weights above its diagonal.
func skewCopies(n, copies int, weights []float64) *mat.Dense {
	a := mat.NewDense(n, n, nil)
	for i := range n - copies {
		a.Set(i, i+copies, weights[i/copies])
		a.Set(i+copies, i, -weights[i/copies])
	}
	return a
}
