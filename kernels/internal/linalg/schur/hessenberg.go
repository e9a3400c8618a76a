package schur

import (
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/vec"
)

// toHessenberg clears h below its subdiagonal, where only the rows and columns from first up to end need that.
// It returns the reflectors and the exchanges that come before them. Both count rows from the one after first.
// Four fifths of its work are in products of matrices (Quintana-Ortí and van de Geijn, 2006).
func toHessenberg(e engine, w *workspace, h matrix, first, end int) (linalg.Reflectors[float64], linalg.Exchanges) {
	length := end - first - 1
	steps := max(length-1, 0)
	v, tau := w.Matrix(steps, length), w.Vector(steps)
	width := min(panelSteps, steps)
	y, s, done := w.Matrix(width, length), w.Matrix(width, width), w.Matrix(width, width)
	sweep := linalg.NewRowSweep(e, w, length, 0)
	var exchanges linalg.Exchanges
	for step := 0; step < steps; step += width {
		count, j := min(width, steps-step), first+step
		p := panel{
			engine: e,
			sweep:  sweep,
			a:      h.Block(j+1, j, end-j-1, end-j),
			v:      v.Block(step, step, count, length-step),
			y:      y.Block(0, 0, count, length-step),
			s:      s.Block(0, 0, count, count),
			done:   done.Block(0, 0, count, count),
		}
		p.reduce(tau[step:], w.Vector(count), func(x linalg.Exchange) {
			x = x.Plus(step)
			exchanges = append(exchanges, x)
			x.OfColumns(v.RowRange(0, step))
			x.Plus(first + 1).OfRows(h)
			x.Plus(first + 1).OfColumns(h)
		})
		if linalg.AreIdentities(tau[step : step+count]) {
			continue
		}

		later := p.a.Cols - count
		linalg.Gemm(e, -1, p.y.T(), p.v.Block(0, count-1, count, later), 1, p.a.Block(0, count, p.a.Rows, later))
		block := linalg.Block[float64]{V: p.v.T(), S: p.s}
		block.Apply(e, true, h.Block(j+1, j+count, p.a.Rows, h.Cols-j-count))
		block.Apply(e, true, h.Block(0, j+1, j+1, p.a.Rows).T())
		kernels.Copy(p.a.Block(0, 0, count, count), p.done.T())
		linalg.ClearBelow(p.a.Block(0, 0, p.a.Rows, count), 1)
	}
	return linalg.Reflectors[float64]{V: v.T(), Tau: tau}, exchanges
}

// A panel finds the reflectors for the first columns of a, which starts on the subdiagonal. It changes a by
// exchanges alone. From the right, the reflectors take yᵀ·v from a's columns after the first.
type panel struct {
	engine  engine
	sweep   *linalg.RowSweep[float64]
	a, v, y matrix
	s       matrix // as in a linalg.Block
	done    matrix // has the finished columns, as rows
}

// reduce calls exchange to swap two of a's rows, and the columns that go with them, in all that is not the panel's own.
func (p *panel) reduce(tau, shares []float64, exchange func(linalg.Exchange)) {
	var j int
	multiply := func(first, end int, _ []float64) {
		vectors.DotRows(p.y.Row(j)[first:end], p.a.Data[first*p.a.Stride+j+1:], p.a.Stride, p.v.Row(j)[j:])
	}
	for j = range p.v.Rows {
		column, earlier := p.v.Row(j), shares[:j]
		for i := range column {
			column[i] = p.a.Data[i*p.a.Stride+j]
		}
		if j > 0 {
			p.bringUpToDate(column, earlier)
		}
		if pivot, ok := linalg.PivotFor(column[j:], j); ok {
			pivot.OfColumns(p.v.RowRange(0, j+1))
			pivot.OfColumns(p.y.RowRange(0, j))
			exchange(pivot)
		}
		finished := p.done.Row(j)
		copy(finished, column[:j])
		clear(column[:j])
		finished[j], tau[j] = linalg.Reflect(vectors, column[j:])

		vectors.DotRows(earlier, p.v.Data, p.v.Stride, column)
		for i, dot := range earlier {
			p.s.Row(i)[j] = dot
		}
		p.s.Row(j)[j] = 1 / tau[j]
		if tau[j] == 0 {
			clear(p.y.Row(j))
			continue
		}
		p.sweep.Run(nil, p.a.Rows, p.a.Rows*(len(column)-j), multiply)
		vectors.AddRows(p.y.Row(j), p.y.Data, p.y.Stride, vec.Run(earlier), -1, tau[j])
	}
}

// bringUpToDate applies the earlier reflectors to a column, from the right and from the left. Each has one of shares.
func (p *panel) bringUpToDate(column, shares []float64) {
	j := len(shares)
	ownElements := vec.Factors[float64]{First: &p.v.Data[j-1], Step: p.v.Stride, Count: j}
	vectors.AddRows(column, p.y.Data, p.y.Stride, ownElements, -1, 1)
	vectors.DotRows(shares, p.v.Data, p.v.Stride, column)
	linalg.TriangleOf(p.s.Block(0, 0, j, j)).Transposed().Apply(p.engine, kernels.View(1, j, shares).T())
	vectors.AddRows(column, p.v.Data, p.v.Stride, vec.Run(shares), -1, 1)
}
