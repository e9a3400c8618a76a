package reader

import (
	"fmt"
	"slices"
	"strings"
)

// A cell is a text with its place in the file.
type cell struct {
	text string
	line int
}

// kept returns a cell that outlasts its row.
func (c cell) kept() cell { return cell{strings.Clone(c.text), c.line} }

// A column keeps cells that may be words or numbers.
type column struct {
	numbers []float64 // by row; 0 where there is a word
	words   []string
	counts  map[entry]int // of each entry, until there are more than MaxClasses

	firstWord, firstNumber cell
	firstBad               cell // the first that cannot be a label
}

// An entry is a word, or else a number.
type entry struct {
	word   string
	number float64
}

func (e entry) label() (string, error) {
	if e.word != "" {
		return e.word, checkWord(e.word)
	}
	return className(e.number)
}

func parseEntry(text string) entry {
	if value, ok := number(text); ok {
		return entry{number: value}
	}
	return entry{word: strings.Clone(text)} // which lets go of the row
}

func (c *column) add(cell cell) (isNumber bool) {
	e := parseEntry(cell.text)
	first := &c.firstNumber
	if e.word != "" {
		first = &c.firstWord
		c.words = append(c.words, e.word)
	}
	if first.line == 0 {
		*first = cell.kept()
	}
	if c.firstBad.line == 0 {
		if _, err := e.label(); err != nil {
			c.firstBad = cell.kept()
		}
	}
	if c.counts == nil {
		c.counts = map[entry]int{}
	}
	if len(c.counts) <= MaxClasses {
		c.counts[e]++
	}
	c.numbers = append(c.numbers, e.number)
	return e.word == ""
}

// labels returns the entries as labels, or an error and its line.
func (c *column) labels() (labels []string, line int, err error) {
	if c.firstBad.line > 0 {
		_, err := parseEntry(c.firstBad.text).label()
		return nil, c.firstBad.line, err
	}
	if len(c.words) == len(c.numbers) {
		return c.words, 0, nil
	}
	if c.words != nil {
		odd, usual := c.firstWord, c.firstNumber
		if c.isWords() {
			odd, usual = usual, odd
		}
		const mixed = "the label %.20q does not go with %.20q in line %d: labels are all numbers or all words"
		return nil, odd.line, fmt.Errorf(mixed, odd.text, usual.text, usual.line)
	}
	labels = make([]string, len(c.numbers))
	for i, value := range c.numbers {
		labels[i], _ = className(value) // none is bad
	}
	return labels, 0, nil
}

func (c *column) isWords() bool { return 2*len(c.words) > len(c.numbers) }

// isRowNames reports whether the entries all differ, and are words or whole numbers. Unless the column is known
// to be spare, numbers must also lie as close together as those of rows do, even after shuffling and splitting.
func (c *column) isRowNames(isSpare bool) bool {
	for e, count := range c.counts {
		if count > 1 || !isClassNumber(e.number) {
			return false
		}
	}
	if c.words != nil {
		return c.isWords()
	}
	return isSpare || slices.Max(c.numbers)-slices.Min(c.numbers) < 2*float64(len(c.numbers))
}

// isWithin reports whether every entry is one of the classes.
func (c *column) isWithin(classes []string) bool {
	known := map[string]bool{}
	for _, class := range classes {
		known[strings.ToLower(class)] = true
	}
	for e := range c.counts {
		if label, err := e.label(); err != nil || !known[strings.ToLower(label)] {
			return false
		}
	}
	return true
}
