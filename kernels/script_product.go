package kernels

import (
	"github.com/quern/quern/kernels/internal/mem"
)

// This file has a script's products. A task is one panel's columns of the result, or some rows of those.

// A tiling cuts a result into the tasks of a call.
type tiling struct{ rows, cols split }

func (t *tiling) block(task int) (i, j, rows, cols int) {
	i, rows = t.rows.piece(task % t.rows.pieces)
	j, cols = t.cols.piece(task / t.rows.pieces)
	return i, j, rows, cols
}

// productCall returns a call for an m×n result of depth k, and its tiling. overhead is a task's, in rows of the result.
func (s *Script) productCall(w *Panels, m, n, k, overhead int) (*call, tiling) {
	c := &call{cycles: s.engine.routines().cyclesOf(float64(m), float64(n), float64(k))}
	t := tiling{split{m, 1, 1}, w.split(n)}
	c.alone = s.backend || !w.stacked && w.home.Rows > 1 && w.home.Cols > w.width
	switch {
	case !c.alone:
		t.rows.pieces = s.rowPieces(&t, c.cycles, overhead)
	case !w.stacked:
		t.cols.pieces = 1
	}
	c.tasks = t.rows.pieces * t.cols.pieces
	return c, t
}

// rowPieces returns among how many tasks to cut a panel: more than one only if the load would otherwise be uneven.
func (s *Script) rowPieces(t *tiling, cycles float64, overhead int) int {
	rows, panels := t.rows.length, t.cols.pieces
	cost := func(pieces int) float64 {
		return float64(ceilDiv(pieces*panels, s.threads) * (ceilDiv(rows, pieces) + overhead))
	}
	most := min(s.threads, rows/leastTaskRows, int(cycles/leastTaskCycles)/panels)
	best := 1
	for pieces := 2; pieces <= most; pieces++ {
		if cost(pieces) < cost(best)*(1-owningGain) {
			best = pieces
		}
	}
	return best
}

// planFor plans for blocks of C of this size, whatever part of one a task gets. A sparse A may still change that.
func (p *product[T]) planFor(height, width int) {
	p.plan = p.densePlan(height, min(width, p.c.Cols), p.a.Cols, 1)
	if p.c.Cols > width && p.copyingSuitsPanel(height) {
		p.method = copied
		p.depth = evenShare(p.a.Cols, copiedDepth, mem.PerLine[T]())
	}
}

// copyingSuitsPanel reports whether A can stay in L2 while one of many panels passes in strips that leave L1 half free.
// A product that came alone would find its operands nearer, and do better by the other two methods.
func (p *product[T]) copyingSuitsPanel(height int) bool {
	if p.widePanels || p.b.transposed || p.method != direct && p.method != packed {
		return false
	}
	depth := min(p.a.Cols, copiedDepth)
	return height >= copiedPanelRows && depth > smallDepth && height <= p.plannedL2/mem.Size[T]()/depth
}

// planOnPanels is planFor for a B that lies in panels already, and so needs no packing.
func (p *product[T]) planOnPanels(width int) {
	p.planFor(p.c.Rows, width)
	if p.c.Cols > width && (p.method == packed || p.method == inPlace && p.widePanels) {
		p.method = streamed
		p.depth = evenShare(p.a.Cols, usualDepthBytes/mem.Size[T](), mem.PerLine[T]())
	}
}

// code has p run in integers, if the engine asks for them and they pay. All of c's tasks need the same A,
// so that is coded beforehand, in those runs that do not go by its nonzeros.
func (s *Script) code(c *call, p *product[float32]) {
	m := p.multiplierFor(s.precision, p.c.Rows, p.c.Cols, p.a.Cols, p.a.transposed)
	if m == nil || c.alone {
		return
	}
	p.multiplier = m
	p.plan = integerPlan(p.a.Cols, 1)
	p.left = m.newFactor(p.a.Cols, p.depth, p.a.Rows, m.rowSize(p.depth))
	coding, _ := s.rowCall(p.a, func(first, end int) {
		if !p.sparsePays() {
			p.codeLeft(first, end)
		}
	}, p.a)
	s.add(coding)
	c.needs = append(c.needs, coding)
}

// computeRows computes some rows of p, which has been cut down to a task's columns.
func (s *Script) computeRows(c *call, p *product[float32], i, rows int) {
	if c.alone {
		s.engine.run(p)
		return
	}
	p.narrow(i, 0, rows, p.c.Cols)
	if mem.RaceEnabled {
		p.noteAccesses()
	}
	p.compute()
}

// start returns a task's own copy of the product, which goes by A's nonzeros if this run has few enough.
func (p *product[T]) start(task *product[T]) {
	*task = *p
	if task.sparsePays() {
		task.planSparse()
	}
}

// takeCols cuts C and the epilogue down to some columns, and gives B those columns.
func (p *product[T]) takeCols(j int, b Matrix[T]) {
	p.c.narrow(0, j, p.c.Rows, b.Cols)
	p.after.col = j
	p.b = b
}

// Forward writes down [Engine.Forward]: y = f(x·w + bias).
func (s *Script) Forward(y, x Matrix[float32], w *Panels, bias []float32, f Activation) {
	s.forward(s.engine.forward(y, 1, x, w.home, bias, f), w)
}

// ForwardKeeping is [Script.Forward], and also keeps f's inputs in z, for [Script.BackwardFromInputs].
func (s *Script) ForwardKeeping(y, z, x Matrix[float32], w *Panels, bias []float32, f Activation) {
	p := s.engine.forward(y, 1, x, w.home, bias, f)
	z.checkPlain("z", y.Rows, y.Cols)
	checkApart("z", &z, "y", &y)
	checkApart("z", &z, "x", &x)
	checkApart("z", &z, "w", &w.home)
	checkApartFromVector("z", &z, "bias", bias)
	p.after.saved = z
	s.forward(p, w)
}

func (s *Script) forward(p product[float32], w *Panels) {
	y, x, bias := p.c, p.a, p.after.bias
	if !p.isFitForScript() {
		return
	}
	s.opening = append(s.opening, func() { setIfChanged(&p.alpha, w.factor()) })
	c, t := s.productCall(w, y.Rows, y.Cols, x.Cols, forwardOverheadRows)
	if !c.alone && y.Rows <= mostSummedRows && y.Cols < sparseVectors*p.lanes && x.Cols > w.width {
		s.forwardInParts(&p, w)
		return
	}
	p.a = s.mark(c, x, y.Cols)
	p.planOnPanels(w.width)
	s.code(c, &p)
	c.reads(x, t.rows, whole)
	c.reads(w.home, whole, t.cols)
	c.reads(View(1, len(bias), bias), whole, t.cols)
	c.writes(y, t.rows, t.cols)
	c.writes(p.after.saved, t.rows, t.cols)
	c.do = func(task int) {
		i, j, rows, cols := t.block(task)
		var block product[float32]
		p.start(&block)
		block.takeCols(j, w.view(w.Stack.Values, j, cols))
		s.computeRows(c, &block, i, rows)
	}
	s.add(c)
}

// setIfChanged spares the other threads a cache miss.
func setIfChanged(x *float32, value float32) {
	if *x != value {
		*x = value
	}
}

// forwardInParts is Forward for a small result. Each thread multiplies the inputs that it has just made
// by its own rows of the weights, so that only the parts' sums pass between threads.
func (s *Script) forwardInParts(p *product[float32], w *Panels) {
	x, y := p.a, p.c
	parts := w.split(x.Cols)
	partials := NewMatrix[float32](parts.pieces*y.Rows, y.Cols)
	p.plan = p.densePlan(y.Rows, y.Cols, w.width, 1)
	p.parts = parts.pieces

	c := &call{tasks: parts.pieces, cycles: p.cycles()}
	c.reads(x, whole, parts)
	c.reads(w.home, parts, whole)
	c.writes(partials, split{partials.Rows, y.Rows, parts.pieces}, whole)
	c.do = func(part int) {
		block := *p
		block.takePart(&partials, parts, part)
		s.computeRows(c, &block, 0, y.Rows)
	}
	s.add(c)

	sum, rows := s.rowCall(y, func(first, end int) { p.addParts(&partials, first, end-first) })
	sum.reads(partials, whole, whole)
	sum.reads(View(1, len(p.after.bias), p.after.bias), whole, whole)
	sum.writes(y, rows, whole)
	sum.writes(p.after.saved, rows, whole)
	s.add(sum)
}

// ForwardTransposed is [Script.Forward] on the transpose of w, as an RBM takes it from hidden to visible units.
func (s *Script) ForwardTransposed(y, x Matrix[float32], w *Panels, bias []float32, f Activation) {
	s.timesTranspose(s.engine.forward(y, 1, x, w.home.T(), bias, f), w)
}

// Backward writes down [Engine.Backward]: below = (delta·wᵀ) ∘ f′, where f gave the outputs y.
func (s *Script) Backward(below, delta Matrix[float32], w *Panels, y Matrix[float32], f Activation) {
	s.timesTranspose(s.engine.backward(below, delta, w.home.T(), y, f, false), w)
}

// BackwardFromInputs writes down [Engine.BackwardFromInputs], where f was given the inputs z.
func (s *Script) BackwardFromInputs(below, delta Matrix[float32], w *Panels, z Matrix[float32], f Activation) {
	s.timesTranspose(s.engine.backward(below, delta, w.home.T(), z, f, true), w)
}

// timesTranspose writes down a product whose B is wᵀ. Each task turns its rows of w over into a panel.
func (s *Script) timesTranspose(p product[float32], w *Panels) {
	if !p.isFitForScript() {
		return
	}
	s.opening = append(s.opening, func() { setIfChanged(&p.alpha, w.factor()) })
	c, t := s.productCall(w, p.c.Rows, p.c.Cols, p.a.Cols, turningRows)
	c.reads(p.a, t.rows, whole)
	c.reads(p.b, whole, t.cols)
	c.reads(View(1, len(p.after.bias), p.after.bias), whole, t.cols)
	c.reads(p.after.saved, t.rows, t.cols)
	c.writes(p.c, t.rows, t.cols)
	switch {
	case c.alone && !w.stacked:
		p.a = s.mark(c, p.a, p.c.Cols)
		c.do = func(int) { s.engine.run(new(p)) }
	case p.c.Rows <= mostDottedRows && w.home.Cols >= w.width:
		p.a.nonzeros = nil
		p.plan = plan{method: flatDots, depth: w.width}
		c.do = func(task int) { s.dotPanels(c, &p, w, &t, task) }
	default:
		p.a = s.mark(c, p.a, p.c.Cols)
		p.b.transposed = false // as the tasks will have it
		p.planOnPanels(w.width)
		s.code(c, &p)
		c.do = func(task int) { s.turnPanels(c, &p, w, &t, task) }
	}
	s.add(c)
}

func (s *Script) turnPanels(c *call, p *product[float32], w *Panels, t *tiling, task int) {
	i, j, rows, cols := t.block(task)
	var memory buffer[float32]
	turned := Matrix[float32]{Rows: p.a.Cols, Cols: cols, Stride: w.width, Data: memory.take(p.a.Cols * w.width)}
	for k, panel := range w.Views(w.Stack.Values) {
		source := panel.RowRange(j, j+cols)
		source.noteRead()
		p.copyMatrix(turned.RowRange(k, k+panel.Cols), source.T())
	}
	var block product[float32]
	p.start(&block)
	block.takeCols(j, turned)
	s.computeRows(c, &block, i, rows)
	memory.release()
}

// dotPanels is turnPanels for so few rows that inner products with each panel in turn are quicker.
func (s *Script) dotPanels(c *call, p *product[float32], w *Panels, t *tiling, task int) {
	i, j, rows, cols := t.block(task)
	for k, panel := range w.Views(w.Stack.Values) {
		block := *p
		block.a.narrow(0, k, p.a.Rows, panel.Cols)
		block.takeCols(j, panel.RowRange(j, j+cols).T())
		block.beta = p.betaAt(k)
		if k+panel.Cols < p.a.Cols {
			block.after.kind = nothing
		}
		s.computeRows(c, &block, i, rows)
	}
}

// isFitForScript panics on operands that overlap or have no depth, and reports whether the result has any elements.
func (p *product[T]) isFitForScript() bool {
	if p.c.Rows == 0 || p.c.Cols == 0 {
		return false
	}
	if p.a.Cols == 0 {
		panic("kernels: a has no columns")
	}
	p.checkOverlaps()
	return true
}
