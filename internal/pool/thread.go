package pool

import (
	"sync/atomic"
	"time"
)

const (
	// cacheLinePair keeps hot words apart even where the CPU fetches lines in pairs.
	cacheLinePair = 128

	// spinTime bridges the serial gaps within a training step, and is about what waking a parked goroutine costs.
	spinTime = 100 * time.Microsecond

	taskBits = 24
	maxTasks = 1<<taskBits - 1
)

// A stretch packs a range of tasks and the size of the team that may take them into one word.
// An empty stretch is zero.
type stretch uint64

func newStretch(first, end, team int) stretch {
	if first >= end {
		return 0
	}
	return stretch(team)<<(2*taskBits) | stretch(end)<<taskBits | stretch(first)
}

func (s stretch) first() int { return int(s & maxTasks) }
func (s stretch) end() int   { return int(s >> taskBits & maxTasks) }
func (s stretch) team() int  { return int(s >> (2 * taskBits)) }

type thread struct {
	tasks  atomic.Uint64
	_      [cacheLinePair]byte
	parked atomic.Bool
	wakeUp chan struct{}
	_      [cacheLinePair]byte
}

func (t *thread) assign(first, end, team int) { t.tasks.Store(uint64(newStretch(first, end, team))) }
func (t *thread) unstarted() stretch          { return stretch(t.tasks.Load()) }

// claim takes a task for thread id: the first if the stretch is its own, otherwise the last.
func (t *thread) claim(id int, own bool) (task int, ok bool) {
	for {
		s := t.unstarted()
		if id >= s.team() {
			return 0, false
		}
		task := s.first()
		rest := newStretch(s.first()+1, s.end(), s.team())
		if !own {
			task = s.end() - 1
			rest = newStretch(s.first(), s.end()-1, s.team())
		}
		if t.tasks.CompareAndSwap(uint64(s), uint64(rest)) {
			return task, true
		}
	}
}

// await spins, then parks, until ready reports true. Whoever makes it true must call wake.
// A thread that was woken in vain spins again, since more work is likely to follow.
func (t *thread) await(ready func() bool) {
	for !spin(ready) {
		t.parked.Store(true)
		if ready() && t.parked.CompareAndSwap(true, false) {
			return
		}
		<-t.wakeUp
	}
}

func (t *thread) wake() {
	if t.parked.Load() && t.parked.CompareAndSwap(true, false) {
		t.wakeUp <- struct{}{}
	}
}

func spin(ready func() bool) bool {
	const pollsPerClockReading = 2000
	var deadline time.Duration
	for {
		for range pollsPerClockReading {
			if ready() {
				return true
			}
		}
		if deadline == 0 {
			deadline = now() + spinTime
		} else if now() > deadline {
			return false
		}
	}
}
