package spectral

import (
	"slices"

	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels/internal/linalg"
)

// SVD finds the singular values of a plain a in falling order, and spoils a. u and v, which may be transposed views,
// get the left and right vectors as columns: none, one for each value, or a whole basis, as their widths say.
// It reports false if a is not finite, or an iteration fails.
func SVD(e engine, a matrix, values []float64, u, v matrix) bool {
	scale, finite := linalg.MakeSafe(e, a)
	if !finite {
		linalg.FillNaN(values)
		return false
	}
	defer vectors.Scale(values, 1/scale)
	wide := a.Rows < a.Cols
	if wide {
		a, u, v = a.T(), v, u
	}
	var w workspace
	defer w.Release()
	m, n := a.Rows, a.Cols
	if m == n || m < int(tallAspect*float64(n)) {
		work := w.Matrix(m, n)
		linalg.Copy(e, work, a)
		return decompose(e, work, wide, values, u, v)
	}

	q := linalg.QR(e, a, w.Vector(n))
	square := w.Matrix(n, n)
	r, left, right := square, corner(u, n), v
	if wide {
		// LAPACK reduces L itself, not its transpose, and the vectors' signs follow from that.
		r, left, right = square.T(), right, left
	}
	linalg.Copy(e, r, a.RowRange(0, n))
	linalg.ClearBelow(r, 1)
	if !decompose(e, square, false, values, left, right) {
		return false
	}
	switch u.Cols {
	case 0:
	case n:
		q.Extend(e, u)
	default:
		padWithIdentity(u, n)
		q.Apply(e, false, u)
	}
	return true
}

// corner returns the first n rows and columns of vectors that are wanted.
func corner(m matrix, n int) matrix {
	if m.Cols == 0 {
		return m
	}
	return m.Block(0, 0, n, n)
}

// padWithIdentity makes m the identity outside its first n rows and columns.
func padWithIdentity(m matrix, n int) {
	linalg.Clear(m.Block(0, n, n, m.Cols-n))
	linalg.Clear(m.Block(n, 0, m.Rows-n, n))
	linalg.SetIdentity(m.Block(n, n, m.Rows-n, m.Cols-n))
}

// decompose is SVD for a plain a that is a little taller than wide at most. turned says that the user's was wide.
func decompose(e engine, a matrix, turned bool, values []float64, u, v matrix) bool {
	var w workspace
	defer w.Release()
	n := a.Cols
	b, left, right := bidiagonalize(e, &w, a)
	if u.Cols == 0 && v.Cols == 0 {
		return singularValues(&w, b, values)
	}
	p := problem{band: b, singular: true, turned: turned, right: w.Matrix(n, n)}
	if u.Cols > 0 {
		p.left = w.Matrix(n, n)
	}
	if !p.solve(e) {
		return false
	}
	order := rising(b.diagonal)
	slices.Reverse(order)
	for i, row := range order {
		values[i] = b.diagonal[row]
	}
	sorted := w.Matrix(n, n)
	sortInto := func(dst, rows matrix) {
		for i, row := range order {
			copy(sorted.Row(i), rows.Row(row))
		}
		linalg.Copy(e, corner(dst, n), sorted.T())
	}
	if u.Cols > 0 {
		sortInto(u, p.left)
		padWithIdentity(u, n)
		left.apply(e, u)
	}
	if v.Cols > 0 {
		sortInto(v, p.right)
		right.apply(e, v)
	}
	return true
}

// singularValues finds each to nearly all its digits, however small it is, and spoils b.
func singularValues(w *workspace, b band, values []float64) bool {
	n := len(b.diagonal)
	ok := helpers.Dbdsqr(blas.Upper, n, 0, 0, 0, b.diagonal, b.beside, nil, 1, nil, 1, nil, 1, w.Vector(4*n))
	copy(values, b.diagonal)
	return ok
}
