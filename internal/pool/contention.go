package pool

import "time"

// When other processes hold the cores, a worker can lose its own in the middle of a task, and the
// caller then waits far longer than the task would have taken it. A tally notices when that is the rule.
const (
	// Stalls may take this share of the time, and come in bursts of toleratedBurst.
	toleratedShare = 8 // one in
	toleratedBurst = 8 * time.Millisecond
	// A pause is long beside the burst that it takes to find the cores still busy.
	pause = 200 * time.Millisecond
)

type tally struct {
	stalled    time.Duration // beyond the tolerated share
	lastStall  time.Duration
	pausedTill time.Duration
}

var programStart = time.Now()

func now() time.Duration { return time.Since(programStart) }

func (t *tally) paused(at time.Duration) bool { return at < t.pausedTill }

// record notes that the caller worked and then waited, until the given time.
func (t *tally) record(worked, waited, at time.Duration) {
	if waited <= worked {
		return
	}
	t.stalled = max(0, t.stalled-(at-t.lastStall)/toleratedShare) + waited - worked
	if t.lastStall = at; t.stalled > toleratedBurst {
		t.stalled, t.pausedTill = 0, at+pause
	}
}
