package pool

import "time"

// When other processes hold the cores, workers only take time from them. The signs are stalls: no worker
// turns up for a job, or one keeps the caller waiting for longer than the caller worked.
const (
	// Stalls may take this share of the time, and come in bursts of toleratedBurst.
	toleratedShare = 8 // one in
	toleratedBurst = 8 * time.Millisecond
	// A pause doubles while the cores are found to be still busy.
	shortestPause, longestPause = 100 * time.Millisecond, 1600 * time.Millisecond
)

// A tally notices when stalls are the rule.
type tally struct {
	stalled           time.Duration // beyond the tolerated share
	lastStall         time.Duration
	pause, pausedTill time.Duration
}

var programStart = time.Now()

func now() time.Duration { return time.Since(programStart) }

func (t *tally) paused(at time.Duration) bool { return at < t.pausedTill }

func (t *tally) record(stall, at time.Duration) {
	if stall <= 0 {
		return
	}
	t.stalled = max(0, t.stalled-(at-t.lastStall)/toleratedShare) + stall
	t.lastStall = at
	if t.stalled > toleratedBurst {
		t.pause = min(2*t.pause, longestPause)
		if t.pause == 0 || at-t.pausedTill > shortestPause {
			t.pause = shortestPause
		}
		t.stalled = 0
		t.pausedTill = at + t.pause
	}
}
