package schur

import (
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/linalg"
)

// bulgeRows is how closely bulges follow each other (Karlsson, Kressner and Lang, 2014).
const bulgeRows = 2

// sweep chases a chain of bulges through the unreduced block from first up to end. It moves them by the chain's length
// within a window, and then applies all that to the rest by products (Braman, Byers and Mathias, 2002).
func (f *form) sweep(first, end int, all []shifts) {
	chain := bulgeRows * len(all)
	var w workspace
	defer w.Release()
	room := w.Matrix(2*chain+bulgeRows, 2*chain+bulgeRows)
	bulges := make([]reflector, len(all))
	lastLead := end - 2 + chain - bulgeRows
	for lead := first; lead <= lastLead; {
		steps := chain
		if lead == first {
			steps = 2 * chain // the window has no chain in it yet
		}
		top, bottom := max(first, lead-chain+bulgeRows), min(end, lead+steps+2)
		turn := room.Block(0, 0, bottom-top, bottom-top)
		linalg.SetIdentity(turn)
		start := lead
		for ; lead < start+steps; lead++ {
			for b := range bulges {
				k := lead - bulgeRows*b
				if k < first || k > end-2 {
					continue
				}
				if k == first {
					bulges[b] = f.bulgeFor(all[b], first)
				}
				next := f.chase(&bulges[b], k, end, top, bottom)
				// These rows are zero before where this bulge came in, and beyond the leading one.
				bulges[b].applyToRows(&turn, k-top, max(0, start-bulgeRows*b-top), min(lead+3, bottom)-top)
				bulges[b] = next
			}
		}
		f.spread(turn, top, first, end)
	}
}

// spread applies a change of the basis, which a window from row top has had already,
// to the rest of the matrix. The window is part of the block from first up to end.
func (f *form) spread(turn matrix, top, first, end int) {
	n, bottom := turn.Rows, top+turn.Rows
	above, right := f.reach(first, end)
	var pieces []matrix // each is to be multiplied from the left
	cut := func(m matrix) {
		for j := 0; j < m.Cols; j += updatedLines {
			pieces = append(pieces, m.Block(0, j, n, min(updatedLines, m.Cols-j)))
		}
	}
	if f.basis.Rows > 0 {
		cut(f.basis.RowRange(top, bottom))
	}
	cut(f.h.Block(above, top, top-above, n).T())
	cut(f.h.Block(top, bottom, n, right-bottom))

	alone := f.engine
	alone.Threads = 1
	var w workspace
	defer w.Release()
	turned := w.Matrix(n, n)
	kernels.Copy(turned, turn.T())
	lines := f.basis.Cols + right - above - n
	linalg.Share(linalg.TeamForTerms(f.engine, n, n, lines), len(pieces), 1, func(task, _ int) {
		var w workspace
		defer w.Release()
		piece, factor := pieces[task], turn
		if piece.IsTransposed() {
			factor = turned.T()
		}
		old := w.MatrixLike(piece, n, piece.Cols)
		kernels.Copy(old, piece)
		linalg.Gemm(alone, 1, factor, old, 0, piece)
	})
}
