package differential

import (
	"cmp"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/quern/quern/kernels/gonumblas"
)

// These tests hold the drop-in alone to right values, on matrices that are known to be hard.

func useDropIn(t *testing.T) {
	gonumblas.Use()
	t.Cleanup(useGonum)
}

// trials returns how many seeds a test is to try.
func trials(usual int) uint64 {
	if testing.Short() {
		usual /= 10
	}
	return uint64(usual * *rounds)
}

// bothWays returns the eigenvalues that are found without the vectors, and with them.
func bothWays(t *testing.T, a *mat.Dense) (values [2][]float64, vectors *mat.Dense) {
	t.Helper()
	n, _ := a.Dims()
	var eigen mat.EigenSym
	for i := range values {
		if !eigen.Factorize(mat.NewSymDense(n, a.RawMatrix().Data), i == 1) {
			t.Fatalf("EigenSym fails at n = %d", n)
		}
		values[i] = eigen.Values(nil)
	}
	return values, mat.DenseCopyOf(eigen.RawQ())
}

func checkEach(t *testing.T, got, want []float64, relative, absolute float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= relative*math.Abs(want[i])+absolute) {
			t.Fatalf("value %d of %d is %g, want %g", i, len(want), got[i], want[i])
		}
	}
}

func TestLaplaciansWithTinyBlocks(t *testing.T) {
	useDropIn(t)
	for seed := range trials(3000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		a := laplacian(affinities(rng, oneOf(rng, 8, 14, 19, 20, 20, 20), 50))
		want := symmetricValues(a)
		found, _ := bothWays(t, a)
		for _, values := range found {
			checkEach(t, values, want, 0, 1e-14*slices.Max(want)+0x1p-1022)
		}
	}
}

func TestTwoBlocksOfOnes(t *testing.T) {
	useDropIn(t)
	for _, n := range []int{560, 600, 640} {
		want := make([]float64, n)
		want[n-2], want[n-1] = float64(n/2), float64(n/2)
		found, _ := bothWays(t, filled(n, n, func(i, j int) float64 { return indicator(i < n/2 == (j < n/2)) }))
		for _, values := range found {
			checkEach(t, values, want, 0, 1e-13*float64(n))
		}
	}
}

func TestTinyBlockBesideAPlainOne(t *testing.T) {
	useDropIn(t)
	for _, pairs := range []int{2, 10, 20} {
		for _, tiny := range []float64{1e-130, 1e-160, 1e-250} {
			a := mat.NewDense(2*pairs, 2*pairs, nil)
			var want []float64
			for pair := range pairs {
				size := math.Pow(tiny, indicator(pair == 0))
				a.Set(2*pair, 2*pair+1, size)
				a.Set(2*pair+1, 2*pair, size)
				want = append(want, size, -size)
			}
			slices.Sort(want)
			found, _ := bothWays(t, a)
			for _, values := range found {
				checkEach(t, values, want, 1e-13, 0)
			}
		}
	}
}

// wildBand has a diagonal and a superdiagonal whose elements are zero, one, or of any size up to that.
func wildBand(rng *rand.Rand) *mat.Dense {
	n, decades, zeros := 3+rng.IntN(48), oneOf(rng, 3.0, 30, 100, 200, 320), oneOf(rng, 0, 0.3, 1)
	return filled(n, n, func(i, j int) float64 {
		if j != i+1 && (j != i || rng.Float64() < zeros) {
			return 0
		}
		return oneOf(rng, -1.0, 1) * math.Pow(10, -decades*rng.Float64()*oneOf(rng, 0.0, 1, 1))
	})
}

// checkProduct checks that u and v are orthogonal, and that a = u·diag(values)·vᵀ, whose elements are up to 1.
func checkProduct(t *testing.T, a, u *mat.Dense, values []float64, v *mat.Dense) {
	t.Helper()
	var product mat.Dense
	product.Product(u, mat.NewDiagDense(len(values), values), v.T())
	checkEach(t, elements(&product, nil), elements(a, nil), 0, 1e-13)
	for _, vectors := range []*mat.Dense{u, v} {
		checkEach(t, elements(gram(vectors), nil), elements(identity(len(values)), nil), 0, 1e-13)
	}
}

func TestBandsOfAnyMagnitudes(t *testing.T) {
	useDropIn(t)
	for seed := range trials(1000) {
		a := wildBand(rand.New(rand.NewPCG(seed, 0)))
		found, vectors := bothWays(t, mirrored(a))
		checkProduct(t, mirrored(a), vectors, found[1], vectors)
		checkEach(t, found[0], found[1], 0, 1e-13)

		var svd mat.SVD
		var u, v mat.Dense
		if !svd.Factorize(a, mat.SVDThin) {
			t.Fatalf("the SVD fails with seed %d", seed)
		}
		svd.UTo(&u)
		svd.VTo(&v)
		checkProduct(t, a, &u, svd.Values(nil), &v)
	}
}

func inUnits(x *mat.Dense, unit func(column int) float64) *mat.Dense {
	rows, cols := x.Dims()
	return filled(rows, cols, func(i, j int) float64 { return x.At(i, j) * unit(j) })
}

func TestCovariancesInMixedUnits(t *testing.T) {
	useDropIn(t)
	rng := rand.New(rand.NewPCG(1, 0))
	for _, n := range []int{20, 70} {
		for _, s := range scalings {
			// The reduction starts at the last column. In other orders it can cost digits, in gonum too.
			if s.name != "large last" && s.name != "rising" {
				continue
			}
			a := gram(inUnits(gaussian(rng, 10*n, n), func(j int) float64 { return s.unit(rng, j, n, 1e9) }))
			t.Run(s.name, func(t *testing.T) {
				found, _ := bothWays(t, a)
				for _, values := range found {
					checkEach(t, values, symmetricValues(a), 1e-12, 0)
				}
			})
		}
	}
}

func TestRegressionOnATimeInMilliseconds(t *testing.T) {
	useDropIn(t)
	rng := rand.New(rand.NewPCG(1, 0))
	unit := func(j int) float64 { return math.Pow(1e12, indicator(j == 0)) }
	a := inUnits(gaussian(rng, 500, 100), unit)
	var b, x mat.Dense
	b.Mul(a, filled(100, 1, func(j, _ int) float64 { return (1 + rng.Float64()) / unit(j) }))
	var svd mat.SVD
	if !svd.Factorize(a, mat.SVDThin) {
		t.Fatal("the SVD fails")
	}
	svd.SolveTo(&x, &b, 100)
	checkEach(t, elements(&x, nil), solution(a, &b), 1e-13, 0)
}

// The values of a skew tridiagonal matrix are i times those of the symmetric one with the same weights.
func TestSkewMatricesWithRepeatedValues(t *testing.T) {
	useDropIn(t)
	check := func(n, copies int, weights []float64) {
		a := skewCopies(n, copies, weights)
		want, _ := bothWays(t, mirrored(a))
		for _, kind := range []mat.EigenKind{mat.EigenNone, mat.EigenRight} {
			var eigen mat.Eigen
			if !eigen.Factorize(a, kind) {
				t.Fatalf("Eigen fails at n = %d with %d copies of %v", n, copies, weights)
			}
			values := eigen.Values(nil)
			slices.SortFunc(values, func(x, y complex128) int { return cmp.Compare(imag(x), imag(y)) })
			for i, value := range values {
				if !(cmplx.Abs(value-complex(0, want[0][i])) <= 1e-13*floats.Max(want[0])) {
					t.Fatalf("value %d with %d copies of %v is %g, want %gi", i, copies, weights, value, want[0][i])
				}
			}
		}
	}
	for digits := range 9 * 9 * 9 {
		check(12, 3, []float64{float64(1 + digits/81), float64(1 + digits/9%9), float64(1 + digits%9)})
	}
	for seed := range trials(600) {
		rng := rand.New(rand.NewPCG(seed, 0))
		n := oneOf(rng, 16, 20, 24, 36)
		if seed%100 == 0 {
			n = 240
		}
		weights := filled(1, n, func(_, _ int) float64 { return float64(1 + rng.IntN(9)) })
		check(n, n/oneOf(rng, 3, 4, 5, 6), weights.RawRowView(0))
	}
}
