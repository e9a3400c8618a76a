package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	// A column is not squeezed below narrowest, so that no number is broken.
	narrowest = 16
	// widestName bounds the first column, which every part of a table repeats.
	widestName = 30
	// border is what a column takes beside its text.
	border = len("|  ")
)

// Missing stands in a cell that has no value.
const Missing = "–"

// UnlessZero formats a figure for which 0 means that there is none.
func UnlessZero(format string, x float64) string {
	if x == 0 {
		return Missing
	}
	return fmt.Sprintf(format, x)
}

// UnlessNil formats a figure that there may not be.
func UnlessNil[V int | float64](format string, x *V) string {
	if x == nil {
		return Missing
	}
	return fmt.Sprintf(format, *x)
}

// Table returns rows, of which the first is the heading, as Markdown that also lines up in a terminal. The first column
// is aligned left and the others right. Long cells are wrapped, and columns that still do not fit
// go on in another table.
func Table(rows [][]string) string {
	var columns []column
	for i := range rows[0] {
		columns = append(columns, newColumn(rows, i))
	}
	names := columns[0]
	names.width = min(names.width, widestName)
	room := Width - len("|") - border - names.width
	var parts []string
	for rest := columns[1:]; len(rest) > 0; {
		count := 1
		for count < len(rest) && widthOf(rest[:count+1], narrowest) <= room {
			count++
		}
		parts = append(parts, markdown(names, squeezed(rest[:count], room)))
		rest = rest[count:]
	}
	return strings.Join(parts, "\n")
}

type column struct {
	cells []string
	width int
}

func newColumn(rows [][]string, i int) (c column) {
	for _, row := range rows {
		cell := strings.ReplaceAll(Plain(row[i]), "|", "¦")
		c.cells = append(c.cells, cell)
		c.width = max(c.width, ansi.StringWidth(cell))
	}
	return c
}

// widthOf returns what the columns take if none is wider than limit.
func widthOf(columns []column, limit int) (total int) {
	for _, c := range columns {
		total += border + min(c.width, limit)
	}
	return total
}

// squeezed narrows the widest columns until all fit.
func squeezed(columns []column, room int) []column {
	limit := room
	for widthOf(columns, limit) > room {
		limit--
	}
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].width = min(columns[i].width, limit)
	}
	return columns
}

func markdown(names column, others []column) string {
	columns := append([]column{names}, others...)
	var lines []string
	for row := range names.cells {
		lines = append(lines, rowLines(columns, row)...)
	}
	rule := "|" + strings.Repeat("-", names.width+2)
	for _, c := range others {
		rule += "|" + strings.Repeat("-", c.width+1) + ":"
	}
	heading := len(rowLines(columns, 0))
	return strings.Join(slices.Insert(lines, heading, rule), "|\n") + "|\n"
}

// rowLines returns one line, or more if a cell is wrapped.
func rowLines(columns []column, row int) []string {
	var cells [][]string
	height := 0
	for _, c := range columns {
		cell := strings.Split(wrap(c.cells[row], c.width), "\n")
		cells = append(cells, cell)
		height = max(height, len(cell))
	}
	lines := make([]string, height)
	for i, cell := range cells {
		cell = append(cell, make([]string, height-len(cell))...)
		for at, text := range cell {
			padding := strings.Repeat(" ", max(0, columns[i].width-ansi.StringWidth(text)))
			if i == 0 {
				lines[at] += "| " + text + padding + " "
			} else {
				lines[at] += "| " + padding + text + " "
			}
		}
	}
	return lines
}
