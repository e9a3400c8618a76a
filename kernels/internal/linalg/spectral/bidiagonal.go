package spectral

import (
	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/vec"
)

// A bidiagonalization reduces a plain matrix that is no wider than tall, by reflectors from the left and the right in
// turn. Each needs a product with the rest of the matrix. One pass gives two: as soon as a row's share of a right
// reflector is known, so is its element of the next column, by which it is multiplied for the next left reflector
// (Howell and others, 2008).
type bidiagonalization struct {
	a       matrix
	columns matrix // row j has column j once that is up to date, and then its reflector
	updates pending
	sweep   *linalg.RowSweep[float64]

	left, right basis

	step     int
	start    int       // the column, on a whole vector, from which passes read
	v        []float64 // the right reflector, after zeros
	tau      float64   // of that
	fused    bool      // whether y has the rows below the diagonal times the step's column
	x, y     []float64 // the terms that go with the right and the left reflector
	fuseBand func(first, end int, sum []float64)
}

// bidiagonalize returns B and its bases, where a = left·B·rightᵀ.
func bidiagonalize(e engine, w *workspace, a matrix) (b band, left, right *basis) {
	m, n := a.Rows, a.Cols
	r := &bidiagonalization{
		a:       a,
		columns: w.Matrix(n, m),
		updates: newPending(w, 2*panelSteps, m, n),
		sweep:   linalg.NewRowSweep(e, w, m, n),
		v:       w.Vector(n),
		x:       w.Vector(m),
		y:       w.Vector(n),
	}
	r.fuseBand = r.fuse
	b = newBand(w, n)
	r.left = basis{V: r.columns.T(), Tau: w.Vector(n)}
	r.right = basis{V: a.Block(0, 1, n-1, n-1).T(), Tau: w.Vector(n - 1), skipped: 1}
	left, right = &r.left, &r.right
	linalg.Copy(e, r.columns.RowRange(0, 1), a.Block(0, 0, m, 1).T())
	clear(r.v)
	for j := range n - 1 {
		r.step = j
		b.diagonal[j], left.Tau[j] = r.reflectColumn()
		if (j+1)%panelSteps == 0 || left.wentWithout {
			r.updates.apply(e, r.sweep, a, m-j, n-j-1, false)
		}
		b.beside[j], right.Tau[j] = r.reflectRow()
		if right.wentWithout {
			r.updates.apply(e, r.sweep, a, m-j-1, n-j-1, false)
			r.fused = false
		}
	}
	r.step = n - 1
	b.diagonal[n-1], left.Tau[n-1] = linalg.Reflect(vectors, r.pivotedColumn())
	return b, left, right
}

// pivotedColumn returns the step's column from the diagonal down, after any exchange of rows that it needs.
func (r *bidiagonalization) pivotedColumn() []float64 {
	j := r.step
	column := r.columns.Row(j)[j:]
	if pivot, ok := r.left.pivotFor(column, j); ok {
		pivot.OfRows(r.a)
		pivot.OfColumns(r.columns.RowRange(0, j+1))
		pivot.OfColumns(r.updates.left.RowRange(0, r.updates.count))
		r.fused = false
	}
	return column
}

// reflectColumn clears the step's column.
func (r *bidiagonalization) reflectColumn() (beta, tau float64) {
	j, p := r.step, &r.updates
	u, y := r.pivotedColumn(), r.y[j+1:]
	if squares := vectors.Dot(u[1:], u[1:]); r.fused && linalg.Plain(u[0], squares) {
		reflector := linalg.ReflectorOf(u[0], squares)
		beta, tau = reflector.Beta, reflector.Tau
		vectors.Scale(u, reflector.Gain)
		u[0] = 1
		vectors.AddScaled(y, r.a.Row(j)[j+1:], reflector.Gain, y)
	} else {
		beta, tau = linalg.Reflect(vectors, u)
		if tau == 0 {
			return beta, tau
		}
		r.sweep.Run(y, len(u), len(u)*len(y), func(first, end int, sum []float64) {
			vectors.AddRows(sum, r.a.Data[(j+first)*r.a.Stride+j+1:], r.a.Stride, vec.Run(u[first:end]), 1, 1)
		})
	}
	p.correctProduct(y, u, tau, &p.right, &p.left)
	p.add(u, y)
	return beta, tau
}

// reflectRow clears the step's row, and brings the next column up to date.
func (r *bidiagonalization) reflectRow() (beta, tau float64) {
	j, p := r.step, &r.updates
	v, x, column := r.a.Row(j)[j+1:], r.x[j+1:], r.columns.Row(j + 1)[j+1:]
	p.correctLine(v, j, &p.right, &p.left)
	if pivot, ok := r.right.pivotFor(v, j+1); ok {
		pivot.OfColumns(r.a)
		pivot.OfColumns(p.right.RowRange(0, p.count))
	}
	beta, r.tau = linalg.Reflect(vectors, v)
	r.v[j] = 0
	copy(r.v[j+1:], v)
	r.start = (j + 1) / vec.GroupRows * vec.GroupRows

	clear(column)
	p.correctLine(column, j+1, &p.left, &p.right)
	r.fused = r.tau != 0
	if !r.fused {
		for i := range column {
			column[i] += r.a.Data[(j+1+i)*r.a.Stride+j+1]
		}
		return beta, 0
	}
	clear(x)
	p.correctProduct(x, v, 1, &p.left, &p.right)
	r.sweep.Run(r.y[r.start:], len(x), 2*len(x)*len(v), r.fuseBand)
	p.add(x, v)
	return beta, r.tau
}

// fuse completes x and the next column in some of the rows below the step's, and adds those rows times that column.
func (r *bidiagonalization) fuse(first, end int, sum []float64) {
	const group = vec.GroupRows
	next, stride := r.step+1, r.a.Stride
	v, column := r.v[r.start:], r.columns.Row(next)
	rowsFrom := func(i int) []float64 { return r.a.Data[i*stride+r.start:] }
	var dots, factors [group]float64
	waiting := 0 // rows that have their factors, and are yet to be added
	for i := next + first; ; i += waiting {
		count := min(group, next+end-i)
		if waiting == group && count == group {
			vectors.DotAndAddEarlier(v, sum, rowsFrom(i-group), stride, &factors, &dots)
		} else {
			if waiting > 0 {
				vectors.AddRows(sum, rowsFrom(i-waiting), stride, vec.Run(factors[:waiting]), 1, 1)
			}
			if count == 0 {
				return
			}
			vectors.DotRows(dots[:count], rowsFrom(i), stride, v)
		}
		for k, dot := range dots[:count] {
			x := r.tau * (r.x[i+k] + dot)
			r.x[i+k] = x
			column[i+k] += r.a.Data[(i+k)*stride+next] - x
			factors[k] = column[i+k]
		}
		if i == next {
			factors[0] = 0 // the next diagonal element is no part of the reflector's tail
		}
		waiting = count
	}
}
