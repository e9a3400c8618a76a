package kernels

import (
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/nonzero"
	"github.com/quern/quern/kernels/internal/vec"
)

// A Script is a training step that is written down once and then run many times, each time by a team of threads
// that goes through all of it. Its other methods only write a call down: operands are read when it runs.
//
// The result is that of making the calls in order, with the same bits on any number of threads. The team waits
// at a barrier only where a call needs what another thread has made. A Script is for one goroutine at a time.
type Script struct {
	engine *Engine[float32]
	write  func(*Script)

	// What it was last written for.
	threads   int
	backend   bool
	precision Precision

	stages  []stage
	cycles  float64
	opening []func()      // work out this run's constants, before the team starts
	tallies [][]vec.Tally // by call and row
	indexes map[*nonzero.Index]*marking
	updated map[*Panels]bool

	stream  Stream
	_       [pool.CacheLinePair]byte // all threads read the above, and the rest changes at each barrier
	at      int                      // the stage under way
	team    int
	begun   bool // whether the team has begun it
	_       [pool.CacheLinePair]byte
	referee pool.Referee
}

// NewScript returns the script that write writes, by calling its methods.
// write is called at the first run, and again whenever the engine or its number of threads has changed.
func NewScript(engine *Engine[float32], write func(*Script)) *Script {
	return &Script{engine: engine, write: write}
}

// Run makes the calls, with random numbers from stream. It returns the sum of all losses, and of all mistakes.
func (s *Script) Run(stream Stream) (loss float64, mistakes int) {
	s.begin(stream)
	s.team = teamFor(s.cycles, s.threads)
	if s.team > 1 && s.cycles < refereedCycles {
		s.team = s.referee.Start(s.team)
		s.perform()
		s.referee.Stop()
	} else {
		s.perform()
	}
	return s.total()
}

func (s *Script) begin(stream Stream) {
	threads := pool.Threads(s.engine.Threads)
	backend := s.engine.Backend != nil
	if threads != s.threads || backend != s.backend || s.engine.Precision != s.precision {
		s.rewrite(threads, backend)
	}
	s.stream = stream
	for _, open := range s.opening {
		open()
	}
}

func (s *Script) total() (loss float64, mistakes int) {
	for _, rows := range s.tallies {
		for _, row := range rows {
			loss += row.Loss
			mistakes += row.Mistakes
		}
	}
	return loss, mistakes
}

func (s *Script) perform() {
	for s.at = 0; s.at < len(s.stages); {
		if next := &s.stages[s.at]; next.alone {
			next.do(0)
			s.at++
		} else {
			s.begun = false
			pool.Together((*performance)(s), s.team)
		}
	}
}

func (s *Script) rewrite(threads int, backend bool) {
	*s = Script{engine: s.engine, write: s.write, threads: threads, backend: backend, precision: s.engine.Precision}
	s.indexes = map[*nonzero.Index]*marking{}
	s.updated = map[*Panels]bool{}
	written := false
	defer func() {
		if !written {
			s.threads = 0 // half a script must not run
		}
	}()
	s.write(s)
	written = true
}

// Alone writes down a call of f on the goroutine that runs the script, while the team waits.
func (s *Script) Alone(f func()) {
	s.add(&call{tasks: 1, alone: true, do: func(int) { f() }})
}

// A performance is a script as the pool sees it. It ends before the next stage that the caller runs alone.
type performance Script

// Next moves on to the next stage.
func (p *performance) Next() (tasks int) {
	if p.begun {
		if closing := p.stages[p.at].closing; closing != nil {
			closing()
		}
		p.at++
	}
	p.begun = true
	if p.at == len(p.stages) || p.stages[p.at].alone {
		return 0
	}
	return p.stages[p.at].tasks
}

// Do performs a task of the stage under way.
func (p *performance) Do(task int) {
	stage := &p.stages[p.at]
	if stage.backwards {
		task = pool.Mirror(task, stage.tasks, p.team)
	}
	stage.do(task)
}
