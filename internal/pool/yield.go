package pool

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// A team can hold all of a program's processors, and Go takes one back only after 10 ms. Until then no timer fires and
// no other goroutine starts. This file lets them have their turns.

const (
	// yieldEvery is how long a thread works before it yields.
	yieldEvery = time.Millisecond
	// timeSlice is how long Go lets a goroutine run.
	timeSlice = 10 * time.Millisecond
	// lookEvery is how often a spinning thread looks for goroutines that are waiting to run.
	lookEvery = 4 * time.Microsecond
)

// keptUntil is when the next yield may come.
var keptUntil atomic.Int64

// Yield lets timers fire and other goroutines run. A task calls it after each millisecond or so of work.
// When those keep the processor for long, the team then keeps it for as long, so that it still gets a fair share.
func Yield() {
	start := now()
	if start < time.Duration(keptUntil.Load()) {
		return
	}
	runtime.Gosched()
	if end := now(); end-start > yieldEvery {
		keptUntil.Store(int64(end + min(end-start, timeSlice)))
	}
}

// lookout is held by the one thread that asks the scheduler, since that takes the scheduler's own lock.
var lookout = struct {
	sync.Mutex
	next     atomic.Int64 // when another look is worth taking
	runnable []metrics.Sample
}{runnable: []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}}

// othersAreWaiting reports whether a goroutine is ready and has no processor. A yield would not help that one, because
// a processor takes a yielding goroutine straight back before it looks at the others' queues.
func othersAreWaiting(at time.Duration) bool {
	if at < time.Duration(lookout.next.Load()) || !lookout.TryLock() {
		return false
	}
	defer lookout.Unlock()
	metrics.Read(lookout.runnable)
	if lookout.runnable[0].Value.Uint64() > 0 {
		return true
	}
	lookout.next.Store(int64(at + lookEvery))
	return false
}
