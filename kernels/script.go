package kernels

import (
	"slices"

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
	threads int
	backend bool

	stages  []stage
	cycles  float64
	opening []func()      // work out this run's constants, before the team starts
	tallies [][]vec.Tally // by call and row
	indexes map[*nonzero.Index]*marking

	stream  Stream
	_       [128]byte // all threads read the above, and the rest changes at each barrier
	at      int       // the stage under way
	team    int
	begun   bool // whether the team has begun it
	_       [128]byte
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
	threads, backend := pool.Threads(s.engine.Threads), s.engine.Backend != nil
	if threads != s.threads || backend != s.backend {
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
	*s = Script{engine: s.engine, write: s.write, threads: threads, backend: backend}
	s.indexes = map[*nonzero.Index]*marking{}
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

// A call is cut into tasks that are independent of each other.
type call struct {
	tasks    int
	do       func(task int)
	cycles   float64
	accesses []access

	alone bool // the caller makes it, and may start a team of its own
	// backwards has each thread start on the panel that it used last going forward, which is still in its cache.
	backwards bool
	closing   func()  // if set, a barrier follows, at which this is called
	needs     []*call // a barrier must lie between those and this
}

// A stage is the calls between two barriers. Each of its tasks does a share of each call, in order.
type stage struct {
	calls     []*call
	tasks     int // as many as the longest call has, since that one's balance matters most
	longest   float64
	alone     bool
	backwards bool
	closing   func()
}

func (s *stage) do(task int) {
	for _, c := range s.calls {
		end := ceilDiv((task+1)*c.tasks, s.tasks)
		for share := ceilDiv(task*c.tasks, s.tasks); share < end; share++ {
			c.do(share)
		}
	}
}

// add puts a call into the last stage if it can, and otherwise behind a barrier.
func (s *Script) add(c *call) {
	if len(s.stages) == 0 || !s.stages[len(s.stages)-1].admits(c) {
		s.stages = append(s.stages, stage{alone: c.alone, longest: -1})
	}
	last := &s.stages[len(s.stages)-1]
	last.calls = append(last.calls, c)
	last.closing = c.closing
	last.backwards = last.backwards || c.backwards
	if c.cycles > last.longest {
		last.tasks, last.longest = c.tasks, c.cycles
	}
	if c.alone {
		last.tasks = 1
	} else {
		s.cycles += c.cycles
	}
}

func (s *stage) admits(c *call) bool {
	if s.alone || c.alone || s.closing != nil {
		return false
	}
	return !slices.ContainsFunc(s.calls, func(earlier *call) bool {
		return slices.Contains(c.needs, earlier) || c.clashes(earlier)
	})
}

// An access is a call's use of a matrix.
type access struct {
	m          Matrix[float32] // as it is stored
	rows, cols split
	writes     bool
	// apart is whether each task keeps to a block of its own: the blocks down the first columns, then the next.
	apart bool
}

// whole is the split of a side that each task uses all of.
var whole = split{pieces: 1}

func (c *call) reads(m Matrix[float32], rows, cols split) { c.uses(m, rows, cols, false) }

func (c *call) writes(m Matrix[float32], rows, cols split) { c.uses(m, rows, cols, true) }

func (c *call) uses(m Matrix[float32], rows, cols split, writes bool) {
	a := access{m: m, rows: whole, cols: whole, writes: writes, apart: rows.pieces*cols.pieces == c.tasks}
	if m.transposed {
		a.m = m.T()
		rows, cols = cols, rows
		a.apart = a.apart && min(rows.pieces, cols.pieces) == 1
	}
	if rows.pieces > 1 {
		a.rows = rows
	}
	if cols.pieces > 1 {
		a.cols = cols
	}
	c.accesses = append(c.accesses, a)
}

// clashes reports whether some task of one call may touch what a different task of the other writes.
func (c *call) clashes(other *call) bool {
	for _, a := range c.accesses {
		for _, b := range other.accesses {
			sameBlocks := a.apart && b.apart && a.rows == b.rows && a.cols == b.cols && sameView(&a.m, &b.m)
			if (a.writes || b.writes) && !sameBlocks && overlap(&a.m, &b.m) {
				return true
			}
		}
	}
	return false
}
