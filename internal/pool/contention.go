package pool

import (
	"sync/atomic"
	"time"
)

// When other processes hold the cores, workers only take time from them. The signs are stalls: no worker
// turns up for a job, or one keeps the caller waiting for longer than a slow core would.
const (
	// slowestCore is how many of the caller's tasks one may last on another core, as on a hybrid CPU's small ones.
	slowestCore = 4
	// Stalls may take this share of the time, and come in bursts of toleratedBurst.
	toleratedShare = 8 // one in
	toleratedBurst = 8 * time.Millisecond
	// The team then shrinks for a spell, which doubles while the cores are found to be still busy.
	shortestSpell, longestSpell = 50 * time.Millisecond, 400 * time.Millisecond
)

// A tally notices when stalls are the rule, and then limits the team. Only the caller that has the workers records.
type tally struct {
	stalled   time.Duration // beyond the tolerated share
	lastStall time.Duration
	spell     time.Duration

	most atomic.Int32 // threads, or 0 for any number
	till atomic.Int64 // when the spell ends
}

var stalls tally

// limit returns the most threads that a team may have. It reads the clock only during a spell.
func (t *tally) limit(clock func() time.Duration) int {
	most := t.most.Load()
	if most == 0 {
		return maxThreads
	}
	if clock() < time.Duration(t.till.Load()) {
		return int(most)
	}
	t.most.CompareAndSwap(most, 0)
	return maxThreads
}

// record notes a stall of a team of this size. Too many take a third of it away.
func (t *tally) record(stall, at time.Duration, team int) {
	if stall <= 0 || team < 2 {
		return
	}
	t.stalled = max(0, t.stalled-(at-t.lastStall)/toleratedShare) + stall
	t.lastStall = at
	if t.stalled <= toleratedBurst {
		return
	}
	t.stalled = 0
	t.spell = min(2*t.spell, longestSpell)
	if t.spell == 0 || at-time.Duration(t.till.Load()) > 2*shortestSpell {
		t.spell = shortestSpell
	}
	t.till.Store(int64(at + t.spell))
	t.most.Store(int32(team * 2 / 3))
}
