// Package pool runs loops, and routines with barriers, on a team of threads.
//
// Each thread starts on its own stretch of the tasks, the same stretch whenever the counts are the same, so the data
// behind it stays in that core's cache. A thread that runs out takes the others' unstarted tasks. A barrier waits
// for tasks and not for threads, so a thread may come late, or never.
package pool

import "sync/atomic"

// A Job is a set of independent tasks.
type Job interface {
	// Do performs one task. If it panics, unstarted tasks are left out and the caller gets the panic.
	Do(task int)
}

// Func adapts a function to a Job.
type Func func(task int)

// Do calls f.
func (f Func) Do(task int) { f(task) }

// A Routine is a function that a team goes through together: stages of tasks, with a barrier after each.
type Routine interface {
	Job
	// Next moves on to the next stage and returns how many tasks that has, or 0 after the last.
	// Whichever thread reaches the barrier last calls it. It must not panic.
	Next() (tasks int)
}

// Run performs tasks 0 to tasks−1 on up to team threads, the caller's among them, and returns when all are done.
// While the workers or the cores are busy it makes do with fewer, and it takes them up as they come free.
func Run(job Job, tasks, team int) {
	w := work{job: job, tasks: tasks, team: min(team, tasks)}
	w.run()
}

// Together is [Run] for all stages of a routine. Its threads are slower to take each
// other's tasks, since a task's data is likely to be needed again by the next stage.
func Together(routine Routine, team int) {
	w := work{job: routine, routine: routine, team: team}
	w.run()
}

// A work is what is left of a call.
type work struct {
	job         Job
	next, tasks int     // of the present stage
	team        int     // as asked for
	routine     Routine // nil for a loop
}

// remains reports whether there is a next task, in this stage or the following one.
func (w *work) remains() bool {
	if w.next == w.tasks && w.routine != nil {
		w.next = 0
		w.tasks = w.routine.Next()
	}
	return w.next < w.tasks
}

var (
	callers atomic.Int32 // goroutines that are asking for help
	taken   atomic.Bool  // whether one of them has the workers
)

func (w *work) run() {
	if model != nil && w.team > 1 {
		model.run(w)
		return
	}
	wantsHelp := w.team > 1 && !inBubble()
	if wantsHelp {
		callers.Add(1)
		defer leave()
	}
	for w.remains() {
		if wantsHelp && available(w.team) > 1 && taken.CompareAndSwap(false, true) {
			share(w)
			return
		}
		w.job.Do(w.next)
		w.next++
	}
}

func leave() {
	callers.Add(-1)
	busy.end.Store(int64(now()))
}
