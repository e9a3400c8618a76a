// Command scaling shows how Quern's work spreads over threads: measured on the cores
// at hand, and modelled for more by timing each task singly. Keep the machine otherwise idle.
package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/quern/quern/internal/pool"
)

var (
	threads = flag.Int("threads", 16, "threads to model")
	barrier = flag.Duration("barrier", 2*time.Microsecond, "the modelled cost of starting a team, and of each barrier")
	rounds  = flag.Int("rounds", 21, "turns that each setting gets")
	only    = flag.String("only", "", "time only the jobs whose names contain this, or the neighbours")
	child   = flag.String("child", "", "what to do as a process of the benchmark's own")
)

func median(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }

func main() {
	flag.Parse()
	if *child != "" {
		children[*child]()
		return
	}
	fmt.Printf("| Job | One thread, µs | Speed-up on %d, measured | On %d, modelled |\n|---|--:|--:|--:|\n",
		pool.Threads(0), *threads)
	for _, j := range jobs() {
		if strings.Contains(j.name, *only) {
			scale(j)
		}
	}
	if *only == "" {
		unevenCores()
		tooManyThreads()
		occasionalProducts()
	}
	if strings.Contains("neighbours", *only) {
		followers()
		sleepers()
	}
}

// A stopwatch takes the mean of the laps that count.
type stopwatch struct {
	start time.Time
	total time.Duration
	laps  int
}

func (s *stopwatch) lap(counts bool) {
	if counts {
		s.total += time.Since(s.start)
		s.laps++
	}
	s.start = time.Now()
}

func (s *stopwatch) mean() time.Duration { return s.total / time.Duration(s.laps) }

func scale(j job) {
	take := j.prepare()
	var one, team stopwatch
	model := pool.Model{Threads: *threads, Barrier: *barrier}
	for range *rounds {
		take(func(bool) {}) // the system takes milliseconds to give a new worker a core of its own
		take(team.lap)

		restore := pool.Pretend(1)
		take(one.lap)
		restore()

		restore = model.Install()
		take(model.Lap)
		restore()
	}
	alone := float64(one.mean())
	fmt.Printf("| %s | %d | %.2f | %.1f |\n",
		j.name, one.mean().Microseconds(), alone/float64(team.mean()), alone/float64(model.Time()))
}
