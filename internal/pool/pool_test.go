package pool

import (
	"runtime"
	"slices"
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

// Each task waits for all others to begin, so the whole team has to turn up.
func TestLargeTeams(t *testing.T) {
	for _, team := range []int{7, 16, 65, maxThreads} {
		stalls = tally{}
		var begun sync.WaitGroup
		begun.Add(team)
		Run(Func(func(int) {
			begun.Done()
			begun.Wait()
		}), team, team)

		stalls = tally{}
		runs := make([]int, 3*team+1)
		Run(Func(func(task int) { runs[task]++ }), len(runs), team+1)
		if slices.Min(runs) != 1 || slices.Max(runs) != 1 {
			t.Errorf("in a team of %d the tasks ran %v times", team+1, runs)
		}
	}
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

// pauses reports whether a job of two tasks leads to a pause. On a busy machine it can take some tries.
func pauses(job func() Func) bool {
	defer func() { stalls = tally{} }()
	for range 50 {
		stalls = tally{}
		Run(job(), 2, 2)
		if stalls.pausedTill > 0 {
			return true
		}
	}
	return false
}

func TestASlowWorkerPausesTheTeam(t *testing.T) {
	if !pauses(func() Func {
		begun := make(chan struct{})
		return func(task int) {
			if task == 0 {
				<-begun
				return
			}
			close(begun)
			time.Sleep(3 * toleratedBurst)
		}
	}) {
		t.Error("the caller waited, and the team did not pause")
	}
}

// With one core, the caller does both tasks before the scheduler lets a worker run.
func TestAnAbsentWorkerPausesTheTeam(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if !pauses(func() Func {
		runtime.Gosched() // for a fresh time slice
		return func(int) {
			for start := time.Now(); time.Since(start) < toleratedBurst*51/100; {
				continue
			}
		}
	}) {
		t.Error("no worker came, and the team did not pause")
	}
}

func TestCallersWorkAloneDuringAPause(t *testing.T) {
	stalls = tally{pausedTill: now() + time.Hour}
	defer func() { stalls = tally{} }()
	var next atomic.Int32
	Run(Func(func(task int) {
		time.Sleep(2 * time.Millisecond)
		if turn := int(next.Add(1)) - 1; turn != task {
			t.Errorf("task %d ended in place %d, so a worker helped", task, turn)
		}
	}), 8, 2)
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
