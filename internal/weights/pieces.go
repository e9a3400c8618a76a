package weights

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/quern/quern/kernels"
)

// A trainer's state lists a matrix that lies in panels piece by piece, as w, w[:,64:], w[:,128:] and so on.
// A checkpoint has it whole, and so does not depend on the panels' width.

const beforeColumn, afterColumn = "[:,", ":]"

// Expose lists the pieces of one of the panels' matrices.
func Expose(state map[string]matrix, name string, p *kernels.Panels, stack matrix) {
	for col, piece := range p.Views(stack) {
		if col == 0 {
			state[name] = piece
		} else {
			state[fmt.Sprint(name, beforeColumn, col, afterColumn)] = piece
		}
	}
}

// A Whole is a matrix of a state, in one or more pieces.
type Whole struct {
	Rows, Cols int
	pieces     map[int]matrix // by first column
}

// Wholes gathers the pieces in a state.
func Wholes(state map[string]matrix) map[string]Whole {
	wholes := map[string]Whole{}
	for key, piece := range state {
		name, col := parsePiece(key)
		w := wholes[name]
		if w.pieces == nil {
			w.pieces = map[int]matrix{}
		}
		w.pieces[col] = piece
		w.Rows = piece.Rows
		w.Cols = max(w.Cols, col+piece.Cols)
		wholes[name] = w
	}
	return wholes
}

func parsePiece(key string) (name string, col int) {
	name, rest, _ := strings.Cut(key, beforeColumn)
	digits, closed := strings.CutSuffix(rest, afterColumn)
	col, err := strconv.Atoi(digits)
	if !closed || err != nil || col < 1 {
		return key, 0
	}
	return name, col
}

// Joined returns the matrix, which is a copy if it has several pieces.
func (w Whole) Joined() kernels.Matrix[float32] {
	if first, ok := w.pieces[0]; ok && len(w.pieces) == 1 {
		return first
	}
	joined := kernels.NewMatrix[float32](w.Rows, w.Cols)
	for col, piece := range w.pieces {
		kernels.Copy(joined.Block(0, col, piece.Rows, piece.Cols), piece)
	}
	return joined
}

// Set copies a matrix of the same shape into the pieces.
func (w Whole) Set(m kernels.Matrix[float32]) {
	for col, piece := range w.pieces {
		kernels.Copy(piece, m.Block(0, col, piece.Rows, piece.Cols))
	}
}
