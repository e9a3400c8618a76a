package pool

import "time"

// This file is a worker's life: it is started when it is needed, spins between jobs, parks, and ends.

const (
	// spinTime bridges the serial gaps between training steps, and is about what waking a parked goroutine costs.
	spinTime = 100 * time.Microsecond
	// idleTime is how long a worker stays parked before it ends.
	idleTime = 50 * time.Millisecond
)

// The states of a thread.
const (
	absent = iota
	awake
	parked
)

func init() {
	threads[0].state.Store(awake)
	threads[0].wakeUp = make(chan struct{}, 1)
}

// wakeAs is wake for a worker, which may have to be started.
func (t *thread) wakeAs(id int) {
	t.wake()
	if t.state.Load() == absent && t.state.CompareAndSwap(absent, awake) {
		go t.serve(id)
	}
}

func (t *thread) wake() {
	if t.state.Load() == parked && t.state.CompareAndSwap(parked, awake) {
		t.wakeUp <- struct{}{}
	}
}

func (t *thread) serve(id int) {
	if t.wakeUp == nil {
		t.id = id
		t.wakeUp = make(chan struct{}, 1)
	}
	working := false
	defer func() {
		if working {
			t.state.Store(absent) // a task has ended the goroutine
		}
	}()
	var last, next round
	invited := func() bool {
		next = currentRound()
		return next != last && id < next.team()
	}
	idle := time.NewTimer(idleTime)
	defer idle.Stop()
	for spin(invited, spinTime) || t.await(invited, idle) {
		last = next
		working = true
		t.takePart(last)
		working = false
	}
}

// await parks until ready reports true, or gives up and leaves the thread absent when the timer, if any, has had its
// idleTime. Whoever makes it true must call wake. A thread that was woken in vain spins, as more may follow.
func (t *thread) await(ready func() bool, idle *time.Timer) bool {
	for {
		t.state.Store(parked)
		if ready() && t.state.CompareAndSwap(parked, awake) {
			return true
		}
		var expired <-chan time.Time
		if idle != nil {
			idle.Reset(idleTime)
			expired = idle.C
		}
		select {
		case <-t.wakeUp:
		case <-expired:
			if t.state.CompareAndSwap(parked, absent) {
				return false
			}
			<-t.wakeUp
		}
		if spin(ready, spinTime) {
			return true
		}
	}
}

// spin reports whether ready comes true within about so long. It gives up sooner if a goroutine needs the processor.
func spin(ready func() bool, limit time.Duration) bool {
	const pollsPerClockReading = 16
	var start time.Duration
	for {
		for range pollsPerClockReading {
			if ready() {
				return true
			}
			pause()
		}
		switch at := now(); {
		case start == 0:
			start = at
		case at > start+limit, at > start+lookEvery && othersAreWaiting(at):
			return false
		}
	}
}
