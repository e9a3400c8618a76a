package pool

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

// A busy machine can spoil any one try. Without the yields, none could pass: Go itself takes a time slice to step in.

func TestTimersFireBetweenTasks(t *testing.T) {
	defer Pretend(2)()
	defer forgetStalls()
	eventually(t, "a sleeper woke four times in each time slice", func() bool {
		forgetStalls()
		var wakings atomic.Int64
		var done atomic.Bool
		go func() {
			for !done.Load() {
				time.Sleep(yieldEvery / 2)
				wakings.Add(1)
			}
		}()
		defer done.Store(true)
		start := now()
		Run(Func(func(int) {
			for begun := now(); now() < begun+yieldEvery/4; {
				continue
			}
		}), 400, 2)
		return time.Duration(wakings.Load())*timeSlice > 4*(now()-start)
	})
}

func TestSpinningGivesWay(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	eventually(t, "a spin ended early for a waiting goroutine", func() bool {
		go func() {}()
		start := now()
		spin(func() bool { return false }, timeSlice/2)
		return now()-start < timeSlice/4
	})
}
