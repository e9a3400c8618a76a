// Command tiny times float64 products of a few rows: one at a time through the drop-in beside gonum,
// and in batches beside libxsmm, if it is built with -tags xsmm. All run on one thread, in alternating rounds.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/gonumblas"
)

const (
	rounds = 101
	// products are timed together. As a batch of 8×8 they fill 384 KiB.
	products = 256
)

// A contender sets each n×n matrix in c to the product of those in a and b.
type contender func(n int, a, b, c []float64)

// xsmm is set in a build with its tag.
var xsmm contender

// singly computes the first product over and over, as a program does whose few matrices stay in L1.
func singly(library blas.Float64, tB blas.Transpose) contender {
	return func(n int, a, b, c []float64) {
		for range products {
			library.Dgemm(blas.NoTrans, tB, n, n, n, 1, a, n, b, n, 0, c, n)
		}
	}
}

func mul(n int, a, b, c []float64) {
	left, right, result := kernels.View(n, n, a), kernels.View(n, n, b), kernels.View(n, n, c)
	for range products {
		kernels.Mul(result, left, right)
	}
}

func batched(n int, a, b, c []float64) {
	batch := func(data []float64) kernels.Batch[float64] {
		return kernels.Batch[float64]{First: kernels.View(n, n, data), Step: n * n}
	}
	kernels.Engine[float64]{Threads: 1}.GemmBatch(products, 1, batch(a), batch(b), 0, batch(c))
}

// race returns each contender's median nanoseconds for a product, after checking that they agree.
func race(n int, contenders ...contender) []float64 {
	random := func() []float64 {
		x := kernels.NewVector[float64](products * n * n)
		for i := range x {
			x[i] = rand.Float64()
		}
		return x
	}
	a, b, c := random(), random(), random()
	var want []float64
	times := make([][]float64, len(contenders))
	for range rounds {
		for i, multiply := range contenders {
			clear(c)
			multiply(n, a, b, c)
			start := time.Now()
			multiply(n, a, b, c)
			times[i] = append(times[i], float64(time.Since(start))/products)
			if want == nil {
				want = slices.Clone(c)
			} else if !floats.EqualApprox(c, want, 1e-13) {
				log.Fatalf("contenders 0 and %d differ at n = %d", i, n)
			}
		}
	}
	medians := make([]float64, len(contenders))
	for i := range times {
		slices.Sort(times[i])
		medians[i] = times[i][rounds/2]
	}
	return medians
}

func main() {
	ours, theirs := gonumblas.Implementation{}, gonum.Implementation{}
	fmt.Println("| n | gonum, ns | Drop-in | Times as fast | The same, B transposed | kernels.Mul |")
	fmt.Println("|--:|--:|--:|--:|--:|--:|")
	for _, n := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 24, 32, 40, 41} {
		ns := race(n, singly(theirs, blas.NoTrans), singly(ours, blas.NoTrans), mul)
		turned := race(n, singly(theirs, blas.Trans), singly(ours, blas.Trans))
		fmt.Printf("| %d | %.0f | %.1f | %.1f | %.1f | %.1f |\n",
			n, ns[0], ns[1], ns[0]/ns[1], turned[0]/turned[1], ns[2])
	}
	if xsmm == nil {
		return
	}
	fmt.Println("\n| n | libxsmm, ns | GemmBatch | Times as long |\n|--:|--:|--:|--:|")
	for _, n := range []int{2, 3, 4, 6, 8, 12, 16} {
		ns := race(n, xsmm, batched)
		fmt.Printf("| %d | %.1f | %.1f | %.2f |\n", n, ns[0], ns[1], ns[1]/ns[0])
	}
}
