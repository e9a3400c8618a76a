package reader

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// longestLabel is the most bytes in an array's entry of text.
const longestLabel = 4096

// checkAsLabels refuses a shape that cannot label count examples.
func (a *array) checkAsLabels(count int) error {
	isMatrix := len(a.shape) == 2 && a.shape[1] >= 1 && a.shape[1] <= MaxClasses
	if len(a.shape) != 1 && !isMatrix || a.isText() && (a.size > longestLabel || isMatrix && a.shape[1] > 1) {
		return fmt.Errorf("an array of shape %v is not labels", a.shape)
	}
	return checkLabelCount(a.shape[0], count)
}

func checkLabelCount(labels int64, examples int) error {
	if labels != int64(examples) {
		return fmt.Errorf("there are %d labels for %d examples", labels, examples)
	}
	return nil
}

// readLabels reads a vector of words or class numbers, or one-hot rows.
// With classFirst, rows may instead be a class and other facts, as QMNIST's are.
func (a *array) readLabels(count int, classFirst bool) ([]string, error) {
	if err := a.checkAsLabels(count); err != nil {
		return nil, err
	}
	if err := a.checkPromise(); err != nil {
		return nil, err
	}
	m := labelMatrix{array: a, rows: count, columns: 1}
	if len(a.shape) == 2 {
		m.columns = int(a.shape[1])
	}
	if int64(m.rows)*int64(m.columns)*int64(a.size) > math.MaxInt32 {
		return nil, fmt.Errorf("labels of shape %v are more than the limit of 2 GiB", a.shape)
	}
	m.entries = make([]byte, m.rows*m.columns*a.size)
	if err := a.read(m.entries); err != nil {
		return nil, err
	}
	if err := a.checkEnd(); err != nil {
		return nil, err
	}
	label := m.classNumber
	if a.isText() {
		label = m.word
	} else if m.columns > 1 && (!classFirst || m.looksOneHot()) {
		label = m.hotColumn
	}
	labels := make([]string, count)
	for i := range labels {
		var err error
		if labels[i], err = label(i); err != nil {
			return nil, fmt.Errorf("row %d (from 0) of the labels: %w", i, err)
		}
	}
	return labels, nil
}

type labelMatrix struct {
	*array
	rows, columns int
	entries       []byte
}

func (m labelMatrix) at(row, column int) float64 {
	if m.fortran {
		return m.number(m.entries[(column*m.rows+row)*m.size:])
	}
	return m.number(m.entries[(row*m.columns+column)*m.size:])
}

func (m labelMatrix) word(row int) (string, error) {
	word := m.text(m.entries[row*m.size:])
	return word, checkWord(word)
}

func (m labelMatrix) classNumber(row int) (string, error) { return className(m.at(row, 0)) }

// looksOneHot reports whether all entries are from 0 to 1, and not only the first column has any.
func (m labelMatrix) looksOneHot() bool {
	beyondFirst := false
	for row := range m.rows {
		for column := range m.columns {
			value := m.at(row, column)
			if value < 0 || value > 1 {
				return false
			}
			beyondFirst = beyondFirst || column > 0 && value > 0
		}
	}
	return beyondFirst
}

func (m labelMatrix) hotColumn(row int) (string, error) {
	var hot, ones int
	for column := range m.columns {
		switch value := m.at(row, column); {
		case value == 1:
			hot = column
			ones++
		case value != 0:
			return "", fmt.Errorf("it has %g, but one-hot labels have only 0 and 1", value)
		}
	}
	if ones != 1 {
		return "", fmt.Errorf("it has %d ones, but a one-hot label has exactly one", ones)
	}
	return strconv.Itoa(hot), nil
}

func isClassNumber(value float64) bool {
	return value == math.Trunc(value) && math.Abs(value) <= math.MaxInt32
}

func className(value float64) (string, error) {
	if !isClassNumber(value) {
		return "", fmt.Errorf("the label %g is not a class number", value)
	}
	return strconv.Itoa(int(value)), nil
}

func checkWord(label string) error {
	switch {
	case label == "":
		return errNoLabel
	case strings.ContainsRune(label, utf8.RuneError): // which any invalid byte becomes
		return fmt.Errorf("the label %.20q is not UTF-8 text; save the file as UTF-8", label)
	}
	return nil
}

var errNoLabel = errors.New("the label is missing")
