package main

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/gonumblas"
)

// This file measures what the pool costs a program's other goroutines.

// lateShare returns how much of its time a goroutine that sleeps 1 ms spends in waits over 8 ms, beside some work.
func lateShare(work func()) float64 {
	const span, late = 3 * time.Second, 8 * time.Millisecond
	var done atomic.Bool
	var worker sync.WaitGroup
	worker.Go(func() {
		for !done.Load() {
			work()
		}
	})
	var all, inLateWaits time.Duration
	for all < span {
		wait := timed(func() { time.Sleep(time.Millisecond) })
		all += wait
		if wait > late {
			inLateWaits += wait
		}
	}
	done.Store(true)
	worker.Wait()
	return float64(inLateWaits) / float64(all)
}

func randomDense(n int) *mat.Dense {
	a := random(n, n)
	d := mat.NewDense(n, n, nil)
	d.Apply(func(i, j int, _ float64) float64 { return float64(a.At(i, j)) }, d)
	return d
}

// sleepers leaves the drop-in in use.
func sleepers() {
	var inverse, product mat.Dense
	small, large := randomDense(1000), randomDense(3000)
	invert := func() { must(0, inverse.Inverse(small)) }
	multiply := func() { product.Mul(large, large) }
	plainInverse, plainProduct := lateShare(invert), lateShare(multiply)
	gonumblas.Use()
	fmt.Println("A 1 ms sleeper's time in waits over 8 ms, with the drop-in and on plain gonum:")
	fmt.Printf("beside Inverse at n = 1000, %.1f%% and %.1f%%;\n", 100*lateShare(invert), 100*plainInverse)
	fmt.Printf("beside Mul at n = 3000, %.1f%% and %.1f%%.\n", 100*lateShare(multiply), 100*plainProduct)
}

// followers has the caller start a goroutine for each core after a product, and compares with a product on one thread.
func followers() {
	const n, rounds, busy = 256, 1000, 200 * time.Microsecond
	a, c := random(n, n), random(n, n)
	keepBusy := func() {
		for start := time.Now(); time.Since(start) < busy; {
			continue
		}
	}
	onEachCore := func() {
		var own sync.WaitGroup
		for range runtime.GOMAXPROCS(0) {
			own.Go(keepBusy)
		}
		own.Wait()
	}
	lateAfter := func(threads int) float64 {
		microseconds := make([]float64, rounds)
		for i := range microseconds {
			kernels.Engine[float32]{Threads: threads}.Gemm(1, a, a, 0, c)
			microseconds[i] = float64(timed(onEachCore)-busy) / float64(time.Microsecond)
		}
		return median(microseconds)
	}
	fmt.Printf("The caller's goroutines are %.0f µs late after a product on all threads, and %.0f µs on one.\n",
		lateAfter(0), lateAfter(1))
}
