package kernels

import (
	"cmp"
	"iter"
)

// Panels are a layer's weights as a [Script] trains them: in panels of columns that each lie in one piece of memory.
// A thread works on the same panels in every step, and shares neither cache lines nor pages with the others.
type Panels struct {
	// Stack has the optimizer's state. Its matrices hold the panels one below another: see [Panels.Views].
	Stack *Parameter[float32]

	home    Matrix[float32]
	width   int  // of a panel
	stacked bool // if not, the Stack's Values are home
}

// NewPanels copies the weights that are in home, and gives them an optimizer's fresh state.
// They stay where they are if they are narrow, if a batch has many hundred rows, or if the engine has a Backend.
func NewPanels(e Engine[float32], home Matrix[float32], optimizer Optimizer, batch int) *Panels {
	home.checkPlain("home", home.Rows, home.Cols)
	p := &Panels{home: home, width: e.routines().panelWidth()}
	values := home
	if e.Backend == nil && batch <= mostStackedRows && home.Rows > 1 && home.Cols > p.width {
		p.stacked = true
		rows := ceilDiv(home.Cols, p.width) * home.Rows
		values = View(rows, p.width, NewVector[float32](rows*p.width))
	}
	p.Stack = newParameter(values, optimizer, p.stacked)
	p.Load()
	return p
}

// InPlace returns weights that a script uses where they lie, because something else changes them.
func InPlace(e Engine[float32], home Matrix[float32]) *Panels {
	home.checkPlain("home", home.Rows, home.Cols)
	return &Panels{Stack: NewParameter(home, SGD), home: home, width: e.routines().panelWidth()}
}

func (r *routines[T]) panelWidth() int { return max(leastPanelCols, panelVectors*r.lanes) }

// Load takes the weights from the matrix that they came from.
func (p *Panels) Load() {
	p.Stack.Factor = 1
	if p.stacked {
		for col, view := range p.Views(p.Stack.Values) {
			Copy(view, p.home.Block(0, col, view.Rows, view.Cols))
		}
	}
}

// Store settles the weights, and puts them back into the matrix that they came from.
func (p *Panels) Store() {
	p.Stack.Settle()
	if p.stacked {
		for col, view := range p.Views(p.Stack.Values) {
			Copy(p.home.Block(0, col, view.Rows, view.Cols), view)
		}
	}
}

// Views yields the pieces of one of the Stack's matrices, from left to right, each with its first column.
func (p *Panels) Views(stack Matrix[float32]) iter.Seq2[int, Matrix[float32]] {
	return func(yield func(int, Matrix[float32]) bool) {
		if !p.stacked {
			yield(0, stack)
			return
		}
		for col := 0; col < p.home.Cols; col += p.width {
			if !yield(col, p.view(stack, col, min(p.width, p.home.Cols-col))) {
				return
			}
		}
	}
}

// corner returns where in the Stack's matrices the panel lies that starts at a column.
func (p *Panels) corner(col int) (i, j int) {
	if p.stacked {
		return col / p.width * p.home.Rows, 0
	}
	return 0, col
}

// view returns columns of one of the Stack's matrices, from the start of a panel. Stacked ones end with it.
func (p *Panels) view(stack Matrix[float32], col, cols int) Matrix[float32] {
	i, j := p.corner(col)
	stack.narrow(i, j, p.home.Rows, cols)
	return stack
}

func (p *Panels) factor() float32 { return cmp.Or(p.Stack.Factor, 1) }

// split cuts a length as panels cut the columns, so that a layer's units stay with one thread in the next layer too.
func (p *Panels) split(length int) split { return split{length, p.width, ceilDiv(length, p.width)} }
