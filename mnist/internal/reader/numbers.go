package reader

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// number parses a finite number, with a point or a comma for its decimal mark.
func number(cell string) (value float64, ok bool) {
	if value, ok := smallInteger(cell); ok {
		return value, true
	}
	cell = strings.Replace(strings.TrimSpace(cell), ",", ".", 1)
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil && math.Abs(value) <= math.MaxFloat32
}

// smallInteger takes most cells of most images.
func smallInteger(cell string) (float64, bool) {
	if len(cell) == 0 || len(cell) > 3 {
		return 0, false
	}
	value := 0
	for i := range len(cell) {
		digit := cell[i] - '0'
		if digit > 9 {
			return 0, false
		}
		value = 10*value + int(digit)
	}
	return float64(value), true
}

func countNumbers(cells []string) (count int) {
	for _, cell := range cells {
		if _, ok := number(cell); ok {
			count++
		}
	}
	return count
}

// decimalMarks watches a file's numbers for a comma or a point that separates thousands.
type decimalMarks struct {
	mark        byte // 0 until one is seen
	first       cell
	commaIsSure bool // it cannot be one for thousands
}

const noThousands = "use one decimal mark, and none for thousands"

func (d *decimalMarks) add(number cell) error {
	at := max(strings.IndexByte(number.text, '.'), strings.IndexByte(number.text, ','))
	if at < 0 {
		return nil
	}
	if d.mark == 0 {
		d.mark = number.text[at]
		d.first = number.kept()
	}
	if number.text[at] != d.mark {
		return fmt.Errorf("%.20q does not go with %.20q in line %d; %s",
			number.text, d.first.text, d.first.line, noThousands)
	}
	if d.mark == ',' && !d.commaIsSure {
		whole := strings.TrimLeft(number.text[:at], " +-0")
		fraction := strings.TrimSpace(number.text[at+1:])
		d.commaIsSure = len(fraction) != 3 || whole == "" || len(whole) > 3
	}
	return nil
}

// check is for when all numbers have been added.
func (d *decimalMarks) check() error {
	if d.mark == ',' && !d.commaIsSure {
		return fmt.Errorf("line %d: the comma in %.20q is ambiguous; %s", d.first.line, d.first.text, noThousands)
	}
	return nil
}
