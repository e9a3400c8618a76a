package mlp

import (
	"cmp"
	"slices"
	"sync"

	"github.com/quern/quern/internal/inputs"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
)

const (
	// chunkRows is how many examples go through a network at a time, outside training.
	chunkRows = 256
	// chunksPerThread is the least that keep a team evenly busy. With fewer, each chunk's products are shared.
	chunksPerThread = 3
)

// A survey takes examples through a network in chunks, to answer for them or to score them.
type survey struct {
	*Network
	count  int
	x      Matrix // the examples, unless they are in data
	data   Data
	dst    Matrix  // for the answers
	scores []Score // or for each chunk's sums

	engine kernels.Engine[float32]
	errs   []error // by chunk
}

// surveys spares allocating one for each call, since other threads can only see the heap.
var surveys = sync.Pool{New: func() any { return new(survey) }}

// run returns the error of the first chunk that has one.
func (s *survey) run() error {
	s.engine = s.Engine
	chunks := (s.count + chunkRows - 1) / chunkRows
	if team := s.team(chunks); team > 1 {
		return s.share(chunks, team)
	}
	for chunk := range chunks {
		if err := s.visit(chunk); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) team(chunks int) int {
	callersOwn := s.data.Inputs != nil && !inputs.IsShared(s.data.Inputs)
	if chunks < chunksPerThread || callersOwn || s.Engine.Backend != nil {
		return 1
	}
	team := pool.Threads(s.Engine.Threads)
	if chunks < chunksPerThread*team && chunks%team != 0 {
		return 1
	}
	return team
}

func (s *survey) share(chunks, team int) error {
	job := surveys.Get().(*survey)
	errs := slices.Grow(job.errs[:0], chunks)[:chunks]
	*job = *s
	job.engine.Threads = 1
	job.errs = errs
	pool.Run(job, chunks, team)

	err := cmp.Or(errs...)
	clear(errs)
	*job = survey{errs: errs}
	surveys.Put(job)
	return err
}

// Do visits one chunk.
func (s *survey) Do(chunk int) { s.errs[chunk] = s.visit(chunk) }

func (s *survey) visit(chunk int) error {
	first := chunk * chunkRows
	end := min(first+chunkRows, s.count)
	p := s.borrowPass(min(chunkRows, s.count))
	defer s.passes.Put(p)
	var x Matrix
	if s.data.Inputs != nil {
		x = p.fetch(s.data.Inputs, first, end)
	} else {
		x = p.plain(s.x.RowRange(first, end))
	}
	if s.scores != nil {
		return s.score(&s.scores[chunk], p, x, first)
	}
	return s.predict(s.dst.RowRange(first, end), p, x, first)
}
