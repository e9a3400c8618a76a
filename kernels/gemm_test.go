package kernels

import (
	"fmt"
	"math"
	"testing"

	"github.com/quern/quern/internal/guard"
	"github.com/quern/quern/kernels/internal/kerneltest"
)

// scalars are pairs of alpha and beta that take each branch of the kernels.
var scalars = [][2]float64{{1, 0}, {-0.5, 1}, {1, 0.75}, {2, 0}}

func checkGemm[T Float](t *testing.T, e Engine[T], what string, variant int, a, b, c Matrix[T]) {
	t.Helper()
	pair := scalars[variant%len(scalars)]
	alpha, beta := T(pair[0]), T(pair[1])
	if beta == 0 {
		fill(c, kerneltest.NaN[T])
	}
	want := expectProduct(alpha, a, b, beta, c)
	e.Gemm(alpha, a, b, beta, c)
	compare(t, what, c, want)
}

func TestGemmShapes(t *testing.T) { eachEngine(t, testGemmShapes, testGemmShapes) }

func testGemmShapes[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	methods := map[method]bool{}
	for _, s := range variedShapes() {
		a, b, c := operands(rng, ragged[T](rng), s)
		checkGemm(t, e, s.String(), rng.Int(), a, b, c)
		checkGaps(t, s.String(), c)
		p := product[T]{routines: e.routines(), a: a, b: b, c: c}
		p.choosePlan(Full)
		methods[p.method] = true
	}
	for _, m := range []method{packed, inPlace, streamed, flipped, thinDots, flatDots, direct, copied, swept} {
		optional := m == copied && (e.routines().widePanels || testing.Short())
		if !methods[m] && !optional {
			t.Errorf("no shape took method %d", m)
		}
	}
}

// A product that was flipped twice would have no depth, and no method to compute it.
func TestNoPlanFlipsTwice(t *testing.T) { eachEngine(t, testFlipsOnce, testFlipsOnce) }

func testFlipsOnce[T Float](t *testing.T, e Engine[T]) {
	var sides []int
	for side := 1; side < 3000; side += 1 + side/16 {
		sides = append(sides, side)
	}
	p := product[T]{routines: e.routines()}
	p.a.transposed = true
	for _, p.b.transposed = range []bool{false, true} {
		for _, m := range sides {
			for _, n := range sides {
				for _, k := range []int{20, 70, 300, 5000} {
					if p.densePlan(m, n, k, 1).turned == flipped {
						t.Fatal(shape{m, n, k, true, p.b.transposed}, "is flipped twice")
					}
				}
			}
		}
	}
}

func TestGemmRandomShapes(t *testing.T) { eachEngine(t, testGemmRandomShapes, testGemmRandomShapes) }

func testGemmRandomShapes[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	trials, largest := 300, 300.0
	if testing.Short() {
		trials, largest = 60, 100
	}
	size := func() int { return int(math.Pow(largest, rng.Float64())) }
	for trial := range trials {
		s := shape{size(), size(), size(), rng.IntN(2) == 0, rng.IntN(2) == 0}
		a, b, c := operands(rng, ragged[T](rng), s)
		checkGemm(t, e, s.String(), trial, a, b, c)
		checkGaps(t, s.String(), c)
	}
}

// Every tile size, by every method that can have it, with forbidden pages around each row.
func TestEdgeTilesBetweenGuardPages(t *testing.T) { eachEngine(t, testEdgeTiles, testEdgeTiles) }

func testEdgeTiles[T Float](t *testing.T, e Engine[T]) {
	r := e.routines()
	rng := kerneltest.NewRand()
	side := max(r.rowCols+r.lanes, 20)
	for _, edge := range []guard.Edge{guard.Start, guard.End} {
		allocate := guarded[T](t, edge)
		pages := [3]Matrix[T]{allocate(side, side), allocate(side, side), allocate(side, side)}
		check := func(s shape, how method) {
			next := 0
			a, b, c := operands(rng, func(rows, cols int) Matrix[T] {
				next++
				if edge == guard.End {
					return pages[next-1].Block(0, side-cols, rows, cols)
				}
				return pages[next-1].Block(0, 0, rows, cols)
			}, s)
			variant := scalars[rng.IntN(len(scalars))]
			p := product[T]{routines: r, method: how, turned: inPlace, depth: s.k, a: a, b: b, c: c}
			p.alpha, p.beta = T(variant[0]), T(variant[1])
			want := expectProduct(p.alpha, a, b, p.beta, c)
			p.compute()
			compare(t, fmt.Sprint(s, " by method ", how), c, want)
		}
		for m := 1; m <= len(r.tiles)+1; m++ {
			for n := 1; n <= r.tileCols+1; n++ {
				check(shape{m, n, 3, n%2 == 0, false}, inPlace)
				check(shape{m, n, 1 + (m+n)%(r.lanes+1), m%2 == 0, (m+n)%3 != 0}, packed)
			}
			for n := 1; n <= len(r.dots)+1; n++ {
				for k := 1 + (m+n)%2; k <= r.lanes+2; k += 2 {
					check(shape{m, n, k, false, k%3 == 0}, thinDots)
					check(shape{n, m, k, k%3 == 0, true}, flatDots)
				}
			}
		}
		for m := len(r.tiles) + 1; m <= len(r.edgeTiles); m++ {
			for n := 1 + m%2; n <= r.tileCols/2; n += 2 {
				check(shape{m, n, 2, n%3 == 0, false}, inPlace)
			}
		}
		for m := len(r.tiles) + 1; m <= 2*len(r.tiles); m++ {
			check(shape{m, r.tileCols + m, m - 2, m%2 == 0, false}, copied)
		}
		for m := 1; m <= 2*len(r.tiles)+1; m++ {
			// Tiles branch on the height and on the width apart, so these need not meet in every pair.
			for n := 1 + m%3; n <= r.tileCols+r.lanes; n += 3 {
				check(shape{m, n, 1 + m%3, n%2 == 0, n%5 == 0}, direct)
			}
		}
		for n := 1; n <= side; n++ {
			check(shape{1, n, sweptRows + n%10, n%2 == 0, false}, swept)
			check(shape{1, n, 2, false, false}, streamed)
			check(shape{n, 1 + n%r.lanes, 2, true, false}, flipped)
		}
	}
}

func TestGemmBetweenGuardPages(t *testing.T) { eachEngine(t, testGemmGuarded, testGemmGuarded) }

func testGemmGuarded[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	for i, s := range allTransposes(sizes{{1, 301, 40}, {20, 10, 203}, {21, 83, 75}, {135, 70, 9}}) {
		a, b, c := operands(rng, guarded[T](t, guard.End), s)
		checkGemm(t, e, s.String(), i, a, b, c)
	}
}

func TestGemmPacked(t *testing.T) { eachEngine(t, testGemmPacked, testGemmPacked) }

func testGemmPacked[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	for _, s := range append(variedShapes(), shape{m: 2, n: 3}, shape{m: 2, k: 3}) {
		a, b, c := operands(rng, ragged[T](rng), s)
		want := expectProduct(2, a, b, -1, c)
		packed := e.Pack(b)
		fill(b, kerneltest.NaN[T])
		e.GemmPacked(2, a, packed, -1, c)
		compare(t, s.String(), c, want)
	}
}

func TestGemmSpecialValues(t *testing.T) { eachEngine(t, testSpecialValues, testSpecialValues) }

func testSpecialValues[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	for _, s := range allTransposes(sizes{{1, 140, 70}, {20, 10, 203}, {70, 3, 75}, {50, 70, 9}}) {
		a, b, c := operands(rng, ragged[T](rng), s)

		want := expectProduct(1, a.Block(0, 0, s.m, 0), b.Block(0, 0, 0, s.n), 0.25, c)
		e.Gemm(1, a.Block(0, 0, s.m, 0), b.Block(0, 0, 0, s.n), 0.5, c)
		e.Gemm(0, fill(a, kerneltest.NaN[T]), fill(b, kerneltest.NaN[T]), 0.5, c)
		compare(t, s.String()+" with k = 0, then alpha = 0", c, want)

		zero := func() T { return 0 }
		e.Gemm(0, a, b, 0, fill(c, kerneltest.NaN[T]))
		if !sameBits(c, NewMatrix[T](s.m, s.n)) {
			t.Fatalf("%v: alpha = beta = 0 did not clear c", s)
		}

		a, b = fill(a, zero), fill(b, zero)
		a.from(s.m-1, 0)[0] = kerneltest.NaN[T]()
		b.from(s.k-1, s.n-1)[0] = T(math.Inf(1))
		e.Gemm(1, a, b, 0, c)
		for i, row := range widen(c) {
			for j, x := range row {
				if math.IsNaN(x) != (i == s.m-1 || j == s.n-1) {
					t.Fatalf("%v: element (%d, %d) is %g; NaN and 0·Inf belong in the last row and column only",
						s, i, j, x)
				}
			}
		}
	}
}
