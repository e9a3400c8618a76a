package cli

import (
	"bytes"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// asText keeps a spreadsheet from running a cell as a formula.
func asText(cell string) string {
	startsLikeFormula := strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r") == 0
	if !startsLikeFormula {
		return cell
	}
	if _, err := strconv.Atoi(cell); err == nil {
		return cell
	}
	return "'" + cell
}

// writeCSV writes the headings, and then a line for each row. fill runs for several rows at once.
func writeCSV(w io.Writer, headings []string, rows int, fill func(line csvLine, row int)) error {
	if err := csv.NewWriter(w).WriteAll([][]string{headings}); err != nil {
		return err
	}
	return writeRows(w, rows, len(headings), func(text *bytes.Buffer, first, end int) error {
		line := csvLine{text: text, quoter: csv.NewWriter(text)}
		for row := first; row < end; row++ {
			fill(line, row)
			line.replaceLast('\n')
		}
		return line.quoter.Error()
	})
}

// A csvLine takes the cells of a line, and puts a comma after each.
type csvLine struct {
	text   *bytes.Buffer
	quoter *csv.Writer
}

func (l csvLine) addText(cell string) {
	_ = l.quoter.WriteAll([][]string{{asText(cell)}}) // the writer keeps its first error
	l.replaceLast(',')
}

// addNumbers gives each as few digits as bring it back. They need no quotes, and no string is made of them.
func (l csvLine) addNumbers(numbers []float32) {
	cells := l.text.AvailableBuffer()
	for _, x := range numbers {
		cells = strconv.AppendFloat(cells, float64(x), 'g', -1, 32)
		cells = append(cells, ',')
	}
	l.text.Write(cells)
}

func (l csvLine) replaceLast(with byte) { l.text.Bytes()[l.text.Len()-1] = with }
