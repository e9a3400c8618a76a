package reader

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

const (
	// maxRow has room for maxInputs numbers with all the digits of a float64.
	maxRow = 2 << 20
	// maxCells allows for labels, row numbers and empty columns.
	maxCells = maxInputs + 256
)

var errLongRow = fmt.Errorf("it is longer than the limit of %d values or 2 MiB", maxInputs)

// rows reads a text's rows of cells.
type rows struct {
	text      *bufio.Reader
	separator byte
	lines     int // read so far
	cells     []string
}

// A row has no empty cells at its end.
type row struct {
	cells []string
	line  int
}

// kept returns a row that outlasts the reading of the next.
func (r row) kept() row {
	cells := make([]string, len(r.cells))
	for i, cell := range r.cells {
		cells[i] = strings.Clone(cell)
	}
	return row{cells, r.line}
}

func newRows(r io.Reader) (*rows, error) {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxRow)
	start, err := text.Peek(maxRow)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.IndexByte(start, 0) >= 0 {
		return nil, errors.New("it is not IDX, npz or npy, and has NUL bytes, " +
			"as text does only in UTF-16 without a byte-order mark")
	}
	separator := findSeparator(start)
	if bytes.Count(start, []byte("\r")) > 2*bytes.Count(start, []byte("\n")) {
		text = bufio.NewReaderSize(replacing(text, '\r', '\n'), maxRow)
	}
	return &rows{text: text, separator: separator}, nil
}

func replacing(r io.Reader, old, replacement rune) io.Reader {
	return transform.NewReader(r, runes.Map(func(c rune) rune {
		if c == old {
			return replacement
		}
		return c
	}))
}

// findSeparator returns the one that makes the most numbers of the last lines in text, which are past any titles.
func findSeparator(text []byte) byte {
	const (
		mostLines   = 20
		longestLine = 4096
	)
	var lines []string
	for len(text) > 0 && len(lines) < mostLines {
		end := bytes.LastIndexAny(text, "\r\n")
		line := text[end+1:]
		if bytes.ContainsAny(line, "0123456789") {
			lines = append(lines, string(line[:min(len(line), longestLine)]))
		}
		text = text[:max(end, 0)]
	}
	best := byte(',')
	bestScore := 0.0
	// A tie goes to those beside which a comma may be the decimal mark.
	for _, candidate := range []byte(";\t|, ") {
		var score float64
		for _, line := range lines {
			score += shareOfNumbers(line, candidate)
		}
		if score > bestScore {
			best, bestScore = candidate, score
		}
	}
	return best
}

func shareOfNumbers(line string, separator byte) float64 {
	r := rows{separator: separator}
	err := r.split(line)
	cells := slices.DeleteFunc(r.cells, isBlank)
	if err != nil || len(cells) < 2 {
		return 0
	}
	return float64(countNumbers(cells)) / float64(len(cells))
}

// next returns the next row that is not blank. Its cells lie in the buffer, and are good only until the next call:
// a string for each row would double the memory that a large file takes.
func (r *rows) next() (row, error) {
	for {
		number := r.lines + 1
		text, err := r.record()
		if err == nil {
			err = r.split(unsafe.String(unsafe.SliceData(text), len(text)))
		}
		if errors.Is(err, io.EOF) {
			return row{}, err
		} else if err != nil {
			return row{}, fmt.Errorf("line %d: %w", number, err)
		}
		for len(r.cells) > 0 && isBlank(r.cells[len(r.cells)-1]) {
			r.cells = r.cells[:len(r.cells)-1]
		}
		if len(r.cells) > 0 {
			return row{r.cells, number}, nil
		}
	}
}

func (r *rows) line() ([]byte, error) {
	r.lines++
	line, err := r.text.ReadSlice('\n')
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return nil, errLongRow
	case errors.Is(err, io.EOF) && len(line) > 0:
		return line, nil
	}
	return line, err
}

// record returns a line, or several if a quoted cell has line breaks in it.
func (r *rows) record() ([]byte, error) {
	const quote = '"'
	record, err := r.line()
	quotes := bytes.Count(record, []byte{quote})
	if err != nil || quotes%2 == 0 || record[0] != quote && !bytes.Contains(record, []byte{r.separator, quote}) {
		return record, err
	}
	record = slices.Clone(record)
	for quotes%2 == 1 {
		more, err := r.line()
		if errors.Is(err, io.EOF) || len(record) > maxRow {
			return nil, errors.New("a quotation mark is not closed")
		} else if err != nil {
			return nil, err
		}
		record = append(record, more...)
		quotes += bytes.Count(more, []byte{quote})
	}
	return record, nil
}

// split sets the cells. Without quotation marks, that needs no parser and no memory.
func (r *rows) split(record string) (err error) {
	record = strings.TrimRight(record, "\r\n")
	r.cells = r.cells[:0]
	isQuoted := strings.Contains(record, `"`)
	if r.separator == ' ' && !isQuoted {
		for cell := range strings.FieldsSeq(record) {
			if len(r.cells) == maxCells {
				return errLongRow
			}
			r.cells = append(r.cells, cell)
		}
		return nil
	}
	if strings.Count(record, string(rune(r.separator))) > maxCells {
		return errLongRow
	}
	if isQuoted {
		parser := csv.NewReader(strings.NewReader(record))
		parser.Comma = rune(r.separator)
		parser.LazyQuotes = true
		parser.TrimLeadingSpace = r.separator != '\t' // which also makes several spaces one separator
		r.cells, err = parser.Read()
		return err
	}
	cells := r.cells
	start := 0
	for i := range len(record) {
		if record[i] == r.separator {
			cells = append(cells, record[start:i])
			start = i + 1
		}
	}
	r.cells = append(cells, record[start:])
	return nil
}

func isBlank(cell string) bool { return strings.TrimSpace(cell) == "" }
