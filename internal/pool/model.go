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

// A Model estimates the time of parallel work from many laps of it, by timing each task singly.
// It knows nothing of what many cores share: caches, the way to memory, and power.
type Model struct {
	Threads int
	Barrier time.Duration // is charged for starting a team, and for each of its stages

	laps   int
	serial time.Duration // summed over the laps, as are the stages' tasks
	stages []modelledStage

	lapStart time.Duration
	inStages time.Duration // of this lap
	lap      []modelledStage
}

type modelledStage struct {
	tasks       []time.Duration
	team        int
	wait, fixed time.Duration // before a thread helps; for barriers
}

// Install has the model take all shared work, until restore is called.
func (m *Model) Install() (restore func()) {
	pretended, model = m.Threads, m
	return func() { pretended, model = 0, nil }
}

// Lap ends a lap and starts the next. Those that count must all have the same tasks.
func (m *Model) Lap(counts bool) {
	if counts {
		m.serial += now() - m.lapStart - m.inStages
		for i := range m.stages {
			for task, sum := range m.stages[i].tasks {
				m.lap[i].tasks[task] += sum
			}
		}
		m.stages = m.lap
		m.laps++
	}
	m.lap, m.inStages = nil, 0
	m.lapStart = now()
}

// Time returns the length of the critical path through the mean times of the tasks and of what lies between them.
func (m *Model) Time() time.Duration {
	laps := time.Duration(m.laps)
	path := m.serial
	for _, s := range m.stages {
		path += criticalPath(s.tasks, s.team, laps*s.wait) + laps*s.fixed
	}
	return path / laps
}

func (m *Model) run(w *work) {
	pretended, model = 1, nil // a task that asks for threads finds them taken
	fixed := 2 * m.Barrier
	for w.remains() {
		start := now()
		stage := modelledStage{tasks: make([]time.Duration, w.tasks), team: w.team, wait: grace, fixed: fixed}
		if w.routine != nil {
			stage.wait += patience
		}
		for ; w.next < w.tasks; w.next++ {
			begun := now()
			w.job.Do(w.next)
			stage.tasks[w.next] = now() - begun
		}
		m.lap = append(m.lap, stage)
		m.inStages += now() - start
		fixed = m.Barrier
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
