package kernels

import (
	"sync"
	"time"
)

// FMALimit measures the floating-point operations per second that this many threads reach
// when they do nothing but multiply and add in registers: the ceiling for any GEMM.
// It takes about 50 ms, and returns 0 where only the generic kernels run.
func FMALimit[T Float](threads int) float64 {
	r := routinesOf[T](runnable[len(runnable)-1])
	if r.peak == nil {
		return 0
	}
	const rounds, fmasPerRound, window = 20_000, 12, 50 * time.Millisecond
	rates := make([]float64, threads)
	var group sync.WaitGroup
	for i := range rates {
		group.Go(func() {
			calls, start := 0, time.Now()
			for ; time.Since(start) < window; calls++ {
				r.peak(rounds)
			}
			rates[i] = float64(calls) * float64(2*rounds*fmasPerRound*r.lanes) / time.Since(start).Seconds()
		})
	}
	group.Wait()
	var total float64
	for _, rate := range rates {
		total += rate
	}
	return total
}
