package pool

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestEachTaskRunsOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(6))
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			for round := range 2000 {
				runs := make([]int, round%23)
				Run(Func(func(task int) { runs[task]++ }), len(runs), 1+round%6)
				for task, count := range runs {
					if count != 1 {
						t.Errorf("task %d of %d ran %d times", task, len(runs), count)
						return
					}
				}
			}
		})
	}
	callers.Wait()
}

func TestTeamIsALimit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(6))
	for _, team := range []int{6, 2, 1, 3} {
		var running atomic.Int32
		Run(Func(func(int) {
			if now := running.Add(1); int(now) > team {
				t.Errorf("%d tasks at once in a team of %d", now, team)
			}
			time.Sleep(time.Millisecond)
			running.Add(-1)
		}), 24, team)
	}
	if got := [3]int{Threads(0), Threads(4), Threads(9)}; got != [3]int{6, 4, 6} {
		t.Errorf("Threads of 0, 4 and 9 are %v under GOMAXPROCS 6", got)
	}
}

// Whichever thread starts first stalls until all other tasks are done, its own unstarted ones included.
func TestOthersTakeOverFromAStalledThread(t *testing.T) {
	const tasks = 10
	stalls = tally{}
	var begun atomic.Int32
	released := make(chan struct{})
	Run(Func(func(int) {
		switch begun.Add(1) {
		case 1:
			select {
			case <-released:
			case <-time.After(time.Minute):
				t.Error("nobody took the stalled thread's tasks")
			}
		case tasks:
			close(released)
		}
	}), tasks, 2)
}

func TestNestedJobs(t *testing.T) {
	var total atomic.Int32
	Run(Func(func(int) { Run(Func(func(int) { total.Add(1) }), 5, 2) }), 4, 2)
	if total.Load() != 20 {
		t.Errorf("%d inner tasks ran, want 20", total.Load())
	}
}

func TestIdleWorkersPark(t *testing.T) {
	stalls = tally{}
	Run(Func(func(int) {}), 3, 3)
	for id := 1; id < started; id++ {
		for start := time.Now(); !threads[id].parked.Load(); time.Sleep(time.Millisecond) {
			if time.Since(start) > time.Minute {
				t.Fatalf("worker %d still spins", id)
			}
		}
	}
}

func TestOnlyPersistentStallsPauseTheTeam(t *testing.T) {
	const ms = time.Millisecond
	for interval, want := range map[time.Duration]bool{6 * ms: true, 100 * ms: false} {
		var stalls tally
		paused := false
		for at := interval; at < 20*interval; at += interval {
			stalls.record(3*ms, at)
			paused = paused || stalls.paused(at)
		}
		if paused != want || stalls.paused(20*interval+longestPause) {
			t.Errorf("with a stall every %v, that the team paused is %v", interval, paused)
		}
	}
}

// Each task lasts a microsecond, so the time beyond that is the pool's.
func BenchmarkRun(b *testing.B) {
	job := Func(func(int) {
		for start := time.Now(); time.Since(start) < time.Microsecond; {
			continue
		}
	})
	for b.Loop() {
		Run(job, 2, 2)
	}
}
