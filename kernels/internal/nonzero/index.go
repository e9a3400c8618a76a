// Package nonzero records where a matrix is not zero, as a bit for each element, by rows and by columns.
package nonzero

import (
	"math/bits"
	"slices"

	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/vec"
)

const wordBits = vec.WordBits

// Masks has the bits of one row after another: bit i of a row's word w stands for column 64w + i.
type Masks struct {
	Words  []uint64
	PerRow int
}

// From returns the masks that start at a row.
func (m Masks) From(row int) Masks { return Masks{m.Words[row*m.PerRow:], m.PerRow} }

func (m *Masks) resize(rows, cols int) {
	m.PerRow = (cols + wordBits - 1) / wordBits
	m.Words = slices.Grow(m.Words[:0], rows*m.PerRow)[:rows*m.PerRow]
}

// An Index is filled by [Index.Reset], [MarkRow] for each row and [Index.Finish]. It reuses its memory.
type Index struct {
	rows, cols    int
	density       float64
	byRow, byCol  Masks
	columnsMarked bool
}

// Reset prepares for matrices of this shape.
func (z *Index) Reset(rows, cols int) {
	z.rows, z.cols = rows, cols
	z.density = 1
	z.byRow.resize(rows, cols)
	z.byCol.PerRow = 0
}

// MarkRow notes the nonzeros of row i, and returns their number. Threads may mark different rows at once.
func MarkRow[T mem.Float](z *Index, k *vec.Kernels[T], i int, row []T) (count int) {
	masks := z.byRow.From(i).Words[:z.byRow.PerRow]
	k.MarkNonzeros(masks, row)
	for _, word := range masks {
		count += bits.OnesCount64(word)
	}
	return count
}

// Finish takes the number of nonzeros in all rows, and whether the caller is going to use [Index.MarkColumns].
func (z *Index) Finish(count int, marksColumns bool) {
	z.density = float64(count) / float64(z.rows) / float64(z.cols)
	z.columnsMarked = marksColumns
	if marksColumns && z.byCol.PerRow == 0 {
		z.byCol.resize(z.cols, z.rows)
	}
}

// Density returns the nonzeros' share of the matrix.
func (z *Index) Density() float64 { return z.density }

// Words returns how many words a row's mask has.
func (z *Index) Words() int { return z.byRow.PerRow }

// Describes reports whether the index is of a matrix of this shape.
func (z *Index) Describes(rows, cols int) bool { return rows == z.rows && cols == z.cols }

// Masks returns the masks of the matrix, or of its transpose, which are made when they are first asked for.
func (z *Index) Masks(transposed bool) Masks {
	if !transposed {
		return z.byRow
	}
	if !z.columnsMarked {
		z.byCol.resize(z.cols, z.rows)
		for word := range z.Words() {
			z.MarkColumns(word)
		}
		z.columnsMarked = true
	}
	return z.byCol
}

// MarkColumns makes the masks of the columns that one word of each row stands for. Threads may take a word each.
func (z *Index) MarkColumns(across int) {
	for down := range z.byCol.PerRow {
		var square [wordBits]uint64
		rows := min(wordBits, z.rows-down*wordBits)
		for i := range rows {
			square[i] = z.byRow.Words[(down*wordBits+i)*z.byRow.PerRow+across]
		}
		transposeBits(&square, uint(rows))
		for j := range min(wordBits, z.cols-across*wordBits) {
			z.byCol.Words[(across*wordBits+j)*z.byCol.PerRow+down] = square[j]
		}
	}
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

// swapQuarters takes the side of a quarter, and a mask of the columns that lie in left ones.
func swapQuarters(square *[wordBits]uint64, rows, side uint, left uint64) {
	end := (rows + side - 1) &^ (side - 1)
	for i := uint(0); i < end; i = (i + side + 1) &^ side {
		upper, lower := &square[i%wordBits], &square[(i+side)%wordBits]
		differing := (*upper>>side ^ *lower) & left
		*upper ^= differing << side
		*lower ^= differing
	}
}
