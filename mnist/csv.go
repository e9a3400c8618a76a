package mnist

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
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
	pixelColumns    []int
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
	if bytes.IndexByte(start, 0) >= 0 || len(start) == lookAhead && !bytes.ContainsAny(start, "\r\n") {
		return part{}, errors.New("it is not IDX, npz or CSV data")
	}
	t := &table{rows: csv.NewReader(text)}
	if bytes.IndexByte(start, '\n') < 0 {
		t.rows = csv.NewReader(transform.NewReader(text, runes.Map(carriageReturnToNewline)))
	}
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
			if titles++; len(row) > len(t.heading) || len(row) == len(t.heading) && labelIn(t.heading) < 0 {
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

func carriageReturnToNewline(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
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

// layOut finds the label and the pixels, from the heading or else from the number of columns.
func (t *table) layOut(columns int) {
	if len(t.heading) > max(1, columns/2) {
		columns = len(t.heading)
	} else {
		t.heading = slices.Repeat([]string{"?"}, columns)
	}
	t.columns, t.labelColumn = columns, labelIn(t.heading)
	first := 0
	if slices.Contains(indexHeadings, t.heading[0]) {
		first = 1
	}
	if _, side := flatShape(int64(columns - first)); t.labelColumn < 0 && side == 1 && placeOf(t.heading[first]) == nil {
		t.labelColumn = first
	}
	places := make([][]int, columns)
	for column := first; column < columns; column++ {
		if column != t.labelColumn {
			t.pixelColumns, places[column] = append(t.pixelColumns, column), placeOf(t.heading[column])
		}
	}
	width, height := flatShape(int64(len(t.pixelColumns)))
	t.Width, t.Height = int(width), int(height)
	if width == 0 || slices.ContainsFunc(t.pixelColumns, func(column int) bool { return places[column] == nil }) {
		return
	}
	// The headings say where the pixels belong, in whatever order the columns come.
	slices.SortStableFunc(t.pixelColumns, func(a, b int) int { return slices.Compare(places[a], places[b]) })
	if last := places[t.pixelColumns[len(t.pixelColumns)-1]]; len(last) == 2 && last[0]*last[1] == len(t.pixelColumns) {
		t.Width, t.Height = last[1], last[0]
	}
}

func labelIn(heading []string) int {
	return slices.IndexFunc(heading, func(cell string) bool { return slices.Contains(labelHeadings, cell) })
}

var pixelHeading = regexp.MustCompile(`^(?:pixel[ _]?(\d{1,5})|(\d{1,4})x(\d{1,4}))$`)

// placeOf returns the number in a heading like pixel12, the row and column in one like 3x4, or nil.
func placeOf(heading string) (place []int) {
	for _, digits := range pixelHeading.FindStringSubmatch(heading) {
		if number, err := strconv.Atoi(digits); err == nil {
			place = append(place, number)
		}
	}
	return place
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
	at := func(column int, err error) error { return fmt.Errorf("line %d, column %d: %w", line, column+1, err) }
	if t.labelColumn >= 0 {
		if err := t.addLabel(row[t.labelColumn]); err != nil {
			return at(t.labelColumn, err)
		}
	}
	for _, column := range t.pixelColumns {
		value, isNumber := t.number(row[column])
		if !isNumber {
			return at(column, fmt.Errorf("%.20q is not a number", row[column]))
		}
		if err := t.pixels.add(value); err != nil {
			return at(column, err)
		}
	}
	return nil
}

func (t *table) addLabel(cell string) error {
	value, isNumber := t.number(cell)
	label := strings.TrimSpace(cell)
	switch {
	case label == "":
		return errors.New("the label is missing")
	case isNumber && (value != math.Trunc(value) || math.Abs(value) > math.MaxInt32):
		return fmt.Errorf("the label %.20q is not a class number", label)
	case isNumber:
		label = strconv.Itoa(int(value))
	case strings.ContainsRune(label, utf8.RuneError): // which any invalid byte matches
		return fmt.Errorf("the label %.20q is not UTF-8 text; save the file as CSV UTF-8", label)
	default:
		label = strings.Clone(label) // lets go of the row
	}
	if t.labels == nil {
		t.numberedClasses = isNumber
	} else if isNumber != t.numberedClasses {
		return fmt.Errorf("the label %.20q does not go with %.20q above it: labels are all numbers or all words", label, t.labels[0])
	}
	t.labels = append(t.labels, label)
	return nil
}
