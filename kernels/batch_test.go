package kernels

import (
	"fmt"
	"testing"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/kerneltest"
)

func TestGemmBatch(t *testing.T) {
	defer pool.Pretend(3)()
	eachEngine(t, testGemmBatch, testGemmBatch)
}

func testGemmBatch[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	allocate := ragged[T](rng)
	// The matrices lie one below another, or side by side like the heads of attention.
	batchOf := func(count, rows, cols int, transposed, sideBySide bool) Batch[T] {
		if transposed {
			rows, cols = cols, rows
		}
		all := allocate.random(rng, count*rows, cols, false)
		b := Batch[T]{Step: rows * all.Stride}
		if sideBySide {
			all = allocate.random(rng, rows, count*cols, false)
			b.Step = cols
		}
		b.First = all.Block(0, 0, rows, cols)
		if transposed {
			b.First = b.First.T()
		}
		return b
	}
	counts := map[[3]int]int{{4, 4, 4}: 300, {3, 7, 2}: 5, {13, 9, 8}: 20, {2, 1, 300}: 7, {140, 9, 20}: 2}
	for size, count := range counts {
		for i, s := range allTransposes(sizes{size}) {
			a, b := batchOf(count, s.m, s.k, s.transA, i == 0), batchOf(count, s.k, s.n, s.transB, i == 1)
			c := batchOf(count, s.m, s.n, false, i%2 == 0)
			if i == 3 {
				b.Step = 0
			}
			alpha, beta := T(scalars[i][0]), T(scalars[i][1])
			var singly []Matrix[T]
			var want []expectation
			for item := range count {
				want = append(want, expectProduct(alpha, a.at(item), b.at(item), beta, c.at(item)))
				singly = append(singly, allocate.clone(c.at(item)))
				e.Gemm(alpha, a.at(item), b.at(item), beta, singly[item])
			}
			e.GemmBatch(count, alpha, a, b, beta, c)
			for item := range count {
				what := fmt.Sprint(s, " number ", item)
				compare(t, what, c.at(item), want[item])
				if !sameBits(c.at(item), singly[item]) {
					t.Fatalf("%s differs from a call of its own", what)
				}
			}
		}
	}
}
