package pool

import (
	"runtime"
	"sync/atomic"
	"time"
)

// This file decides how many threads some work gets.

const (
	maxThreads = 255

	// leastShare is the least work that repays handing it to a thread that is spinning.
	leastShare = 1500 * time.Nanosecond
)

// Threads returns how many threads a job can have: the least of GOMAXPROCS, the cores, and limit if that is positive.
func Threads(limit int) int {
	if limit == 1 {
		return 1
	}
	most := pretended
	if most == 0 {
		most = cores.limit(min(runtime.GOMAXPROCS(0), maxThreads), now)
	}
	if limit > 0 {
		return min(limit, most)
	}
	return most
}

// Team returns how many of [Threads] to ask for, for work that starts now and takes about so long on one.
func Team(duration time.Duration, limit int) int {
	if duration < 2*leastShare {
		return 1
	}
	team := int(min(time.Duration(Threads(limit)), duration/leastShare))
	if team == 1 || pretended > 0 {
		return team
	}
	return min(team, busy.admit(duration, now()))
}

// A burst is work with no gap that is long enough for the workers to park. Each worker costs a wake-up
// and a last spin, so a burst earns one with each spinTime of work, and a lone short call gets none.
type burst struct{ work, end atomic.Int64 }

var busy burst

// admit adds some work to the burst, or starts another, and returns the team that it has earned.
func (b *burst) admit(duration, at time.Duration) int {
	work := duration
	if at < time.Duration(b.end.Load())+spinTime {
		work += time.Duration(b.work.Load())
	}
	work = min(work, (maxThreads-1)*spinTime)
	b.work.Store(int64(work))
	b.end.Store(int64(at + duration))
	return 1 + int(work/spinTime)
}

// available returns how much of a team is left by other callers and other processes.
func available(team int) int {
	if others := int(callers.Load()) - 1; others > 0 {
		team = min(team, Threads(0)-others)
	}
	return max(1, min(team, stalls.limit(now)))
}

var programStart = time.Now()

func now() time.Duration { return time.Since(programStart) }

// inBubble reports whether the caller is inside testing/synctest, whose clock alone has no monotonic reading.
// A worker that started there would spin for ever on that clock, and be of no use outside.
func inBubble() bool {
	t := time.Now()
	return t == t.Round(0) //nolint:staticcheck,revive // Equal would ignore the reading
}
