package spectral

import (
	"slices"

	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/vec"
)

// Symmetric finds the eigenvalues of s in rising order. If asked, it replaces all of s by the vectors, as columns.
// It reports false if s is not finite, or an iteration fails.
func Symmetric(e engine, s linalg.Symmetric[float64], values []float64, wantVectors bool) bool {
	n := s.Rows
	top := s.Largest()
	if !linalg.IsFinite(top) {
		linalg.FillNaN(values)
		return false
	}
	var w workspace
	defer w.Release()
	scale := linalg.SafeScale(top)
	t, reduction := tridiagonalize(e, &w, load(e, &w, s, scale), n)
	if !s.Lower {
		slices.Reverse(t.diagonal)
		slices.Reverse(t.beside[:n-1])
	}
	if !wantVectors {
		q := iteration{band: t}
		ok := q.run()
		copy(values, t.diagonal)
		slices.Sort(values)
		vectors.Scale(values, 1/scale)
		return ok
	}

	p := problem{band: t, right: w.Matrix(n, n)}
	if !p.solve(e) {
		return false
	}
	order := rising(t.diagonal)
	sorted := w.Matrix(n, n)
	for i, row := range order {
		values[i] = t.diagonal[row] / scale
		copy(sorted.Row(i), p.right.Row(row))
		if !s.Lower {
			slices.Reverse(sorted.Row(i))
		}
	}
	linalg.Copy(e, s.Matrix, sorted.T())
	reduction.apply(e, s.Matrix)
	if !s.Lower {
		for i := range n / 2 {
			vectors.Swap(s.Row(i), s.Row(n-1-i))
		}
	}
	return true
}

// load returns scale·s as an upper triangle, padded with zeros to whole groups of rows. An upper triangle is taken
// from its last row to its first, as LAPACK reduces it, so that the tridiagonal matrix is the same.
func load(e engine, w *workspace, s linalg.Symmetric[float64], scale float64) matrix {
	n := s.Rows
	padded := (n + vec.GroupRows - 1) / vec.GroupRows * vec.GroupRows
	a := w.Matrix(padded, padded)
	linalg.Clear(a.RowRange(n, padded))
	origin, step := 0, 1
	if !s.Lower {
		origin, step = (n-1)*(s.Stride+1), -1
	}
	linalg.Share(linalg.Team(e, float64(n)*float64(n)), n, loadedRows, func(first, end int) {
		for i := first; i < end; i++ {
			row, at := a.Row(i), origin+step*i*(s.Stride+1)
			for j := i; j < n; j++ {
				row[j] = scale * s.Data[at]
				at += step * s.Stride
			}
			clear(row[n:])
			clear(row[max(0, i-linalg.SweptBandRows):i]) // which updates will go through
		}
	})
	return a
}

// tridiagonalize reduces the first n rows of a padded upper triangle, and leaves the reflectors in them.
// Half of its work is in products of matrices (Dongarra, Hammarling and Sorensen, 1989).
func tridiagonalize(e engine, w *workspace, a matrix, n int) (band, basis) {
	size := a.Rows
	t, tau := newBand(w, n), w.Vector(n-1)
	q := basis{V: a.Block(0, 1, n-1, n-1).T(), Tau: tau, skipped: 1}
	updates := newPending(w, 2*panelSteps, size, size)
	sweep := linalg.NewRowSweep(e, w, size, size)
	x, y := w.Vector(size), w.Vector(size)
	clear(x)

	// The product starts on a whole group of rows, before which x is zero.
	var start int
	var rest linalg.Symmetric[float64]
	addBand := func(first, end int, sum []float64) { rest.AddBand(vectors, first, end, x[start:], sum) }
	for j := range n {
		row := a.Row(j)[j:]
		updates.correctLine(row, j, &updates.right, &updates.left)
		t.diagonal[j] = row[0]
		if j == n-1 {
			break
		}
		v, change := row[1:], y[j+1:]
		if pivot, ok := q.pivotFor(v, j+1); ok {
			pivot.OfTriangle(a)
			pivot.OfColumns(updates.left.RowRange(0, updates.count))
			pivot.OfColumns(updates.right.RowRange(0, updates.count))
		}
		t.beside[j], tau[j] = linalg.Reflect(vectors, v)
		x[j] = 0
		if tau[j] != 0 {
			copy(x[j+1:], v)
			start = (j + 1) / vec.GroupRows * vec.GroupRows
			rest.Matrix = a.Block(start, start, size-start, size-start)
			sweep.Run(y[start:], rest.Rows, rest.Rows*rest.Rows/2, addBand)
			updates.correctProduct(change, v, tau[j], &updates.left, &updates.right)
			vectors.AddScaled(change, change, -tau[j]/2*vectors.Dot(change, v), v)
			updates.add(v, change)
			updates.add(change, v)
		}
		if (j+1)%panelSteps == 0 || q.wentWithout {
			updates.apply(e, sweep, a, len(v), len(v), true)
		}
	}
	return t, q
}
