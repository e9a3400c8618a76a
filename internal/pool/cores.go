package pool

import (
	"runtime"
	"sync/atomic"
	"time"
)

// recountEvery is how often the cores are counted while they limit the threads.
// The runtime updates GOMAXPROCS at the same rate.
const recountEvery = time.Second

// A census is how many cores the process may run on. A container can be given more while it runs.
type census struct {
	count   atomic.Int32
	expires atomic.Int64
	recount func() int
}

var cores = census{recount: allowedCores}

func init() { cores.count.Store(int32(runtime.NumCPU())) }

// limit returns how many of so many threads would have a core. More would only take turns.
func (c *census) limit(threads int, clock func() time.Duration) int {
	if threads <= int(c.count.Load()) {
		return threads
	}
	if at := clock(); at >= time.Duration(c.expires.Load()) && !inBubble() {
		c.expires.Store(int64(at + recountEvery))
		c.count.Store(int32(c.recount()))
	}
	return min(threads, int(c.count.Load()))
}
