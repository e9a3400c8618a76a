package pool

import "time"

const (
	// window is how many runs are timed together. The first of a window is left out, since it moves the data.
	window = 12
	// A team that wins gets so many windows before one thread is tried again. One that loses sits so many out.
	winnersWindows, losersWindows = 256, 48
	// lossesToSitOut come in a row. A single window may have been interrupted.
	lossesToSitOut = 3
)

// A Referee times work that is repeated, and takes the team away while one thread is faster. That can be so for
// steps of tens of microseconds on cores that share no cache, and no estimate would know. The zero value is ready.
type Referee struct {
	alone        time.Duration // the last window of one thread, or 0
	solo         int           // windows that one thread still gets
	wins, losses int           // of the team, since then; the losses in a row

	runs  int
	start time.Duration
	total time.Duration
}

// Start begins a run, and returns the team for it.
func (r *Referee) Start(team int) int {
	r.start = now()
	if r.solo > 0 && pretended == 0 {
		return 1
	}
	return team
}

// Stop ends the run.
func (r *Referee) Stop() { r.record(now() - r.start) }

func (r *Referee) record(run time.Duration) {
	if r.runs > 0 {
		r.total += run
	}
	r.runs++
	if r.runs < window {
		return
	}
	switch {
	case r.solo > 0:
		r.solo--
		r.alone = r.total
		r.wins, r.losses = 0, 0
	case r.alone == 0 || r.wins == winnersWindows:
		r.solo = 1
	case r.total <= r.alone:
		r.wins++
		r.losses = 0
	default:
		r.losses++
		if r.losses == lossesToSitOut {
			r.solo = losersWindows
		}
	}
	r.runs, r.total = 0, 0
}
