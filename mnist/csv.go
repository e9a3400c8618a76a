package mnist

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// mostTitleRows is how many rows may come before the data.
const mostTitleRows = 100

var (
	labelHeadings = []string{"label", "labels", "class", "target", "digit", "y"}
	indexHeadings = []string{"", "id", "index", "imageid", "unnamed: 0"}
)

// A table reads images from the rows of a CSV file.
type table struct {
	rows    *csv.Reader
	heading []string // nil if there is none

	columns         int // 0 until the first row of data
	labelColumn     int // −1 if there is none
	firstColumn     int // 1 if the rows are numbered
	numberedClasses bool

	part
	pixels pixelWriter
}

func readCSV(r io.Reader) (part, error) {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), lookAhead)
	start, err := text.Peek(lookAhead)
	if err != nil && !errors.Is(err, io.EOF) {
		return part{}, err
	}
	if bytes.IndexByte(start, 0) >= 0 || len(start) == lookAhead && bytes.IndexByte(start, '\n') < 0 {
		return part{}, errors.New("it is not IDX, npz or CSV data")
	}
	if bytes.IndexByte(start, '\n') < 0 && bytes.Count(start, []byte("\r")) > 1 {
		return part{}, errors.New("its lines end in a bare CR; save it with LF or CRLF")
	}
	t := &table{rows: csv.NewReader(text)}
	t.rows.Comma, t.rows.FieldsPerRecord, t.rows.LazyQuotes, t.rows.ReuseRecord = separator(start), -1, true, true
	for titles := 0; titles <= mostTitleRows; {
		row, err := t.rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return part{}, err
		}
		for len(row) > 0 && strings.TrimSpace(row[len(row)-1]) == "" {
			row = row[:len(row)-1]
		}
		switch {
		case len(row) == 0:
		case t.columns == 0 && !t.isData(row):
			if titles++; len(row) >= len(t.heading) {
				t.heading = normalized(row)
			}
		default:
			if err := t.add(row); err != nil {
				return part{}, err
			}
		}
	}
	if t.Pixels = t.pixels.pixels; t.columns == 0 {
		return part{}, errors.New("it has no rows of pixels separated by commas, semicolons or tabs")
	}
	return t.part, nil
}

// separator prefers semicolons and tabs, beside which commas may be decimal marks.
func separator(text []byte) rune {
	commas := bytes.Count(text, []byte(","))
	for _, candidate := range ";\t" {
		if 2*bytes.Count(text, []byte{byte(candidate)}) > commas {
			return candidate
		}
	}
	return ','
}

func normalized(row []string) []string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = strings.ToLower(strings.TrimSpace(cell))
	}
	return cells
}

func (t *table) number(cell string) (float64, bool) {
	if len(cell) == 1 && cell[0] >= '0' && cell[0] <= '9' {
		return float64(cell[0] - '0'), true // most cells, by far
	}
	if t.rows.Comma != ',' {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
	return value, err == nil
}

// isData tells the first row of data from titles and headings. One bad cell does not make a row a heading.
func (t *table) isData(row []string) bool {
	numbers, counting := 0, 0
	for i, cell := range normalized(row) {
		if slices.Contains(labelHeadings, cell) && t.heading == nil && (len(cell) > 1 || i > 0) {
			return false
		}
		if value, ok := t.number(cell); ok {
			if numbers++; value == float64(numbers-1) {
				counting++
			}
		}
	}
	// pandas numbers columns that have no names.
	numbered := counting == numbers && numbers > 8 && t.heading == nil
	return len(row) > 1 && 2*numbers > len(row) && !numbered
}

// layOut finds the label and the image's size, from the heading or else from the number of columns.
func (t *table) layOut(columns int) {
	t.columns, t.labelColumn = columns, -1
	if len(t.heading) > columns/2 {
		t.columns = len(t.heading)
		t.labelColumn = slices.IndexFunc(t.heading, func(cell string) bool { return slices.Contains(labelHeadings, cell) })
		if slices.Contains(indexHeadings, t.heading[0]) {
			t.firstColumn = 1
		}
	} else {
		t.heading = nil
	}
	pixels := int64(t.columns - t.firstColumn)
	_, side := flatShape(pixels)
	startsWithPixel := len(t.heading) > t.firstColumn && (strings.HasPrefix(t.heading[t.firstColumn], "pixel") || t.heading[t.firstColumn] == "1x1")
	if t.labelColumn < 0 && side == 1 && !startsWithPixel {
		t.labelColumn = t.firstColumn
	}
	if t.labelColumn >= 0 {
		pixels--
	}
	width, height := flatShape(pixels)
	for _, cell := range t.heading {
		var row, column int64
		if _, err := fmt.Sscanf(cell, "%dx%d", &row, &column); err == nil && row > 0 && row <= pixels && row*column == pixels {
			width, height = column, row
		}
	}
	t.Width, t.Height = int(width), int(height)
}

func (t *table) add(row []string) error {
	if t.columns == 0 {
		t.layOut(len(row))
	}
	line, _ := t.rows.FieldPos(0)
	if len(row) != t.columns {
		return fmt.Errorf("line %d has %d columns, not %d", line, len(row), t.columns)
	}
	count := len(t.pixels.pixels)/max(1, t.Width*t.Height) + 1
	if err := checkLimits(int64(count), int64(t.Width), int64(t.Height)); err != nil {
		return err
	}
	for column := t.firstColumn; column < len(row); column++ {
		if err := t.addCell(column, row[column]); err != nil {
			return fmt.Errorf("line %d, column %d: %w", line, column+1, err)
		}
	}
	return nil
}

func (t *table) addCell(column int, cell string) error {
	value, isNumber := t.number(cell)
	if column != t.labelColumn {
		if !isNumber {
			return fmt.Errorf("%.20q is not a number", cell)
		}
		return t.pixels.add(value)
	}
	label := strings.TrimSpace(cell)
	switch {
	case label == "":
		return errors.New("the label is missing")
	case isNumber && (value != math.Trunc(value) || math.Abs(value) > math.MaxInt32):
		return fmt.Errorf("the label %.20q is not a class number", label)
	case isNumber:
		label = strconv.Itoa(int(value))
	default:
		label = strings.Clone(strings.ToValidUTF8(label, "\uFFFD")) // lets go of the row
	}
	if t.labels == nil {
		t.numberedClasses = isNumber
	} else if isNumber != t.numberedClasses {
		return fmt.Errorf("the label %.20q does not go with %.20q above it: labels are all numbers or all words", label, t.labels[0])
	}
	t.labels = append(t.labels, label)
	return nil
}
