package kernels

import (
	"sync"
	"testing"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/kerneltest"
)

// This file tests what a result's bits must not depend on.

func TestSameBitsEverywhere(t *testing.T) {
	defer pool.Pretend(37)()
	eachEngine(t, testSameBits, testSameBits)
}

func testSameBits[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	allocate := ragged[T](rng)
	for _, s := range variedShapes() {
		a, b, c := operands(rng, allocate, s)
		results := make([]Matrix[T], 7)
		var concurrent sync.WaitGroup
		for i, threads := range []int{1, 2, 7, 16, 37, 3, 0} {
			engine := Engine[T]{Threads: threads, set: e.set}
			a, b := allocate.clone(a), allocate.clone(b)
			results[i] = allocate.clone(c)
			concurrent.Go(func() { engine.Gemm(0.7, a, b, 0.3, results[i]) })
			if i < 5 {
				concurrent.Wait()
			}
		}
		concurrent.Wait()
		for i, result := range results {
			if !sameBits(result, results[0]) {
				t.Fatalf("%v: run %d differs from the one on a single thread", s, i)
			}
		}
	}
}

func TestSameBitsWithAnyCaches(t *testing.T) {
	defer pool.Pretend(5)()
	defer func(l1, l2 int) { cpu.L1, cpu.L2 = l1, l2 }(cpu.L1, cpu.L2)
	eachEngine(t, testAnyCaches, testAnyCaches)
}

func testAnyCaches[T Float](t *testing.T, e Engine[T]) {
	// With the first L2, too small for two panels, threads get more slices than they have panels.
	caches := [][2]int{{16 << 10, 16 << 10}, {128 << 10, 16 << 20}}
	shapes := append(allTransposes(sizes{{66, 321, 100}}), shape{m: 20, n: 78, k: 300}, shape{m: 9, n: 3, k: 2000})
	if !testing.Short() {
		// These are the two kinds of core in a hybrid Intel CPU.
		caches = append(caches, [2]int{48 << 10, 2 << 20}, [2]int{32 << 10, 4 << 20})
		shapes = append(shapes, allTransposes(sizes{{100, 36, 300}, {20, 500, 784}, {200, 256, 600}})...)
	}
	rng := kerneltest.NewRand()
	allocate := ragged[T](rng)
	for _, s := range shapes {
		a, b, c := operands(rng, allocate, s)
		for _, left := range []Matrix[T]{a, thinOut(e.routines(), rng, allocate.clone(a), new(Nonzeros))} {
			var first Matrix[T]
			for i, bytes := range caches {
				cpu.L1, cpu.L2 = bytes[0], bytes[1]
				result := allocate.clone(c)
				e.Gemm(0.7, left, b, 0.3, result)
				if i == 0 {
					first = result
					compare(t, s.String(), result, expectProduct(0.7, left, b, 0.3, c))
				} else if !sameBits(result, first) {
					t.Fatalf("%v, sparse=%v: caches of %v and of %v differ", s, left.IsSparse(), bytes, caches[0])
				}
			}
		}
	}
}

func TestDotIgnoresTheThreads(t *testing.T) {
	defer pool.Pretend(37)()
	eachSet(t, func(t *testing.T, set *instructionSet) {
		// Only in double precision do the blocks' sums have digits to lose in another order.
		rng := kerneltest.NewRand()
		x := kerneltest.Randomize(rng, make([]float64, 300_001))
		y := kerneltest.Randomize(rng, make([]float64, 300_001))
		for _, n := range []int{40_000, 123_457, len(x)} {
			want := Engine[float64]{Threads: 1, set: set}.Dot(x[:n], y[:n])
			for _, threads := range []int{2, 3, 7, 37} {
				if got := (Engine[float64]{Threads: threads, set: set}).Dot(x[:n], y[:n]); got != want {
					t.Errorf("%d elements on %d threads give %x, and on one %x", n, threads, got, want)
				}
			}
		}
	})
}

func TestProductWithOwnTransposeIsSymmetric(t *testing.T) { eachEngine(t, testSymmetry, testSymmetry) }

func testSymmetry[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	for _, s := range [][2]int{{3, 70}, {33, 40}, {49, 130}, {66, 70}} {
		for _, transposed := range []bool{false, true} {
			a := ragged[T](rng).random(rng, s[0], s[1], transposed)
			c := dense[T](s[0], s[0])
			checkGemm(t, e, "a·aᵀ", 3, a, a.T(), c)
			if !sameBits(c, c.T()) {
				t.Errorf("%v, transposed=%v: the product is not symmetric", s, transposed)
			}
		}
	}
}
