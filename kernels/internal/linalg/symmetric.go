package linalg

import (
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/mem"
)

// A Symmetric matrix is known by one triangle. The other is never touched.
type Symmetric[T float] struct {
	kernels.Matrix[T]
	Lower bool
}

// split cuts s after row and column h. corner is the stored block beside the diagonal.
func (s *Symmetric[T]) split(h int) (first, second Symmetric[T], corner matrix[T]) {
	rest := s.Rows - h
	first = Symmetric[T]{s.Block(0, 0, h, h), s.Lower}
	second = Symmetric[T]{s.Block(h, h, rest, rest), s.Lower}
	if s.Lower {
		return first, second, s.Block(h, 0, rest, h)
	}
	return first, second, s.Block(0, h, h, rest)
}

// stored returns the part of m's row i that lies in s's triangle.
func (s *Symmetric[T]) stored(m *matrix[T], i int) []T {
	if s.Lower {
		return m.Data[i*m.Stride:][:i+1]
	}
	return m.Data[i*m.Stride+i:][:m.Cols-i]
}

// Largest returns the largest magnitude in s, or NaN unless all are finite.
func (s Symmetric[T]) Largest() (top T) {
	vectors := Vectors[T]()
	for i := range s.Rows {
		top = max(top, vectors.LargestMagnitude(s.stored(&s.Matrix, i)))
	}
	return top
}

// Update sets the triangle to that of alpha·a·b + beta·s.
func (s Symmetric[T]) Update(e kernels.Engine[T], alpha T, a, b kernels.Matrix[T], beta T) {
	n, k := s.Rows, a.Cols
	alone := e
	alone.Threads = 1
	if n <= wholeUpdateOrder {
		if k <= shortUpdateDepth {
			e = alone // as fetching another thread's half would take as long as computing it
		}
		s.updateAsSquare(e, alpha, a, b, beta)
		return
	}
	// The halves are the same on any team. All threads share the large corners, and then each has a triangle.
	shape := Triangle[T]{Lower: s.Lower}
	update := func(e engine[T], whole span, order int, leaf func(span)) {
		shape.divide(whole, order, leaf, func(cols, rows span) {
			Gemm(e, alpha, part(a, rows, span{0, k}), part(b, span{0, k}, cols), beta, part(s.Matrix, rows, cols))
		})
	}
	team := TeamForTerms(e, n, n/2, k)
	var triangles []span
	update(e, span{0, n}, max(wholeUpdateOrder, n/team+halvingUnit), func(t span) { triangles = append(triangles, t) })
	Share(team, len(triangles), 1, func(task, _ int) {
		update(alone, triangles[task], wholeUpdateOrder, func(t span) {
			block := Symmetric[T]{part(s.Matrix, t, t), s.Lower}
			block.updateAsSquare(alone, alpha, part(a, t, span{0, k}), part(b, span{0, k}, t), beta)
		})
	})
}

// updateAsSquare computes more than the triangle, aside. With a short k that is a staircase, and else the whole square.
func (s *Symmetric[T]) updateAsSquare(e engine[T], alpha T, a, b matrix[T], beta T) {
	var w Workspace[T]
	defer w.Release()
	n, terms := s.Rows, span{0, a.Cols}
	square, height := w.Matrix(n, n), n
	if n > 2*stairRows && terms.length <= shortUpdateDepth {
		height = stairRows
		if b.IsTransposed() {
			turned := w.Matrix(b.Rows, n)
			kernels.Copy(turned, b)
			b = turned
		}
	}
	for rows := range spans(n, height) {
		cols := span{rows.first, n - rows.first}
		if s.Lower {
			cols = span{0, rows.end()}
		}
		Gemm(e, alpha, part(a, rows, terms), part(b, terms, cols), 0, part(square, rows, cols))
	}
	vectors := Vectors[T]()
	for i := range n {
		row, product := s.stored(&s.Matrix, i), s.stored(&square, i)
		mem.NoteWrite(row)
		if beta == 0 {
			copy(row, product)
		} else {
			vectors.AddScaledPiece(row, product, beta, row)
		}
	}
}

// AddOuters adds alpha·(x·yᵀ + y·xᵀ) to s.
func (s Symmetric[T]) AddOuters(e kernels.Engine[T], alpha T, x, y *Vector[T]) {
	// With the rows x, y, x, the update is [x y]·[y x]ᵀ.
	var w Workspace[T]
	rows := w.Matrix(3, s.Rows)
	x.gather(rows.Row(0))
	y.gather(rows.Row(1))
	copy(rows.Row(2), rows.Row(0))
	s.Update(e, alpha, rows.RowRange(0, 2).T(), rows.RowRange(1, 3), 1)
	w.Release()
}

// TimesOwnTranspose sets c = alpha·a·aᵀ. It computes the blocks on and below the diagonal, and mirrors those below.
func TimesOwnTranspose[T float](e kernels.Engine[T], alpha T, a, c kernels.Matrix[T]) {
	n := a.Rows
	if SuitsDots(n, n, a.Cols) {
		Gemm(e, alpha, a, a.T(), 0, c)
		return
	}
	if n < mirroredOrder || a.Cols < mirroredDepth {
		e.Gemm(alpha, a, a.T(), 0, c) // which is exactly symmetric too
		return
	}
	h := halve(n)
	result := Symmetric[T]{c, true}
	first, second, below := result.split(h)
	a1, a2 := cutRows(a, h)
	TimesOwnTranspose(e, alpha, a1, first.Matrix)
	TimesOwnTranspose(e, alpha, a2, second.Matrix)
	Gemm(e, alpha, a2, a1.T(), 0, below)
	kernels.Copy(c.Block(0, h, h, n-h), below.T())
}

// Times sets c = alpha·s·b + beta·c, or with s on the right.
func (s Symmetric[T]) Times(e kernels.Engine[T], side Side, alpha T, b kernels.Matrix[T], beta T, c kernels.Matrix[T]) {
	multiply := func(block, b matrix[T], beta T, c matrix[T]) {
		if side == Left {
			e.Gemm(alpha, block, b, beta, c)
		} else {
			e.Gemm(alpha, b, block.T(), beta, c)
		}
	}
	if s.Rows <= min(filledOrder, filledOrderPerVector*min(b.Rows, b.Cols)) {
		var w Workspace[T]
		whole := w.Matrix(s.Rows, s.Rows)
		s.fillIn(&whole)
		multiply(whole, b, beta, c)
		w.Release()
		return
	}
	h := halve(s.Rows)
	first, second, below := s.split(h)
	if !s.Lower {
		below = below.T()
	}
	b1, b2 := cutFor(side, b, h)
	c1, c2 := cutFor(side, c, h)
	first.Times(e, side, alpha, b1, beta, c1)
	second.Times(e, side, alpha, b2, beta, c2)
	multiply(below, b1, 1, c2)
	multiply(below.T(), b2, 1, c1)
}

// cutFor parts m as a square matrix on this side of it is parted.
func cutFor[T float](side Side, m matrix[T], h int) (first, second matrix[T]) {
	if side == Left {
		return cutRows(m, h)
	}
	return cutCols(m, h)
}

// TimesVector sets y = alpha·s·x + beta·y.
func (s Symmetric[T]) TimesVector(e kernels.Engine[T], alpha T, x *Vector[T], beta T, y *Vector[T]) {
	var w Workspace[T]
	defer w.Release()
	vectors, product := Vectors[T](), w.Vector(s.Rows)
	x.contiguously(read, func(x []T) {
		band := func(first, end int, sum []T) { s.AddBand(vectors, first, end, x, sum) }
		NewRowSweep(e, &w, s.Rows, s.Rows).Run(product, s.Rows, s.Rows*s.Rows/2, band)
	})
	y.contiguously(resultAccess(beta), func(y []T) {
		for i, sum := range product {
			mem.Blend(&y[i], alpha, sum, beta)
		}
	})
}

// fillIn sets whole to s with both triangles.
func (s *Symmetric[T]) fillIn(whole *matrix[T]) {
	copyTriangle := func(dst *matrix[T]) {
		for i := range s.Rows {
			copy(s.stored(dst, i), s.stored(&s.Matrix, i))
		}
	}
	var w Workspace[T]
	half := w.Matrix(s.Rows, s.Rows)
	copyTriangle(&half)
	kernels.Copy(*whole, half.T())
	copyTriangle(whole)
	w.Release()
}
