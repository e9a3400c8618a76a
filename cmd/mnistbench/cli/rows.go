package cli

import (
	"bytes"
	"cmp"
	"io"

	"github.com/quern/quern/internal/pool"
)

const (
	// valuesInBlock keep a block's text in L2.
	valuesInBlock   = 1 << 14
	blocksPerThread = 8
)

// A rowFormat adds the rows from first up to end to text. Several run at once.
type rowFormat func(text *bytes.Buffer, first, end int) error

// writeRows writes rows in order. Formatting numbers takes longer than working them out,
// so all cores do it, a few blocks of rows at a time.
func writeRows(w io.Writer, rows, valuesInRow int, format rowFormat) error {
	team := pool.Threads(0)
	blockRows := max(1, valuesInBlock/valuesInRow)
	texts := make([]bytes.Buffer, blocksPerThread*team)
	errs := make([]error, len(texts))
	for start := 0; start < rows; start += len(texts) * blockRows {
		blocks := min(len(texts), (rows-start+blockRows-1)/blockRows)
		pool.Run(pool.Func(func(block int) {
			first := start + block*blockRows
			text := texts[block] // a copy, since neighbours share a cache line
			errs[block] = format(&text, first, min(first+blockRows, rows))
			texts[block] = text
		}), blocks, team)
		if err := cmp.Or(errs...); err != nil {
			return err
		}
		for block := range blocks {
			if _, err := texts[block].WriteTo(w); err != nil {
				return err
			}
		}
	}
	return nil
}
