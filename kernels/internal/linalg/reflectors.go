package linalg

import (
	"slices"

	"github.com/quern/quern/kernels"
)

// A Block is a product of reflectors, I − V·S⁻¹·Vᵀ. S is the upper triangle of Vᵀ·V with 1/tau on its diagonal,
// so no inverse is ever formed (Joffrain and others, 2006). A tau of 0 gives an infinite divisor, as it should.
type Block[T float] struct {
	V, S kernels.Matrix[T]
	// top, unless it is empty, has V's first rows. The place where those lie then holds something else.
	top matrix[T]
}

// Apply multiplies c by the block or its transpose.
func (b *Block[T]) Apply(e kernels.Engine[T], transposed bool, c kernels.Matrix[T]) {
	if !suitsStrips(c) {
		b.applyAtOnce(e, transposed, c)
		return
	}
	team := TeamForTerms(e, c.Rows, c.Cols, 2*b.V.Cols)
	e.Threads = 1
	Share(team, c.Cols, stripWidth(c.Cols, stripUnit), func(first, end int) {
		b.applyAtOnce(e, transposed, c.Block(0, first, c.Rows, end-first))
	})
}

func (b *Block[T]) applyAtOnce(e engine[T], transposed bool, c matrix[T]) {
	if c.Cols == 0 {
		return
	}
	var w Workspace[T]
	defer w.Release()
	shares := w.MatrixLike(c, b.V.Cols, c.Cols)
	_, rest := cutRows(b.V, b.top.Rows)
	upper, lower := cutRows(c, b.top.Rows)
	Gemm(e, 1, rest.T(), lower, 0, shares)
	if b.top.Rows > 0 {
		Gemm(e, 1, b.top.T(), upper, 1, shares)
	}
	b.subtract(e, transposed, shares, 1, c)
}

// subtract sets c to c − V·S⁻¹·shares, or with Sᵀ. If beta is 0, c counts as zero below the top.
func (b *Block[T]) subtract(e engine[T], transposed bool, shares matrix[T], beta T, c matrix[T]) {
	s := TriangleOf(b.S)
	if transposed {
		s = s.Transposed()
	}
	s.Apply(e, shares)
	_, rest := cutRows(b.V, b.top.Rows)
	upper, lower := cutRows(c, b.top.Rows)
	if b.top.Rows > 0 {
		Gemm(e, -1, b.top, shares, 1, upper)
	}
	Gemm(e, -1, rest, shares, beta, lower)
}

// Reflectors are the Q of a QR factorisation, as LAPACK packs it: each has its v, after the leading 1,
// below the diagonal in a column of V. For an LQ factorisation, V is a transposed view and this is Qᵀ.
type Reflectors[T float] struct {
	V   kernels.Matrix[T]
	Tau []T
}

// AreIdentities reports whether reflectors with these taus change nothing, as those of a triangular matrix.
func AreIdentities[T float](taus []T) bool {
	return !slices.ContainsFunc(taus, func(tau T) bool { return tau != 0 })
}

// block returns the product of some of the reflectors, for the rows from the first of them. It only reads V.
func (q *Reflectors[T]) block(e engine[T], w *Workspace[T], first, count int) Block[T] {
	b := Block[T]{V: q.V.Block(first, first, q.V.Rows-first, count), S: w.Matrix(count, count)}
	packed, rest := cutRows(b.V, count)
	b.top = w.MatrixLike(packed, count, count)
	kernels.Copy(b.top, packed)
	ClearBelow(b.top.T(), 0)
	for i := range count {
		b.top.Data[i*b.top.Stride+i] = 1
	}
	Gemm(e, 1, b.top.T(), b.top, 0, b.S)
	if count <= wholeUpdateOrder {
		Gemm(e, 1, rest.T(), rest, 1, b.S)
	} else {
		Symmetric[T]{Matrix: b.S}.Update(e, 1, rest.T(), rest, 1)
	}
	for i, tau := range q.Tau[first : first+count] {
		b.S.Row(i)[i] = 1 / tau
	}
	return b
}

// eachBlock calls do with the place of each block of reflectors, in order or backwards, and scratch memory for it.
func (q *Reflectors[T]) eachBlock(cols int, inOrder bool, do func(w *Workspace[T], first, count int)) {
	size := reflectorsPerBlock(q.V.Rows, cols)
	blocks := ceilDiv(len(q.Tau), size)
	var w Workspace[T]
	for i := range blocks {
		first := i * size
		if !inOrder {
			first = (blocks - 1 - i) * size
		}
		do(&w, first, min(size, len(q.Tau)-first))
		w.Release()
	}
}

// Apply multiplies c by Q or Qᵀ. For the right side, pass c's transpose and ask for the other.
func (q Reflectors[T]) Apply(e kernels.Engine[T], transposed bool, c kernels.Matrix[T]) {
	q.eachBlock(c.Cols, transposed, func(w *Workspace[T], first, count int) {
		if !AreIdentities(q.Tau[first : first+count]) {
			b := q.block(e, w, first, count)
			b.Apply(e, transposed, c.RowRange(first, c.Rows))
		}
	})
}

// Extend multiplies c by Q, where c has a row for each reflector and then zeros, which it need not hold.
// As one block, that takes three quarters of the work.
func (q Reflectors[T]) Extend(e kernels.Engine[T], c kernels.Matrix[T]) {
	var w Workspace[T]
	defer w.Release()
	count := len(q.Tau)
	b := q.block(e, &w, 0, count)
	shares := w.MatrixLike(c, count, c.Cols)
	Gemm(e, 1, b.top.T(), c.RowRange(0, count), 0, shares)
	b.subtract(e, false, shares, 0, c)
}

// Form sets c to the first columns of Q, at least one for each reflector. V may be c's own first columns.
func (q Reflectors[T]) Form(e kernels.Engine[T], c kernels.Matrix[T]) {
	k := len(q.Tau)
	SetIdentity(c.Block(k, k, c.Rows-k, c.Cols-k))
	q.eachBlock(c.Cols, false, func(w *Workspace[T], first, count int) {
		changed := c.Block(first, first, c.Rows-first, c.Cols-first)
		upper, lower := cutRows(changed, count)
		own, later := cutCols(lower, count)
		reset := func() {
			SetIdentity(upper)
			Clear(own)
		}
		if AreIdentities(q.Tau[first : first+count]) {
			reset()
			return
		}
		b := q.block(e, w, first, count)
		kept := w.MatrixLike(b.V, b.V.Rows, count)
		Copy(e, kept, b.V)
		b.V = kept
		reset()

		shares := w.MatrixLike(c, count, changed.Cols)
		ownShares, laterShares := cutCols(shares, count)
		kernels.Copy(ownShares, b.top.T())
		Gemm(e, 1, kept.RowRange(count, kept.Rows).T(), later, 0, laterShares)
		b.subtract(e, false, shares, 1, changed)
	})
}
