package gonumblas

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// level2 is the accelerated routines of one precision.
type level2[T float32 | float64] struct {
	gemv       func(blas.Transpose, int, int, T, []T, int, []T, int, T, []T, int)
	ger        func(int, int, T, []T, int, []T, int, []T, int)
	symv       func(blas.Uplo, int, T, []T, int, []T, int, T, []T, int)
	syr2       func(blas.Uplo, int, T, []T, int, []T, int, []T, int)
	trmv, trsv func(blas.Uplo, blas.Transpose, blas.Diag, int, []T, int, []T, int)
}

// A spread is a vector of small whole numbers, which make every sum exact. Between them, and
// for a while before and after them, its memory holds a filler that no routine may use or change.
type spread[T float32 | float64] struct {
	memory []T
	n, inc int
}

const (
	margin = 40
	filler = 1e6
)

func newSpread[T float32 | float64](rng *rand.Rand, n, inc int) spread[T] {
	s := spread[T]{slices.Repeat([]T{filler}, (n-1)*max(inc, -inc)+1+2*margin), n, inc}
	for i := range n {
		*s.at(i) = T(rng.IntN(9) - 4)
	}
	return s
}

func (s spread[T]) data() []T { return s.memory[margin:] }

func (s spread[T]) at(i int) *T {
	if s.inc < 0 {
		i -= s.n - 1
	}
	return &s.data()[i*s.inc]
}

// with returns a copy whose elements are the given function's.
func (s spread[T]) with(element func(i int) T) spread[T] {
	s.memory = slices.Clone(s.memory)
	for i := range s.n {
		*s.at(i) = element(i)
	}
	return s
}

// times returns row i of a matrix times s.
func (s spread[T]) times(a func(i, j int) T, i int) (sum T) {
	for j := range s.n {
		sum += a(i, j) * *s.at(j)
	}
	return sum
}

func TestEveryIncrement(t *testing.T) {
	impl := Implementation{}
	atEverySize(t, func(t *testing.T) {
		testIncrements(t, level2[float32]{impl.Sgemv, impl.Sger, impl.Ssymv, impl.Ssyr2, impl.Strmv, impl.Strsv})
		testIncrements(t, level2[float64]{impl.Dgemv, impl.Dger, impl.Dsymv, impl.Dsyr2, impl.Dtrmv, impl.Dtrsv})
	})
}

func testIncrements[T float32 | float64](t *testing.T, routines level2[T]) {
	rng := rand.New(rand.NewPCG(5, 6))
	random := func(n, inc int) spread[T] { return newSpread[T](rng, n, inc) }
	increments := []int{1, -1, 3, -2}
	for _, size := range [][2]int{{1, 1}, {1, 5}, {2, 3}, {7, 1}, {5, 9}, {19, 12}, {90, 75}} {
		for combination := range 16 {
			m, n := size[0], size[1]
			incX, incY := increments[combination%4], increments[combination/4]
			expect := func(routine string, got, want spread[T]) {
				t.Helper()
				if !slices.Equal(got.memory, want.memory) {
					t.Fatalf("%s on %T, m=%d n=%d, increments %d and %d: got %g, want %g",
						routine, T(0), m, n, incX, incY, got.data(), want.data())
				}
			}
			testGeneral(routines, expect, random(m*n, 1), random(m, incX), random(n, incY))
			testSquare(routines, expect, random(m*m, 1), random(m, incX), random(m, incY))
		}
	}
}

func testGeneral[T float32 | float64](r level2[T], expect func(string, spread[T], spread[T]), a, x, y spread[T]) {
	m, n := x.n, y.n
	plain := func(i, j int) T { return *a.at(i*n + j) }
	turned := func(i, j int) T { return *a.at(j*n + i) }
	for _, beta := range []T{0, 1, 3} {
		old := func(s spread[T]) spread[T] {
			return s.with(func(i int) T { return map[bool]T{true: T(math.NaN()), false: *s.at(i)}[beta == 0] })
		}
		got := old(x)
		r.gemv(blas.NoTrans, m, n, 2, a.data(), n, y.data(), y.inc, beta, got.data(), x.inc)
		want := x.with(func(i int) T { return 2*y.times(plain, i) + beta**x.at(i) })
		expect(fmt.Sprint("gemv with beta ", beta), got, want)
		got = old(y)
		r.gemv(blas.Trans, m, n, 2, a.data(), n, x.data(), x.inc, beta, got.data(), y.inc)
		want = y.with(func(i int) T { return 2*x.times(turned, i) + beta**y.at(i) })
		expect(fmt.Sprint("transposed gemv with beta ", beta), got, want)
	}
	want := a.with(func(at int) T { return *a.at(at) + 2**x.at(at / n)**y.at(at % n) })
	r.ger(m, n, 2, x.data(), x.inc, y.data(), y.inc, a.data(), n)
	expect("ger", a, want)
}

func testSquare[T float32 | float64](r level2[T], expect func(string, spread[T], spread[T]), a, x, y spread[T]) {
	n := x.n
	for _, uplo := range []blas.Uplo{blas.Upper, blas.Lower} {
		stored := func(i, j int) bool { return i == j || (i < j) == (uplo == blas.Upper) }
		mirrored := func(i, j int) T {
			if !stored(i, j) {
				i, j = j, i
			}
			return *a.at(i*n + j)
		}
		got := y.with(func(int) T { return T(math.NaN()) })
		r.symv(uplo, n, 2, a.data(), n, x.data(), x.inc, 0, got.data(), y.inc)
		expect("symv", got, y.with(func(i int) T { return 2 * x.times(mirrored, i) }))

		want := a.with(func(at int) T {
			if i, j := at/n, at%n; stored(i, j) {
				return *a.at(at) + *x.at(i)**y.at(j) + *y.at(i)**x.at(j)
			}
			return *a.at(at)
		})
		r.syr2(uplo, n, 1, x.data(), x.inc, y.data(), y.inc, a.data(), n)
		expect("syr2", a, want)

		unitTriangle := func(i, j int) T {
			switch {
			case i == j:
				return 1
			case stored(i, j):
				return *a.at(i*n + j)
			default:
				return 0
			}
		}
		got = x.with(func(i int) T { return *x.at(i) })
		r.trmv(uplo, blas.NoTrans, blas.Unit, n, a.data(), n, got.data(), x.inc)
		expect("trmv", got, x.with(func(i int) T { return x.times(unitTriangle, i) }))
		r.trsv(uplo, blas.NoTrans, blas.Unit, n, a.data(), n, got.data(), x.inc)
		expect("trsv", got, x)
	}
}

func TestOverlapsGiveWhatGonumGives(t *testing.T) {
	const n = 400
	calls := map[string]func(b blas.Float64, x []float64){
		"ger from its own column": func(b blas.Float64, x []float64) {
			b.Dger(n, n, 1, x[3:], n, x[n*n:], 1, x, n)
		},
		"gemv in place": func(b blas.Float64, x []float64) {
			b.Dgemv(blas.NoTrans, n, n, 1, x[n:], n, x, 1, 1, x, 1)
		},
		"syrk in place": func(b blas.Float64, x []float64) {
			b.Dsyrk(blas.Upper, blas.NoTrans, 70, 1, 1, x, n, 1, x, n)
		},
		"trmm in its other half": func(b blas.Float64, x []float64) {
			b.Dtrmm(blas.Left, blas.Upper, blas.NoTrans, blas.Unit, 100, 100, 1, x, n, x[99*n:], n)
		},
	}
	for _, length := range []int{5, 8, 100, 40_000} {
		for _, shift := range []int{0, 1, 3, 64} {
			calls[fmt.Sprint("swap ", length, shift)] = func(b blas.Float64, x []float64) {
				b.Dswap(length, x, 1, x[shift:], 1)
			}
			calls[fmt.Sprint("axpy up ", length, shift)] = func(b blas.Float64, x []float64) {
				b.Daxpy(length, 0.5, x, 1, x[shift:], 1)
			}
			calls[fmt.Sprint("axpy down ", length, shift)] = func(b blas.Float64, x []float64) {
				b.Daxpy(length, 0.5, x[shift:], 1, x, 1)
			}
		}
	}
	original := newSpread[float64](rand.New(rand.NewPCG(7, 8)), n*n+n, 1).data()
	for name, call := range calls {
		got, want := slices.Clone(original), slices.Clone(original)
		call(Implementation{}, got)
		call(gonum.Implementation{}, want)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }) {
			t.Errorf("%s differs from gonum's", name)
		}
	}
}

func TestGemmInPlaceIsRight(t *testing.T) {
	for _, n := range []int{3, 17, 100} {
		got := newSpread[float64](rand.New(rand.NewPCG(7, 8)), n*n, 1).data()[:n*n]
		want := make([]float64, n*n)
		gonum.Implementation{}.Dgemm(blas.NoTrans, blas.Trans, n, n, n, 1, got, n, got, n, 0, want, n)
		Implementation{}.Dgemm(blas.NoTrans, blas.Trans, n, n, n, 1, got, n, got, n, 0, got, n)
		if !slices.Equal(got, want) {
			t.Errorf("n = %d: the product is wrong", n)
		}
	}
}
