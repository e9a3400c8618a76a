package pool

import (
	"sync/atomic"
	"time"
)

const (
	// grace is how long a thread that has run out lets the others be. Mostly they are
	// about to finish, and even looking at their stretches would cost them a cache miss.
	grace = time.Microsecond
	// patience is the same within a routine, for threads that are at work. It is about
	// what a panel of weights costs to move to another core.
	patience = 10 * time.Microsecond

	// fanOut is how many threads each one wakes.
	fanOut = 4
)

type thread struct {
	// claims has the serial number of a round, and how many tasks have been taken from each end of the stretch in
	// that round. Those of an earlier round count as none, so that opening a round need not write to every thread.
	claims   atomic.Uint64
	_        [CacheLinePair]byte
	id       int
	state    atomic.Int32
	wakeUp   chan struct{}
	turnEnds time.Duration // when it is to yield
	_        [CacheLinePair]byte
}

// threads has the caller's first.
var threads [maxThreads]thread

// takePart does the thread's share of a round, helps the others, and returns how many tasks it has done.
func (t *thread) takePart(r round) (done int) {
	firstChild := fanOut*t.id + 1
	for child := firstChild; child < min(firstChild+fanOut, r.team()); child++ {
		threads[child].wakeAs(child)
	}
	done = t.drain(r, t.id)
	over := func() bool { return currentRound() != r }
	if spin(over, grace) {
		return done
	}
	if r&patientBit != 0 {
		done += t.standIn(r)
		if spin(over, patience) {
			return done
		}
	}
	for offset := 1; offset < r.team(); offset++ {
		if current.drained.Load() == uint64(r) {
			return done
		}
		done += t.drain(r, (t.id+offset)%r.team())
	}
	current.drained.Store(uint64(r))
	return done
}

// standIn works for the following threads, as far as they have not turned up.
func (t *thread) standIn(r round) (done int) {
	for owner := t.id + 1; owner < r.team(); owner++ {
		if threads[owner].claims.Load()>>serialShift == r.serial() {
			break
		}
		done += t.drain(r, owner)
	}
	return done
}

// drain performs what is left of a stretch, and returns how many tasks that was.
func (t *thread) drain(r round, owner int) (done int) {
	for {
		claimed, outcome := t.perform(r, owner)
		done += claimed
		switch outcome {
		case drained:
			return done
		case turnIsOver:
			Yield()
			t.turnEnds = now() + yieldEvery
		case failed:
		}
	}
}

// An outcome is why a thread has stopped taking tasks.
type outcome int

const (
	failed outcome = iota
	drained
	turnIsOver
)

// perform is drain up to the first task that fails, or the end of the thread's turn.
// It reports its tasks as done, so that no barrier waits for a thread that has yielded.
func (t *thread) perform(r round, owner int) (claimed int, result outcome) {
	defer func() {
		if result == failed {
			current.failure.CompareAndSwap(nil, &failure{recover()})
		}
		if claimed > 0 && current.pending.Add(-int32(claimed)) == 0 {
			open()
		}
	}()
	for {
		task, ok := claim(r, owner, owner == t.id)
		if !ok {
			return claimed, drained
		}
		claimed++
		if current.failure.Load() == nil {
			current.job.Do(current.first + task)
		}
		if now() > t.turnEnds {
			return claimed, turnIsOver
		}
	}
}

// claim takes a task from a stretch: the first for its owner, and the last for any other thread.
func claim(r round, owner int, own bool) (task int, ok bool) {
	first, end := stretch(owner, r.tasks(), r.team())
	claims := &threads[owner].claims
	for {
		old := claims.Load()
		taken := old
		if old>>serialShift != r.serial() {
			if currentRound() != r {
				return 0, false // the claims may be of a later round
			}
			taken = r.serial() << serialShift
		}
		front, back := int(taken&maxTasks), int(taken>>taskBits&maxTasks)
		if first+front+back >= end {
			return 0, false
		}
		if own {
			task = first + front
			taken++
		} else {
			task = end - 1 - back
			taken += 1 << taskBits
		}
		if claims.CompareAndSwap(old, taken) {
			return task, true
		}
	}
}
