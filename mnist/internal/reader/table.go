package reader

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A table collects the rows of a text file.
type table struct {
	plan
	values Values // a row for each example, with a place for each of stored
	stored []int  // the inputs, as they were planned
	rows   int
	// aside has the columns that may yet be labels or row numbers. Their places among the values are still empty.
	aside []*column // by column; nil for the others

	marks  decimalMarks
	buffer []float32
}

func (r Reader) readTable(in *input) (Part, error) {
	text, err := newRows(in)
	if err != nil {
		return Part{}, err
	}
	heading, top, err := readTop(text)
	if err != nil {
		return Part{}, err
	}
	p, err := r.newPlan(heading, top)
	if err != nil {
		return Part{}, err
	}
	t := newTable(p, text.separator)
	for _, row := range top {
		if err := t.add(row, in); err != nil {
			return Part{}, err
		}
	}
	for {
		row, err := text.next()
		if errors.Is(err, io.EOF) {
			return r.finish(t)
		}
		if err == nil {
			err = t.add(row, in)
		}
		if err != nil {
			return Part{}, err
		}
	}
}

func newTable(p plan, separator byte) *table {
	t := &table{plan: p, stored: slices.Clone(p.inputs), aside: make([]*column, p.width)}
	t.buffer = make([]float32, len(t.stored))
	t.marks.commaIsSure = separator == ';'
	if p.label >= 0 {
		t.aside[p.label] = &column{}
	}
	for i, input := range p.inputs {
		mayBeLabel := p.label == undecided && (i == 1 || i == len(p.inputs)-1)
		if !p.matched && (i == 0 || mayBeLabel) {
			t.aside[input] = &column{}
		}
	}
	return t
}

func (t *table) add(r row, in *input) error {
	if t.repeatsHeading(r) {
		return nil
	}
	if len(r.cells) != t.width {
		return t.misfit(r)
	}
	if err := checkLimits(int64(t.rows+1), int64(max(1, len(t.stored)-2)), 1); err != nil {
		return err
	}
	if t.label >= 0 {
		if err := t.addAside(r, t.label); err != nil {
			return err
		}
	}
	for i, input := range t.stored {
		value, ok := smallInteger(r.cells[input])
		var err error
		if t.aside[input] != nil {
			value = 0
			err = t.addAside(r, input)
		} else if !ok {
			value, err = t.input(r, input)
		}
		if err != nil {
			return err
		}
		t.buffer[i] = float32(value)
	}
	at, end := t.rows*len(t.stored), (t.rows+1)*len(t.stored)
	t.rows++
	if end > t.values.room() {
		t.reserve(max(end, in.expect(end)))
	}
	if err := t.values.lengthen(end); err != nil {
		return err
	}
	return t.values.put(at, t.buffer)
}

// reserve makes room for this many values, and for their rows in the columns aside.
func (t *table) reserve(values int) {
	t.values.reserve(values)
	for _, c := range t.aside {
		if c != nil {
			c.numbers = append(make([]float64, 0, min(values/len(t.stored), maxExamples)), c.numbers...)
		}
	}
}

func (t *table) misfit(r row) error {
	if len(r.cells) == t.width-1 {
		return t.at(r.line, t.width-1, errors.New("the cell is empty or missing"))
	}
	return fmt.Errorf("line %d has %d columns, not %d", r.line, len(r.cells), t.width)
}

// repeatsHeading is true where two files have been joined.
func (t *table) repeatsHeading(r row) bool {
	same := func(cell, name string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) }
	return slices.EqualFunc(r.cells, t.heading, same) && countNumbers(r.cells) < len(r.cells)
}

func (t *table) input(r row, column int) (float64, error) {
	if t.marks.mark == '.' { // the usual case needs no second look
		if value, err := strconv.ParseFloat(r.cells[column], 64); err == nil && math.Abs(value) <= math.MaxFloat32 {
			return value, nil
		}
	}
	value, ok := number(r.cells[column])
	if !ok {
		return 0, t.notANumber(cell{r.cells[column], r.line}, column)
	}
	return value, t.checkDecimalMark(r, column)
}

func (t *table) addAside(r row, column int) error {
	c := cell{strings.TrimSpace(r.cells[column]), r.line}
	if c.text == "" && column == t.label {
		return t.at(r.line, column, errNoLabel)
	} else if c.text == "" {
		return t.notANumber(c, column)
	}
	if isNumber := t.aside[column].add(c); isNumber {
		return t.checkDecimalMark(r, column)
	}
	return nil
}

func (t *table) checkDecimalMark(r row, column int) error {
	if err := t.marks.add(cell{r.cells[column], r.line}); err != nil {
		return t.at(r.line, column, err)
	}
	return nil
}

func (t *table) at(line, column int, err error) error {
	if t.heading != nil && t.heading[column] != "" {
		return fmt.Errorf("line %d, column %d (%.40q): %w", line, column+1, t.heading[column], err)
	}
	return fmt.Errorf("line %d, column %d: %w", line, column+1, err)
}

func (t *table) notANumber(c cell, column int) error {
	switch {
	case isBlank(c.text):
		return t.at(c.line, column, errors.New("the value is missing"))
	case t.rows == 0 && t.label == undecided && t.heading != nil:
		err := fmt.Errorf("%.20q is not a number; if this is the label, name the column with --label", c.text)
		return t.at(c.line, column, err)
	}
	return t.at(c.line, column, fmt.Errorf("%.20q is not a number", c.text))
}

// finish decides what the columns that were set aside are, and returns the examples.
func (r Reader) finish(t *table) (Part, error) {
	if t.rows == 0 || len(t.inputs) == 0 {
		return Part{}, errNoRows
	}
	if err := t.marks.check(); err != nil {
		return Part{}, err
	}
	r.dropRowNames(t)
	p := Part{}
	if err := r.takeLabels(t, &p); err != nil {
		return Part{}, err
	}
	if err := checkLimits(int64(t.rows), int64(len(t.inputs)), 1); err != nil {
		return Part{}, err
	}
	if err := t.storeAside(); err != nil {
		return Part{}, err
	}
	p.Width, p.Height = t.arrangePixels()
	p.Shaped = p.Width > 0
	if !p.Shaped {
		p.Width, p.Height = len(t.inputs), 1
		if names := t.names(t.inputs); hasNames(names) {
			p.Columns = names
			p.Named = !isSeries(names)
		}
	}
	t.values.rearrange(len(t.stored), t.positions(t.inputs))
	p.Values = t.values
	return p, nil
}

// positions returns where columns are in a row of the values.
func (t *table) positions(columns []int) []int {
	byColumn := make([]int, t.width)
	for position, column := range t.stored {
		byColumn[column] = position
	}
	positions := make([]int, len(columns))
	for i, column := range columns {
		positions[i] = byColumn[column]
	}
	return positions
}

// storeAside fills in the columns that were set aside and have turned out to be inputs.
func (t *table) storeAside() error {
	for i, position := range t.positions(t.inputs) {
		c := t.aside[t.inputs[i]]
		if c == nil {
			continue
		}
		if c.words != nil {
			return t.notANumber(c.firstWord, t.inputs[i])
		}
		for row, value := range c.numbers {
			if err := t.values.put(row*len(t.stored)+position, []float32{float32(value)}); err != nil {
				return err
			}
		}
	}
	return nil
}

// readLabelColumn reads a text that has a label at the end of each row, perhaps under a heading.
func readLabelColumn(in *input, count int) ([]string, error) {
	text, err := newRows(in)
	if err != nil {
		return nil, err
	}
	var cells []cell
	for len(cells) <= count+1 {
		r, err := text.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(r.cells) > 2 {
			return nil, fmt.Errorf("line %d has %d columns, where a label is expected", r.line, len(r.cells))
		}
		label := strings.TrimSpace(r.cells[len(r.cells)-1])
		cells = append(cells, cell{label, r.line}.kept())
	}
	if len(cells) > count+1 {
		return nil, fmt.Errorf("there are more labels than the %d examples", count)
	}
	if len(cells) == count+1 {
		cells = cells[1:]
	}
	if err := checkLabelCount(int64(len(cells)), count); err != nil {
		return nil, err
	}
	var c column
	for _, cell := range cells {
		c.add(cell)
	}
	labels, line, err := c.labels()
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	return labels, nil
}
