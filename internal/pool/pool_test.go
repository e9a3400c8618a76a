package pool

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func forgetStalls() {
	stalls.stalled, stalls.spell = 0, 0
	stalls.most.Store(0)
	stalls.till.Store(0)
}

// eventually waits for something that is bound to happen soon, unless the machine is very busy.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Errorf("waited in vain until %s", what)
			return
		}
	}
}

func TestEachTaskRunsOnce(t *testing.T) {
	defer Pretend(6)()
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
		forgetStalls()
		var begun sync.WaitGroup
		begun.Add(team)
		Run(Func(func(int) {
			begun.Done()
			begun.Wait()
		}), team, team)

		forgetStalls()
		runs := make([]int, maxTasks+3*team)
		Run(Func(func(task int) { runs[task]++ }), len(runs), team)
		if slices.Min(runs) != 1 || slices.Max(runs) != 1 {
			t.Errorf("in a team of %d the tasks ran %v times", team, runs)
		}
	}
}

func TestTeamIsALimit(t *testing.T) {
	defer Pretend(6)()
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
}

func TestThreadsFollowTheLeastLimit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(6))
	defer cores.count.Store(cores.count.Load())
	defer cores.expires.Store(cores.expires.Swap(int64(now() + time.Hour)))
	for _, c := range []struct{ cores, limit, want int }{{8, 0, 6}, {8, 4, 4}, {8, 9, 6}, {3, 0, 3}, {3, 4, 3}} {
		cores.count.Store(int32(c.cores))
		if got := Threads(c.limit); got != c.want {
			t.Errorf("GOMAXPROCS 6 and %+v give %d threads", c, got)
		}
	}
}

func TestCoresThatComeLaterAreUsed(t *testing.T) {
	allowed, at := 2, time.Minute
	c := census{recount: func() int { return allowed }}
	clock := func() time.Duration { return at }
	before := c.limit(8, clock)
	allowed = 6
	atOnce := c.limit(8, clock)
	at += recountEvery
	if later := c.limit(8, clock); before != 2 || atOnce != 2 || later != 6 {
		t.Errorf("%d, %d and %d threads, want 2, 2 and 6", before, atOnce, later)
	}
	if got := allowedCores(); got != runtime.NumCPU() {
		t.Errorf("%d cores are allowed, want %d", got, runtime.NumCPU())
	}
}

func TestABurstEarnsItsThreads(t *testing.T) {
	const short = spinTime / 2
	var b burst
	for at := time.Second; at < 2*time.Second; at += time.Millisecond {
		if team := b.admit(short, at); team != 1 {
			t.Fatalf("a short call each millisecond got %d threads", team)
		}
	}
	var team int
	for call := range time.Duration(30) {
		team = b.admit(short, time.Minute+call*short)
	}
	if long := b.admit(15*spinTime, time.Hour); team != 16 || long != 16 {
		t.Errorf("30 short calls in a row got %d threads, and one as long got %d; want 16", team, long)
	}
}

// A relay is a routine whose every task checks that the whole stage before it is done.
type relay struct {
	t     *testing.T
	runs  [][]int
	stage int
}

func (r *relay) Next() int {
	r.stage++
	if r.stage == len(r.runs) {
		return 0
	}
	return len(r.runs[r.stage])
}

func (r *relay) Do(task int) {
	if r.stage > 0 && slices.Min(r.runs[r.stage-1]) != 1 {
		r.t.Errorf("stage %d began when the one before had run %v times", r.stage, r.runs[r.stage-1])
	}
	if task%5 == 4 {
		runtime.Gosched()
	}
	r.runs[r.stage][task]++
}

func TestBarriersPartTheStages(t *testing.T) {
	defer Pretend(7)()
	for trial := range 500 {
		r := relay{t: t, stage: -1}
		for stage := range 1 + trial%9 {
			r.runs = append(r.runs, make([]int, 1+(trial+7*stage)%19))
		}
		if trial%50 == 0 {
			forgetStalls()
		}
		Together(&r, 1+trial%7)
		if runs := slices.Concat(r.runs...); slices.Min(runs) != 1 || slices.Max(runs) != 1 {
			t.Fatalf("the tasks ran %v times", r.runs)
		}
	}
}

// Both tasks begin before one of them fails, so that one is the caller's or a worker's for certain.
func TestTheCallerGetsATasksFailure(t *testing.T) {
	for _, failing := range []int{0, 1} {
		for want, fail := range map[any]func(){"boom": func() { panic("boom") }, nil: runtime.Goexit} {
			forgetStalls()
			var begun sync.WaitGroup
			begun.Add(2)
			var otherEnded, returned bool
			got := make(chan any)
			go func() {
				defer func() { got <- recover() }()
				Run(Func(func(task int) {
					begun.Done()
					begun.Wait()
					if task == failing {
						fail()
					}
					time.Sleep(time.Millisecond)
					otherEnded = true
				}), 2, 2)
				returned = true
			}()
			if value := <-got; value != want || returned || !otherEnded {
				t.Errorf("task %d failed with %v and the caller with %v; returned=%v, otherEnded=%v",
					failing, want, value, returned, otherEnded)
			}
		}
	}
}

// Whichever thread starts first stalls until all other tasks are done, its own unstarted ones included.
func TestOthersTakeOverFromAStalledThread(t *testing.T) {
	const tasks = 10
	forgetStalls()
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

func TestIdleWorkersEnd(t *testing.T) {
	forgetStalls()
	Run(Func(func(int) { time.Sleep(time.Millisecond) }), 9, 9)
	for id := 1; id < maxThreads; id++ {
		eventually(t, "a worker ended", func() bool { return threads[id].state.Load() == absent })
	}
}

func TestOnlyPersistentStallsShrinkTheTeam(t *testing.T) {
	const ms = time.Millisecond
	for interval, want := range map[time.Duration][]int{6 * ms: {16, 10, 6, 4, 2, 1}, 100 * ms: {16}} {
		var stalls tally
		teams := []int{16}
		at := interval
		clock := func() time.Duration { return at }
		for ; at < 30*interval; at += interval {
			stalls.record(3*ms, at, teams[len(teams)-1])
			teams = append(teams, min(16, stalls.limit(clock)))
		}
		at += longestSpell
		if teams = slices.Compact(teams); !slices.Equal(teams, want) || stalls.limit(clock) < 16 {
			t.Errorf("with a stall every %v the team went %v, and then to %d", interval, teams, stalls.limit(clock))
		}
	}
}

// shrinks reports whether a job of two tasks shrinks the team. On a busy machine it can take some tries.
func shrinks(job func() Func) bool {
	defer forgetStalls()
	for range 50 {
		forgetStalls()
		Run(job(), 2, 2)
		if stalls.most.Load() > 0 {
			return true
		}
	}
	return false
}

// lagging returns a job in which the caller's task and the worker's take so long.
func lagging(caller, worker time.Duration) Func {
	begun := make(chan struct{})
	return func(task int) {
		if task == 0 {
			<-begun
			time.Sleep(caller)
			return
		}
		close(begun)
		time.Sleep(worker)
	}
}

func TestAStalledWorkerShrinksTheTeam(t *testing.T) {
	if !shrinks(func() Func { return lagging(0, 3*toleratedBurst) }) {
		t.Error("the caller waited, and the team did not shrink")
	}
}

func TestASlowCoreIsNoContention(t *testing.T) {
	defer forgetStalls()
	eventually(t, "a team kept a worker that is three times slower", func() bool {
		forgetStalls()
		Run(lagging(2*toleratedBurst, 6*toleratedBurst), 2, 2)
		return stalls.most.Load() == 0
	})
}

// With one core and no yields, the caller does both tasks before the scheduler lets a worker run.
func TestAnAbsentWorkerShrinksTheTeam(t *testing.T) {
	defer keptUntil.Store(keptUntil.Swap(int64(now() + time.Hour)))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if !shrinks(func() Func {
		runtime.Gosched() // for a fresh time slice
		return func(int) {
			for start := time.Now(); time.Since(start) < toleratedBurst*51/100; {
				continue
			}
		}
	}) {
		t.Error("no worker came, and the team did not shrink")
	}
}

// The spell ends in the fourth task. The last four each wait for the others, which takes the whole team.
func TestAJobTakesItsThreadsBack(t *testing.T) {
	defer forgetStalls()
	for _, most := range []int32{1, 2} {
		forgetStalls()
		stalls.till.Store(int64(now() + time.Hour))
		stalls.most.Store(most)
		var running, met atomic.Int32
		Run(Func(func(task int) {
			if task >= 4 {
				met.Add(1)
				eventually(t, "four threads met", func() bool { return met.Load() == 4 })
				return
			}
			if together := running.Add(1); together > most {
				t.Errorf("%d tasks at once in a team shrunk to %d", together, most)
			}
			time.Sleep(time.Millisecond)
			running.Add(-1)
			if task == 3 {
				stalls.till.Store(0)
			}
		}), 8, 4)
	}
}

func TestTheRefereeFollowsTheFaster(t *testing.T) {
	var r Referee
	for _, teamRun := range []time.Duration{60, 170, 60} {
		const runs, aloneRun = 20_000, 100
		var total time.Duration
		for range runs {
			run := teamRun
			if r.Start(2) == 1 {
				run = aloneRun
			}
			r.record(run)
			total += run
		}
		if best := runs * min(teamRun, aloneRun); total > best*105/100 {
			t.Errorf("with a team that takes %d, the runs took %d, and could have taken %d", teamRun, total, best)
		}
	}
}

func TestCriticalPath(t *testing.T) {
	for _, c := range []struct {
		tasks      []time.Duration
		team       int
		wait, want time.Duration
	}{
		{[]time.Duration{3, 4, 5}, 1, 0, 12},
		{[]time.Duration{3, 4, 5}, 8, 9, 5},
		{[]time.Duration{10, 10, 1, 1}, 2, 1, 13}, // the second thread waits, and takes a 10
		{[]time.Duration{10, 10, 1, 1}, 2, 9, 20}, // it waits for too long
	} {
		if got := criticalPath(c.tasks, c.team, c.wait); got != c.want {
			t.Errorf("%+v: got %d", c, got)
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
