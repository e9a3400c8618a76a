package cli

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/quern/quern/kernels"
)

func TestCSVReadsBackAcrossBlocks(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	name := func(row int) string { return []string{"", "a,b", "\"a\"\nb", " c"}[row%4] }
	for _, shape := range [][2]int{{0, 1}, {1, 1}, {100_003, 2}, {19, valuesInBlock + 1}} {
		values := kernels.NewMatrix[float32](shape[0], shape[1])
		for i := range values.Data {
			values.Data[i] = float32(rng.NormFloat64())
		}
		headings := slices.Repeat([]string{"x,"}, 1+values.Cols+1)
		var file bytes.Buffer
		err := writeCSV(&file, headings, values.Rows, func(line csvLine, row int) {
			line.addText(name(row))
			line.addNumbers(values.Row(row))
			line.addText(fmt.Sprint("=", row))
		})
		lines, readErr := csv.NewReader(&file).ReadAll()
		if err != nil || readErr != nil || len(lines) != 1+values.Rows || !slices.Equal(lines[0], headings) {
			t.Fatalf("%v: %d lines, errors %v and %v", shape, len(lines), err, readErr)
		}
		for row, cells := range lines[1:] {
			if first, last := cells[0], cells[len(cells)-1]; first != name(row) || last != fmt.Sprint("'=", row) {
				t.Fatalf("%v: row %d has the texts %q and %q", shape, row, first, last)
			}
			for i, want := range values.Row(row) {
				if got, err := strconv.ParseFloat(cells[1+i], 32); err != nil || float32(got) != want {
					t.Fatalf("%v: row %d has %q for %v", shape, row, cells[1+i], want)
				}
			}
		}
	}
}

func TestAnInterruptStopsTheRows(t *testing.T) {
	const rows = 1 << 20
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	err := writeRows(interruptible{ctx, io.Discard}, rows, valuesInBlock, func(text *bytes.Buffer, _, end int) error {
		interrupt()
		if end == rows {
			t.Error("the last row was reached")
		}
		return text.WriteByte('x')
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v, want the interrupt", err)
	}
}
