package pool

import (
	"runtime"
	"slices"
	"time"
)

// This file stands in for cores that a machine lacks. Nothing else may use the pool meanwhile.

var (
	pretended int    // threads, or 0
	model     *Model // takes all shared work, if set
)

// Pretend has the pool act as if there were so many cores, with all workers awake, until restore is called.
func Pretend(threads int) (restore func()) {
	before, procs := pretended, runtime.GOMAXPROCS(threads)
	pretended = threads
	return func() {
		pretended = before
		runtime.GOMAXPROCS(procs)
	}
}

// A Model estimates the time of parallel work by timing each task singly. It knows
// nothing of what many cores share: caches, the way to memory, and power.
type Model struct {
	Threads int
	Barrier time.Duration // is charged for starting a team, and for each of its stages

	saved time.Duration
}

// Time calls f, and returns the length of its critical path.
func (m *Model) Time(f func()) time.Duration {
	pretended, model = m.Threads, m
	defer func() { pretended, model = 0, nil }()
	m.saved = 0
	start := now()
	f()
	return now() - start - m.saved
}

func (m *Model) run(w *work) {
	model = nil // a task that asks for threads finds them taken
	pretended = 1
	m.saved -= m.Barrier
	for w.remains() {
		start := now()
		durations := make([]time.Duration, w.tasks)
		for ; w.next < w.tasks; w.next++ {
			begun := now()
			w.job.Do(w.next)
			durations[w.next] = now() - begun
		}
		wait := grace
		if w.routine != nil {
			wait += patience
		}
		path := criticalPath(durations, w.team, wait)
		m.saved += now() - start - path - m.Barrier
	}
	pretended, model = m.Threads, m
}

// criticalPath deals tasks out as the threads would take them, and returns when the last one ends.
func criticalPath(tasks []time.Duration, team int, beforeHelping time.Duration) (path time.Duration) {
	stretches := make([][]time.Duration, team)
	for id := range stretches {
		first, end := stretch(id, len(tasks), team)
		stretches[id] = tasks[first:end]
	}
	free := make([]time.Duration, team) // when each thread is
	helping := make([]bool, team)
	for left := len(tasks); left > 0; {
		id := slices.Index(free, slices.Min(free))
		switch {
		case len(stretches[id]) > 0:
			free[id] += stretches[id][0]
			stretches[id] = stretches[id][1:]
		case helping[id]:
			owner := id
			for len(stretches[owner]) == 0 {
				owner = (owner + 1) % team
			}
			last := len(stretches[owner]) - 1
			free[id] += stretches[owner][last]
			stretches[owner] = stretches[owner][:last]
		default:
			helping[id] = true
			free[id] += beforeHelping
			continue
		}
		path = max(path, free[id])
		left--
	}
	return path
}
