package gonumlapack

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A kind of hard matrix is made at any order.
type kind struct {
	name      string
	symmetric bool
	make      func(n int) *mat.Dense
}

func byElement(element func(i, j, n int) float64) func(int) *mat.Dense {
	return func(n int) *mat.Dense {
		a := mat.NewDense(n, n, nil)
		a.Apply(func(i, j int, _ float64) float64 { return element(i, j, n) }, a)
		return a
	}
}

func random(seed uint64, rows, cols int) *mat.Dense {
	rng := rand.New(rand.NewPCG(seed, 1))
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, a)
	return a
}

// mixed returns the transpose of a after some random reflections of its rows.
func mixed(seed uint64, a *mat.Dense) *mat.Dense {
	n := a.RawMatrix().Rows
	directions := random(seed, 3, n)
	for k := range 3 {
		v := directions.RawRowView(k)
		for i := range n {
			row := a.RawRowView(i)
			floats.AddScaled(row, -2*floats.Dot(row, v)/floats.Dot(v, v), v)
		}
	}
	return mat.DenseCopyOf(a.T())
}

func symmetrized(a *mat.Dense) *mat.Dense {
	var sum mat.Dense
	sum.Add(a, a.T())
	sum.Scale(0.5, &sum)
	return &sum
}

// withValues returns a symmetric kind with these eigenvalues, and a general one with those as singular values.
func withValues(name string, value func(i, n int) float64) []kind {
	diagonal := banded(value, nil, nil)
	return []kind{
		{name, true, func(n int) *mat.Dense { return symmetrized(mixed(1, mixed(1, diagonal(n)))) }},
		{name + ", general", false, func(n int) *mat.Dense { return mixed(2, mixed(1, diagonal(n))) }},
	}
}

func banded(diagonal, above, below func(i, n int) float64) func(int) *mat.Dense {
	return byElement(func(i, j, n int) float64 {
		switch {
		case i == j:
			return diagonal(i, n)
		case j == i+1 && above != nil:
			return above(i, n)
		case i == j+1 && below != nil:
			return below(j, n)
		}
		return 0
	})
}

// withBand returns a tridiagonal and a bidiagonal kind.
func withBand(name string, diagonal, beside func(i, n int) float64) []kind {
	return []kind{
		{name, true, banded(diagonal, beside, beside)},
		{name + ", bidiagonal", false, banded(diagonal, beside, nil)},
	}
}

func constant(x float64) func(i, n int) float64 { return func(int, int) float64 { return x } }

func glued(name string, glue float64) []kind {
	const order = 21
	wilkinson := func(i, _ int) float64 { return math.Abs(float64(i%order - order/2)) }
	return withBand(name, wilkinson, func(i, _ int) float64 {
		if i%order == order-1 {
			return glue
		}
		return 1
	})
}

func falling(to float64) func(i, n int) float64 {
	return func(i, n int) float64 { return math.Pow(to, float64(i)/float64(n)) }
}

func scaledRandom(name string, factor func(i, j, n int) float64) []kind {
	general := func(n int) *mat.Dense {
		a := random(3, n, n)
		a.Apply(func(i, j int, x float64) float64 { return x * factor(i, j, n) }, a)
		return a
	}
	return []kind{
		{name, true, func(n int) *mat.Dense { return symmetrized(general(n)) }},
		{name + ", general", false, general},
	}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

var kinds = slices.Concat(
	scaledRandom("random", func(int, int, int) float64 { return 1 }),
	scaledRandom("huge", func(int, int, int) float64 { return 1e290 }),
	scaledRandom("minute", func(int, int, int) float64 { return 1e-290 }),
	scaledRandom("graded elements", func(i, j, n int) float64 { return falling(1e-100)(i+j, n) }),
	scaledRandom("sparse", func(i, j, _ int) float64 { return indicator((i*j+i+j)%17 == 3) }),
	withValues("clustered", func(i, _ int) float64 { return 1 + float64(i%2) + float64(i)*1e-15 }),
	withValues("repeated", func(i, _ int) float64 { return float64(i%3 - 1) }),
	withValues("graded", falling(1e-18)),
	withValues("rank-deficient", func(i, n int) float64 { return indicator(i < n/3) * float64(i+1) }),
	withBand("Wilkinson", func(i, n int) float64 { return math.Abs(float64(i) - float64(n-1)/2) }, constant(1)),
	glued("glued", 1e-8),
	glued("barely glued", 1e-14),
	withBand("Toeplitz", constant(2), constant(-1)),
	withBand("no diagonal", constant(0), constant(1)),
	[]kind{
		{"zero", true, banded(constant(0), nil, nil)},
		{"ones", true, byElement(func(int, int, int) float64 { return 1 })},
		{"Hilbert", true, byElement(func(i, j, _ int) float64 { return 1 / float64(i+j+1) })},
		{"cyclic", false, byElement(func(i, j, n int) float64 { return indicator(i == (j+1)%n) })},
		{"Grcar", false, byElement(func(i, j, _ int) float64 {
			return indicator(j >= i && j <= i+3) - indicator(i == j+1)
		})},
		{"Jordan", false, func(n int) *mat.Dense {
			return mixed(1, mixed(1, banded(constant(1), constant(1), nil)(n)))
		}},
		{"equal rotations", false, byElement(func(i, j, _ int) float64 {
			return indicator(j > i) - indicator(i == j+1 && i%2 == 1)
		})},
	},
)
