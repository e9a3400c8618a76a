package kernels

import (
	"github.com/quern/quern/kernels/internal/nonzero"
	"github.com/quern/quern/kernels/internal/vec"
)

// This file has a script's calls that go row by row. They all cut a batch alike, and so need no barrier between them.

// ByRows writes down calls of f, from any of the threads, for runs of rows that together cover dst.
// f may write those rows of dst, and read those of the sources, which are dst or do not overlap it.
func (s *Script) ByRows(f func(first, end int), dst Matrix[float32], sources ...Matrix[float32]) {
	dst.checkPlain("dst", dst.Rows, dst.Cols)
	for _, src := range sources {
		src.checkPlain("src", dst.Rows, src.Cols)
		checkSameOrApart("dst", &dst, "src", &src)
	}
	c, rows := s.rowCall(dst, f, sources...)
	c.writes(dst, rows, whole)
	s.add(c)
}

func (s *Script) splitRows(rows int) split {
	return split{rows, 1, max(1, min(s.threads, rows/leastTaskRows))}
}

// rowCall returns a call of f for the rows of a matrix of this shape.
func (s *Script) rowCall(shape Matrix[float32], f func(first, end int), sources ...Matrix[float32]) (*call, split) {
	rows := s.splitRows(shape.Rows)
	c := &call{tasks: rows.pieces, cycles: float64(shape.Rows) * float64(rowCycles+shape.Cols/elementsPerCycle)}
	c.do = func(task int) {
		first, count := rows.piece(task)
		f(first, first+count)
	}
	for _, src := range sources {
		c.reads(src, rows, whole)
	}
	return c, rows
}

// draw writes down a call on a stream, whose rows get the numbers that they would get together.
func (s *Script) draw(dst, src Matrix[float32], sub int, f func(stream Stream, dst, src Matrix[float32])) {
	src.checkPlain("src", dst.Rows, dst.Cols)
	s.ByRows(func(first, end int) {
		f(s.stream.Sub(sub).from(first), dst.RowRange(first, end), src.RowRange(first, end))
	}, dst, src)
}

// Bernoulli writes down [Stream.Bernoulli] on the run's stream.Sub(sub).
func (s *Script) Bernoulli(dst, p Matrix[float32], sub int) { s.draw(dst, p, sub, Stream.Bernoulli) }

// AddNormal writes down [Stream.AddNormal] on the run's stream.Sub(sub).
func (s *Script) AddNormal(dst, mean Matrix[float32], deviation float32, sub int) {
	s.draw(dst, mean, sub, func(stream Stream, dst, mean Matrix[float32]) { stream.AddNormal(dst, mean, deviation) })
}

// Dropout writes down [Stream.Dropout] on the run's stream.Sub(sub).
func (s *Script) Dropout(dst, src Matrix[float32], probability float32, sub int) {
	s.draw(dst, src, sub, func(stream Stream, dst, src Matrix[float32]) { stream.Dropout(dst, src, probability) })
}

// eachLoss returns what tallies a run of rows. Each row has a tally, so that the sum is the same however they are cut.
func (s *Script) eachLoss(rows int, loss func(row int) vec.Tally) func(first, end int) {
	tallies := make([]vec.Tally, rows)
	s.tallies = append(s.tallies, tallies)
	return func(first, end int) {
		for i := first; i < end; i++ {
			tallies[i] = loss(i)
		}
	}
}

// SoftmaxLoss writes down [SoftmaxLoss].
func (s *Script) SoftmaxLoss(logits Matrix[float32], labels []int, smoothing float32) {
	logits.checkPlain("logits", len(labels), logits.Cols)
	checkShare("smoothing", smoothing)
	s.opening = append(s.opening, func() { checkLabels(labels, logits.Cols) })
	k := s.engine.routines().vec
	s.ByRows(s.eachLoss(logits.Rows, func(i int) (tally vec.Tally) {
		k.SoftmaxLoss(logits.Row(i), labels[i], smoothing, &tally)
		return tally
	}), logits)
}

// LogisticLoss writes down [LogisticLoss].
func (s *Script) LogisticLoss(logits, targets Matrix[float32]) {
	k := s.engine.routines().vec
	s.lossAgainst(logits, targets, func(logits, targets []float32) (tally vec.Tally) {
		k.LogisticLoss(logits, targets, &tally)
		return tally
	})
}

// SquaredLoss writes down [SquaredLoss].
func (s *Script) SquaredLoss(outputs, targets Matrix[float32]) {
	k := s.engine.routines().vec
	s.lossAgainst(outputs, targets, func(outputs, targets []float32) (tally vec.Tally) {
		k.SquaredLoss(outputs, targets, &tally)
		return tally
	})
}

func (s *Script) lossAgainst(outputs, targets Matrix[float32], ofRow func(outputs, targets []float32) vec.Tally) {
	targets.checkPlain("targets", outputs.Rows, outputs.Cols)
	s.ByRows(s.eachLoss(outputs.Rows, func(i int) vec.Tally {
		return ofRow(outputs.Row(i), targets.Row(i))
	}), outputs, targets)
}

// SquaredDistance writes down a loss that is the sum of (x − y)² over all elements.
func (s *Script) SquaredDistance(x, y Matrix[float32]) {
	x.checkPlain("x", x.Rows, x.Cols)
	y.checkPlain("y", x.Rows, x.Cols)
	c, _ := s.rowCall(x, s.eachLoss(x.Rows, func(i int) vec.Tally {
		return vec.Tally{Loss: SquaredDistance(x.Row(i), y.Row(i))}
	}), x, y)
	s.add(c)
}

// Sparse is [Sparse] for the script's products: each run finds m's nonzeros before the first that may skip the zeros.
// The view is good until a call changes m.
func (s *Script) Sparse(m Matrix[float32]) Matrix[float32] {
	m.checkPlain("m", m.Rows, m.Cols)
	m.nonzeros = new(nonzero.Index)
	s.indexes[m.nonzeros] = &marking{}
	return m
}

// A marking is the calls that fill an index.
type marking struct {
	columns       *call // nil until a product has asked for the index
	columnsWanted bool
}

// mark has the nonzeros of a product's left factor found before c, if that may pay for so many columns of results.
// It returns the factor, which is no longer a sparse view if it cannot.
func (s *Script) mark(c *call, a Matrix[float32], cols int) Matrix[float32] {
	m := s.indexes[a.nonzeros]
	if m == nil || s.backend || cols < sparseVectors*s.engine.routines().lanes {
		a.nonzeros = nil
		return a
	}
	stored := a
	if a.transposed {
		stored = a.T()
	}
	if m.columns == nil {
		s.markRows(m, stored)
		s.markColumns(m, a.nonzeros)
	}
	if a.transposed {
		m.columnsWanted = true
		c.needs = append(c.needs, m.columns)
	}
	return a
}

func (s *Script) markRows(m *marking, x Matrix[float32]) {
	z, k := x.nonzeros, s.engine.routines().vec
	z.Reset(x.Rows, x.Cols)
	counts := make([]int32, x.Rows)
	c, _ := s.rowCall(x, func(first, end int) {
		for i := first; i < end; i++ {
			counts[i] = int32(nonzero.MarkRow(z, k, i, x.Row(i)))
		}
	}, x)
	c.closing = func() {
		total := 0
		for _, count := range counts {
			total += int(count)
		}
		z.Finish(total, m.columnsWanted)
	}
	s.add(c)
}

func (s *Script) markColumns(m *marking, z *nonzero.Index) {
	m.columns = &call{tasks: z.Words()}
	m.columns.do = func(word int) {
		if m.columnsWanted && z.Density() <= densestSparse {
			z.MarkColumns(word)
		}
	}
	s.add(m.columns)
}
