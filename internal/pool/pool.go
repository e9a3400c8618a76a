// Package pool runs short parallel loops on persistent workers.
//
// Each thread starts on its own stretch of the tasks, the same stretch whenever the counts
// are the same, so the data behind it stays in that core's cache. A thread that runs out
// takes the others' unstarted tasks.
package pool

import (
	"runtime"
	"sync/atomic"
	"time"
)

// A Job is a set of independent tasks.
type Job interface {
	// Do performs one task. It must not panic.
	Do(task int)
}

// Func adapts a function to a Job.
type Func func(task int)

// Do calls f.
func (f Func) Do(task int) { f(task) }

const maxThreads = 256

var (
	callers atomic.Int32 // goroutines inside Run that asked for help
	taken   atomic.Bool  // whether one of them has the workers

	// The rest belongs to that caller. Workers read current only while they hold a task of it.
	started = 1
	stalls  tally
	threads [maxThreads]thread // the caller's is the first
	current Job
	pending paddedCounter // tasks not finished
)

type paddedCounter struct {
	_ [cacheLinePair]byte
	atomic.Int32
	_ [cacheLinePair]byte
}

// Threads returns how many threads a job can have: GOMAXPROCS, or limit if that is positive and lower.
func Threads(limit int) int {
	if limit == 1 {
		return 1
	}
	available := min(runtime.GOMAXPROCS(0), maxThreads)
	if limit > 0 {
		return min(limit, available)
	}
	return available
}

// Run performs tasks 0 to tasks−1 on up to team threads, the caller's among them, and
// returns when all are done. A caller that finds the workers or the cores busy works alone.
func Run(job Job, tasks, team int) {
	team = min(team, tasks)
	if team > 1 {
		others := int(callers.Add(1)) - 1
		defer callers.Add(-1)
		if others > 0 {
			team = min(team, Threads(0)-others)
		}
		if team > 1 && tasks <= maxTasks && taken.CompareAndSwap(false, true) {
			defer taken.Store(false)
			if start := now(); !stalls.paused(start) {
				share(job, tasks, min(team, maxThreads), start)
				return
			}
		}
	}
	for task := range tasks {
		job.Do(task)
	}
}

func share(job Job, tasks, team int, start time.Duration) {
	for ; started < team; started++ {
		threads[started].wakeUp = make(chan struct{}, 1)
		go serve(started)
	}
	current = job
	pending.Store(int32(tasks))
	for id := team - 1; id >= 0; id-- {
		threads[id].assign(id*tasks/team, (id+1)*tasks/team, team)
	}
	for id := 1; id < team; id++ {
		threads[id].wake()
	}
	if work(0, team) == tasks {
		end := now()
		stalls.record(end-start, end)
	} else if pending.Load() != 0 {
		idle := now()
		threads[0].await(func() bool { return pending.Load() == 0 })
		end := now()
		stalls.record((end-idle)-(idle-start), end)
	}
	current = nil
}

func init() { threads[0].wakeUp = make(chan struct{}, 1) }

func serve(id int) {
	self := &threads[id]
	for {
		self.await(func() bool { return self.unstarted().team() > 0 })
		work(id, self.unstarted().team())
	}
}

// work performs the thread's own tasks, then any that the rest of the team have not started.
func work(id, team int) (finished int) {
	for offset := range team {
		owner := (id + offset) % team
		for {
			task, ok := threads[owner].claim(id, owner == id)
			if !ok {
				break
			}
			current.Do(task)
			finished++
		}
	}
	if finished > 0 && pending.Add(-int32(finished)) == 0 && id != 0 {
		threads[0].wake()
	}
	return finished
}
