package pool

import (
	"runtime"
	"sync/atomic"
	"time"
)

// A round is the tasks between two barriers, as one word that the workers watch.
// It is a whole stage, unless the team is short of threads or the tasks are too many to count.
type round uint64

const (
	teamBits = 8
	taskBits = 12
	maxTasks = 1<<taskBits - 1

	// patientBit marks a routine's rounds.
	patientBit round = 1 << (teamBits + taskBits)
	// serialShift leaves the rest of the word to a serial number, which takes months to come round.
	serialShift = 2 * taskBits
)

func (r round) team() int      { return int(r & (1<<teamBits - 1)) }
func (r round) tasks() int     { return int(r >> teamBits & maxTasks) }
func (r round) serial() uint64 { return uint64(r >> serialShift) }

// stretch returns which of so many tasks a thread starts on.
func stretch(id, tasks, team int) (first, end int) {
	return (id*tasks + team - 1) / team, ((id+1)*tasks + team - 1) / team
}

// Mirror returns the task that is as far from the end of its thread's stretch as this one is from the start.
func Mirror(task, tasks, team int) int {
	first, end := stretch(task*team/tasks, tasks, team)
	return first + end - 1 - task
}

// CacheLinePair keeps hot words apart even where the CPU fetches lines in pairs.
const CacheLinePair = 128

// current belongs to the caller that has the workers. They read its plain fields only while they hold a task.
// It is allocated so that it starts on a cache line: a thread that sees a new round has fetched the job too.
var current = new(struct {
	round   atomic.Uint64 // one without a team ends the work
	pending atomic.Int32  // the round's unfinished tasks
	first   int           // the round's first task
	failure atomic.Pointer[failure]
	work
	drained atomic.Uint64 // a round in which nothing is left to take
	_       [CacheLinePair / 4]byte
})

// A failure is a task's panic, or runtime.Goexit if it has no value.
type failure struct{ value any }

func currentRound() round { return round(current.round.Load()) }

// open starts the next round, or ends the work. It is for whichever thread finished the last round.
func open() {
	next := round(currentRound().serial()+1) << serialShift
	if current.failure.Load() == nil && current.remains() {
		next |= deal()
	} else {
		current.work = work{}
	}
	current.round.Store(uint64(next))
	threads[0].wake()
}

// deal takes a round's tasks from the work.
func deal() round {
	tasks := min(current.tasks-current.next, maxTasks)
	team := available(current.team)
	if team < min(current.team, tasks) {
		tasks = team // so that threads which come free can soon join
	}
	current.first = current.next
	current.next += tasks
	current.pending.Store(int32(tasks))
	r := round(tasks<<teamBits | team)
	if current.routine != nil {
		r |= patientBit
	}
	return r
}

// share has the team do the work. The caller must have taken the workers.
func share(w *work) {
	defer release()
	current.work = *w
	open()
	lead()
}

// lead is the caller's part. It also looks out for stalls.
func lead() {
	self := &threads[0]
	start := now()
	var waited time.Duration
	team, done, helped := 0, 0, false
	for r := currentRound(); r.team() > 0; r = currentRound() {
		mine := self.takePart(r)
		done += mine
		helped = helped || mine < r.tasks()
		if r.tasks() > 1 {
			team = r.team()
		}

		over := func() bool { return currentRound() != r }
		if spin(over, spinTime) {
			continue
		}
		idle := now()
		self.await(over, nil)
		end := now()
		perTask := (idle - start - waited) / time.Duration(max(done, 1))
		waited += end - idle
		stalls.record(end-idle-slowestCore*perTask, end, team)
	}
	if !helped {
		end := now()
		stalls.record(end-start, end, team)
	}
}

// release gives the workers back, and hands the caller any failure.
func release() {
	if currentRound().team() > 0 {
		lead() // a task has ended the caller's goroutine, and the others are still at work
	}
	first := current.failure.Load()
	if first == nil {
		taken.Store(false)
		return
	}
	current.failure.Store(nil)
	taken.Store(false)
	if first.value == nil {
		runtime.Goexit()
	}
	panic(first.value)
}
