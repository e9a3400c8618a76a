package kernels

import "slices"

// This file finds where a script needs barriers.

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
