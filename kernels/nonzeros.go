package kernels

import (
	"math/bits"
	"slices"
)

const wordBits = 64

// Nonzeros records where a matrix is not zero. The zero value is ready for [Sparse], which reuses its memory.
type Nonzeros struct {
	rows, cols    int
	density       float64
	byRow, byCol  maskRows
	columnsMarked bool
}

// maskRows has a bit for each element of a matrix, row after row.
type maskRows struct {
	words  []uint64
	perRow int
}

func (m maskRows) from(row int) maskRows { return maskRows{m.words[row*m.perRow:], m.perRow} }
func (m maskRows) row(i int) []uint64    { return m.words[i*m.perRow:][:m.perRow] }

func (m *maskRows) resize(rows, cols int) {
	m.perRow = ceilDiv(cols, wordBits)
	m.words = slices.Grow(m.words[:0], rows*m.perRow)[:rows*m.perRow]
}

// Sparse finds m's nonzero elements, notes them in z and returns a view of m that knows them.
// As the left factor of a product, the view or its transpose skips the zeros if that is faster,
// and NaN or Inf in the right factor may then not pass through them.
//
// The view is good until m or z changes, and is for one goroutine at a time.
func Sparse[T Float](m Matrix[T], z *Nonzeros) Matrix[T] { return routinesOf[T](chosen).index(m, z) }

// IsSparse reports whether m is a view from [Sparse] that has enough zeros to skip.
func (m Matrix[T]) IsSparse() bool { return m.nonzeros != nil }

func (r *routines[T]) index(m Matrix[T], z *Nonzeros) Matrix[T] {
	m.checkPlain("m", m.Rows, m.Cols)
	if m.nonzeros = nil; m.Rows == 0 || m.Cols == 0 {
		return m
	}
	noteRows(&m, noteRead)
	z.byRow.resize(m.Rows, m.Cols)
	count, hopeless := 0, densestSparse*float64(m.Rows)*float64(m.Cols)
	for i := range m.Rows {
		masks := z.byRow.row(i)
		r.markRow(masks, m.Row(i))
		for _, word := range masks {
			count += bits.OnesCount64(word)
		}
		// Dense data shows itself in the first rows, and should not pay for the rest.
		if float64(count) > hopeless || i == 3 && count > 3*m.Cols+m.Cols/2 {
			return m
		}
	}
	z.rows, z.cols, z.density, z.columnsMarked = m.Rows, m.Cols, float64(count)/float64(m.Rows)/float64(m.Cols), false
	m.nonzeros = z
	return m
}

func (r *routines[T]) markRow(masks []uint64, x []T) {
	whole, rest := len(x)/wordBits, len(x)%wordBits
	if whole == 0 {
		markNonzerosGeneric(masks, x)
		return
	}
	for at := 0; at < whole; at += longestSweep / wordBits {
		r.markNonzeros(masks[at:min(whole, at+longestSweep/wordBits)], x[at*wordBits:])
	}
	if rest > 0 {
		r.markNonzeros(masks[whole:], x[len(x)-wordBits:])
		masks[whole] >>= wordBits - rest
	}
}

// masks returns the masks of a sparse view's rows.
func (m *Matrix[T]) masks() maskRows {
	z := m.nonzeros
	if !m.transposed {
		return z.byRow
	}
	if !z.columnsMarked {
		z.markColumns()
	}
	return z.byCol
}

func (z *Nonzeros) markColumns() {
	z.byCol.resize(z.cols, z.rows)
	for down := range z.byCol.perRow {
		for across := range z.byRow.perRow {
			var square [wordBits]uint64
			rows := min(wordBits, z.rows-down*wordBits)
			for i := range rows {
				square[i] = z.byRow.words[(down*wordBits+i)*z.byRow.perRow+across]
			}
			transposeBits(&square, uint(rows))
			for j := range min(wordBits, z.cols-across*wordBits) {
				z.byCol.words[(across*wordBits+j)*z.byCol.perRow+down] = square[j]
			}
		}
	}
	z.columnsMarked = true
}

// transposeBits transposes the squares of side 2, then of side 4, and so on, by swapping their off-diagonal quarters.
// Only the first rows are not zero.
func transposeBits(square *[wordBits]uint64, rows uint) {
	swapQuarters(square, rows, 1, 0x5555555555555555)
	swapQuarters(square, rows, 2, 0x3333333333333333)
	swapQuarters(square, rows, 4, 0x0f0f0f0f0f0f0f0f)
	swapQuarters(square, rows, 8, 0x00ff00ff00ff00ff)
	swapQuarters(square, rows, 16, 0x0000ffff0000ffff)
	swapQuarters(square, rows, 32, 0x00000000ffffffff)
}

func swapQuarters(square *[wordBits]uint64, rows, side uint, left uint64) {
	for i, end := uint(0), (rows+side-1)&^(side-1); i < end; i = (i + side + 1) &^ side {
		upper, lower := &square[i%wordBits], &square[(i+side)%wordBits]
		differing := (*upper>>side ^ *lower) & left
		*upper, *lower = *upper^differing<<side, *lower^differing
	}
}
