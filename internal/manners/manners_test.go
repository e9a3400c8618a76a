// Package manners holds the tests of how the pool behaves in other people's programs and tests.
// They lie apart because an importer of kernels would otherwise get goleak.
package manners

import (
	"context"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/gonumblas"
	"github.com/quern/quern/kernels/gonumlapack"
	"github.com/quern/quern/mlp"
)

// work multiplies and trains, on a scale that asks for threads.
func work(t *testing.T) {
	const n = 300
	a, c := kernels.NewMatrix[float32](n, n), kernels.NewMatrix[float32](n, n)
	for i := range a.Data {
		a.Data[i] = 1
	}
	kernels.Mul(c, a, a)
	if c.At(0, 0) != n || c.At(n-1, n-1) != n {
		t.Errorf("the corners are %g and %g, want %d", c.At(0, 0), c.At(n-1, n-1), n)
	}
	network, err := mlp.NewClassifier([]int{n, n, 2}, kernels.ReLU, 1)
	if err != nil {
		t.Fatal(err)
	}
	data := mlp.Data{Inputs: mlp.Rows(a), Labels: make([]int, n)}
	trainer, err := mlp.NewSGD(network, data, data, mlp.Settings{Epochs: 2, Batch: 10, Rate: 1e-4})
	if err != nil {
		t.Fatal(err)
	}
	if err := trainer.Run(context.Background(), nil); err != nil {
		t.Error(err)
	}
}

func TestLeavesNoGoroutine(t *testing.T) {
	defer pool.Pretend(6)()
	for range 2 {
		work(t)
		goleak.VerifyNone(t)
	}
}

// A bubble may be the first to ask for workers, or find them spinning, and must leave them fit for use outside.
func TestWorksInsideSynctest(t *testing.T) {
	defer pool.Pretend(4)()
	for range 2 {
		synctest.Test(t, func(t *testing.T) {
			work(t)
			time.Sleep(100 * 365 * 24 * time.Hour)
			synctest.Wait()
			work(t)
		})
		work(t)
	}
}

// Go itself would let the sleeper wake once in 10 ms at most. A busy machine can spoil a try, so there are many.
func TestTimersFireDuringOneLongTask(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if testing.Short() || cpu.Chosen == cpu.Generic {
		t.Skip("needs kernels at their full speed")
	}
	const n, tries = 1000, 100
	a, c := kernels.NewMatrix[float64](n, n), kernels.NewMatrix[float64](n, n)
	for range tries {
		var done atomic.Bool
		go func() {
			kernels.Mul(c, a, a)
			done.Store(true)
		}()
		start, wakings := time.Now(), 0
		for ; !done.Load(); wakings++ {
			time.Sleep(100 * time.Microsecond)
		}
		if time.Since(start) < time.Duration(wakings)*4*time.Millisecond {
			return
		}
	}
	t.Error("a sleeper never woke once in 4 ms")
}

func TestTheDropInKeepsToItsThreads(t *testing.T) {
	defer pool.Pretend(6)()
	defer gonumblas.SetThreads(0)
	const n = 300
	a, c, work := make([]float64, n*n), make([]float64, n*n), make([]float64, 3*n)
	for name, call := range map[string]func(){
		"BLAS":   func() { gonumblas.Implementation{}.Dgemm(blas.Trans, blas.Trans, n, n, n, 1, a, n, a, n, 0, c, n) },
		"LAPACK": func() { gonumlapack.Implementation{}.Dsyev(lapack.EVCompute, blas.Upper, n, a, n, c, work, 3*n) },
	} {
		for _, limit := range []int{1, 3} {
			rng := rand.New(rand.NewPCG(1, 2))
			for i := range a {
				a[i] = rng.NormFloat64()
			}
			goleak.VerifyNone(t) // which waits for earlier workers to end
			gonumblas.SetThreads(limit)
			before := runtime.NumGoroutine()
			call()
			if workers := runtime.NumGoroutine() - before; workers >= limit {
				t.Errorf("the %s has started %d workers under a limit of %d threads", name, workers, limit)
			}
		}
	}
}
