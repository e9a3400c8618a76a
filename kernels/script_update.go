package kernels

// A Term of a gradient is Alpha·A·B.
type Term struct {
	Alpha float32
	A, B  Matrix[float32]
}

// Update writes down [Engine.Update] for the gradient that is the sum of the terms. Each run reads step anew.
// A script may update the same weights only once.
func (s *Script) Update(w *Panels, step *Step, terms ...Term) {
	if s.updated[w] {
		panic("kernels: the script updates w twice")
	}
	s.updated[w] = true
	u := update{w: w}
	depth := 0
	for _, term := range terms {
		checkProduct(&term.A, &term.B, &w.home)
		p := product[float32]{routines: s.engine.routines(), alpha: term.Alpha, a: term.A, b: term.B, c: w.home}
		if !p.isFitForScript() {
			return
		}
		u.terms = append(u.terms, p)
		depth += term.A.Cols
	}
	if len(terms) == 0 {
		panic("kernels: a script's Update has no terms")
	}
	c, t := s.productCall(w, w.home.Rows, w.home.Cols, depth, updateOverheadRows)
	height := w.home.Rows
	if !c.alone && t.cols.pieces == 1 && height > w.width {
		t.rows = w.split(height)
		c.tasks = t.rows.pieces
		height = w.width
	}
	for i := range u.terms {
		p := &u.terms[i]
		p.a = s.mark(c, p.a, p.c.Cols)
		p.planFor(height, w.width)
		s.code(c, p)
		c.reads(p.a, t.rows, whole)
		c.reads(p.b, whole, t.cols)
	}
	c.writes(w.home, t.rows, t.cols)
	c.backwards = true
	s.opening = append(s.opening, func() { u.open(step) })
	c.do = func(task int) { s.updateBlock(c, &u, &t, task) }
	s.add(c)
}

// An update is a step on some weights, with this run's constants.
type update struct {
	w     *Panels
	terms []product[float32]
	stride[float32]
}

func (u *update) open(step *Step) {
	u.w.Stack.checkSettings(step)
	u.stride = u.w.Stack.stride(step)
}

func (s *Script) updateBlock(c *call, u *update, t *tiling, task int) {
	i, j, rows, cols := t.block(task)
	r := s.engine.routines()
	if u.shrink != 0 {
		r.shrink(u.w.view(u.w.Stack.Values, j, cols).RowRange(i, i+rows), u.shrink)
	}
	for n := range u.terms {
		var block product[float32]
		u.terms[n].start(&block)
		block.b.narrow(0, j, block.b.Rows, cols)
		block.c = u.w.view(*u.target, j, cols)
		block.alpha *= u.gain
		block.beta = u.keep
		if n > 0 {
			block.beta = 1
		}
		if n == len(u.terms)-1 && u.stepper != nil {
			block.after = epilogue[float32]{kind: takeStep, stepper: u.stepper}
			block.after.row, block.after.col = u.w.corner(j)
		}
		s.computeRows(c, &block, i, rows)
	}
}
