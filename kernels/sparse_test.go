package kernels

import (
	"math/rand/v2"
	"testing"

	"github.com/quern/quern/internal/guard"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/kerneltest"
	"github.com/quern/quern/kernels/internal/vec"
)

// thinOut zeroes most of a, and all of every seventh row and column, and returns its sparse view.
func thinOut[T Float](r *routines[T], rng *rand.Rand, a Matrix[T], z *Nonzeros) Matrix[T] {
	if a.transposed {
		return thinOut(r, rng, a.T(), z).T()
	}
	for i := range a.Rows {
		for j := range a.Cols {
			if rng.IntN(4) > 0 || i%7 == 6 || j%7 == 6 {
				a.Row(i)[j] = 0
			}
		}
	}
	return r.index(a, z)
}

func TestSparseProducts(t *testing.T) {
	defer pool.Pretend(5)()
	eachEngine(t, testSparseProducts, testSparseProducts)
}

func testSparseProducts[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	skipped := 0
	allocate := ragged[T](rng)
	var z Nonzeros
	for i, s := range append(variedShapes(), allTransposes(sizes{{140, 270, 64}, {40, 64, 1100}})...) {
		a, b, c := operands(rng, allocate, s)
		a = thinOut(e.routines(), rng, a, &z)
		if (&product[T]{routines: e.routines(), a: a, b: b, c: c}).sparsePays() {
			skipped++
		}
		alone := allocate.clone(c)
		checkGemm(t, e, s.String(), i+i/4, a, b, c)
		checkGaps(t, s.String(), c)
		checkGemm(t, Engine[T]{Threads: 1, set: e.set}, s.String(), i+i/4, a, b, alone)
		if !sameBits(c, alone) {
			t.Fatalf("%v: one thread and five differ", s)
		}
	}
	if skipped < 10 {
		t.Errorf("only %d products took the sparse method", skipped)
	}
}

func TestSparseWidthsBetweenGuardPages(t *testing.T) {
	eachEngine(t, testSparseWidths, testSparseWidths)
}

func testSparseWidths[T Float](t *testing.T, e Engine[T]) {
	r := e.routines()
	rng := kerneltest.NewRand()
	widest := len(r.sparse)*r.lanes + 1
	a, b, c := operands(rng, guarded[T](t, guard.End), shape{m: 7, n: widest, k: 70})
	a = thinOut(r, rng, a, new(Nonzeros))
	for n := 1; n <= widest; n++ {
		p := product[T]{
			routines: r,
			plan:     plan{method: sparse, depth: (1 + n/2%2) * vec.WordBits},
			masks:    a.nonzeros.Masks(false),
			alpha:    2,
			beta:     T(n % 2),
			a:        a,
			b:        b.Block(0, widest-n, 70, n),
			c:        c.Block(0, widest-n, 7, n),
		}
		want := expectProduct(p.alpha, a, p.b, p.beta, p.c)
		p.compute()
		compare(t, shape{m: 7, n: n, k: 70}.String(), p.c, want)
	}
}

func TestSparseLeavesDenseDataAlone(t *testing.T) {
	rng := kerneltest.NewRand()
	if m := Sparse(ragged[float32](rng).random(rng, 9, 100, false), new(Nonzeros)); m.IsSparse() {
		t.Error("a dense matrix got a sparse view")
	}
}
