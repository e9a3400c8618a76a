package kernels

import (
	"sync"
	"time"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/internal/pool"
)

// A Machine describes the CPU and the kernels chosen for it.
type Machine struct {
	CPU        string      // the model's name, if it tells
	L1, L2     int         // bytes of data cache that blocks are sized for; a shared L2 counts by one thread's share
	Guessed    bool        // whether neither the system nor the CPU told one of those
	Kernels    string      // the instruction set in use: generic, avx2, avx512 or neon
	Runnable   []string    // all that this CPU and build can run, slowest first
	Reduced    []Precision // those in which a large Gemm gains; Full runs for the others
	Dots       bool        // whether they run on VNNI or SDOT
	EnvRefused error       // why the environment variable QUERN_ISA was not followed, or nil
}

// Describe reports what dispatch found when the program started.
func Describe() Machine {
	m := Machine{
		CPU:        cpu.Name,
		L1:         cpu.L1,
		L2:         cpu.L2,
		Guessed:    cpu.CachesGuessed,
		Kernels:    cpu.Chosen.String(),
		Runnable:   cpu.RunnableNames(),
		EnvRefused: cpu.Refusal(),
	}
	const large = 1024
	for _, p := range []Precision{Int16, Int8} {
		if integers := chosen.single.multiplierFor(p, large, large, large, false); integers != nil {
			m.Reduced = append(m.Reduced, p)
			m.Dots = integers.needsDots
		}
	}
	return m
}

// FMALimit measures the floating-point operations per second that this many threads reach
// when they do nothing but multiply and add in registers: the ceiling for any GEMM.
// No more run than GOMAXPROCS and the cores allow.
// It takes about 50 ms, and returns 0 where only the generic kernels run.
func FMALimit[T Float](threads int) float64 {
	r := routinesOf[T](&instructionSets[cpu.Fastest()])
	if r.peak == nil {
		return 0
	}
	rates := make([]float64, min(threads, pool.Threads(0)))
	var group sync.WaitGroup
	for i := range rates {
		group.Go(func() { rates[i] = r.measurePeak() })
	}
	group.Wait()
	var total float64
	for _, rate := range rates {
		total += rate
	}
	return total
}

func (r *routines[T]) measurePeak() float64 {
	const (
		rounds       = 20_000
		fmasPerRound = 12
		window       = 50 * time.Millisecond
	)
	calls := 0
	start := time.Now()
	for time.Since(start) < window {
		r.peak(rounds)
		calls++
	}
	return float64(calls) * float64(2*rounds*fmasPerRound*r.lanes) / time.Since(start).Seconds()
}
