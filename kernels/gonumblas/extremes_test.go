package gonumblas

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
)

// A chain is a triangular problem in which element 1 of each vector depends on element 0, and the rest on nothing.
type chain struct {
	side           blas.Side
	trans          blas.Transpose
	order, vectors int
}

// eachChain reaches gonum's sizes, and each of our own ways.
func eachChain(t *testing.T, test func(*testing.T, chain)) {
	for _, size := range [][2]int{{2, 1}, {5, 5}, {12, 2}, {12, 12}, {3, 40}, {70, 3}, {70, 70}, {20, 300}} {
		for _, side := range []blas.Side{blas.Left, blas.Right} {
			for _, trans := range []blas.Transpose{blas.NoTrans, blas.Trans} {
				t.Run(fmt.Sprintf("%v%c%c", size, side, trans), func(t *testing.T) {
					test(t, chain{side, trans, size[0], size[1]})
				})
			}
		}
	}
}

type trxm[T float32 | float64] func(blas.Side, blas.Uplo, blas.Transpose, blas.Diag, int, int, T, []T, int, []T, int)

// secondElements applies [1 0; link diagonal] to the vectors (first, second), and returns what becomes of second.
func secondElements[T float32 | float64](c chain, routine trxm[T], link, diagonal, first, second T) []T {
	n := c.order
	a := make([]T, n*n)
	b := slices.Repeat([]T{1}, n*c.vectors)
	for i := range n {
		a[i*n+i] = 1
	}
	uplo := blas.Lower
	linkAt := n
	if (c.side == blas.Left) != (c.trans == blas.NoTrans) {
		uplo = blas.Upper
		linkAt = 1
	}
	a[linkAt], a[n+1] = link, diagonal
	rows, cols := n, c.vectors
	along, across := c.vectors, 1
	if c.side == blas.Right {
		rows, cols = c.vectors, n
		along, across = 1, n
	}
	for v := range c.vectors {
		b[v*across], b[v*across+along] = first, second
	}
	routine(c.side, uplo, c.trans, blas.NonUnit, rows, cols, 1, a, n, b, cols)
	var seconds []T
	for v := range c.vectors {
		seconds = append(seconds, b[v*across+along])
	}
	return seconds
}

func wantAll[T float32 | float64](t *testing.T, what string, got []T, want float64) {
	t.Helper()
	for _, x := range got {
		if math.IsNaN(float64(x)) != math.IsNaN(want) || math.Abs(float64(x)/want-1) > 1e-6 {
			t.Errorf("%s gives %g, want %g", what, x, want)
			return
		}
	}
}

func TestTrsmOverflowsOnlyIfTheAnswerDoes(t *testing.T) {
	impl := Implementation{}
	eachChain(t, func(t *testing.T, c chain) {
		wantAll(t, "a tiny diagonal", secondElements(c, impl.Strsm, 1, 1e-30, 1e9, 1e9+1024), 1.024e33)
		wantAll(t, "a denormal diagonal", secondElements(c, impl.Dtrsm, 1e-310, 1e-310, 1, 2e-310), 1)
		wantAll(t, "a huge diagonal", secondElements(c, impl.Strsm, 1, 3e38, 1, 3e38), 1)
	})
}

func TestTrianglesLetNaNThroughZeros(t *testing.T) {
	impl := Implementation{}
	nan, inf := math.NaN(), math.Inf(1)
	eachChain(t, func(t *testing.T, c chain) {
		wantAll(t, "trmm with a zero diagonal", secondElements(c, impl.Dtrmm, 1, 0, 1, nan), nan)
		wantAll(t, "trsm of 0/0", secondElements(c, impl.Dtrsm, 1, 0, 1, 1), nan)
		for _, routine := range []trxm[float64]{impl.Dtrmm, impl.Dtrsm} {
			wantAll(t, "a zero in A", secondElements(c, routine, 0, 1, inf, 1), nan)
			wantAll(t, "a zero in B", secondElements(c, routine, inf, 1, 0, 1), nan)
		}
	})
}

func TestRankUpdatesLetNaNThroughZeros(t *testing.T) {
	impl := Implementation{}
	for _, n := range []int{2, 9, 30} {
		for _, uplo := range []blas.Uplo{blas.Upper, blas.Lower} {
			// The corner is the product of the first element and the last.
			corner := n - 1
			a := make([]float64, n)
			a[n-1] = math.Inf(1)
			if uplo == blas.Lower {
				slices.Reverse(a)
				corner *= n
			}
			one, two := make([]float64, n*n), make([]float64, n*n)
			none := slices.Repeat([]float64{math.NaN()}, n*n)
			impl.Dsyrk(uplo, blas.Trans, n, 1, 1, a, n, 1, one, n)
			impl.Dsyr2k(uplo, blas.Trans, n, 1, 1, make([]float64, n), n, a, n, 1, two, n)
			impl.Dsyrk(uplo, blas.Trans, n, 0, 1, a, n, 0, none, n)
			if !math.IsNaN(one[corner]) || !math.IsNaN(two[corner]) || none[corner] != 0 {
				t.Errorf("n = %d, %c: syrk and syr2k give %g and %g, want NaN; no terms and beta = 0 give %g",
					n, uplo, one[corner], two[corner], none[corner])
			}
		}
	}
}
