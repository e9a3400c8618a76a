package reader

import (
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// mostTitleRows is how many rows may come before the data.
	mostTitleRows = 100
	// sampledRows of data are compared with the rows above them.
	sampledRows = 12
)

var (
	labelHeadings = []string{"label", "labels", "class", "target", "digit", "y"}
	indexHeading  = regexp.MustCompile(`^(|index|imageid|unnamed: 0|(.*[ _])?id)$`)
	pixelHeading  = regexp.MustCompile(`^(?:pixel[ _]?(\d{1,5})|(\d{1,4})x(\d{1,4})|pixel[ _]?(\d{1,4})_(\d{1,4}))$`)

	errNoRows = errors.New("it has no rows of numbers between commas, semicolons, tabs or spaces; " +
		"only the labels may be words")
)

// readTop returns a table's heading, which is nil if it has none, and its first rows of data.
func readTop(text *rows) (heading []string, data []row, err error) {
	top, err := readUntilData(text)
	if err != nil {
		return nil, nil, err
	}
	width := usualWidth(top)
	if width == 0 {
		return nil, nil, errNoRows
	}
	isWide := func(r row) bool { return 2*len(r.cells) > width }
	first := slices.IndexFunc(top, func(r row) bool { return isWide(r) && r.isNumeric() })
	isFull := func(r row) bool { return len(r.cells) == width }
	// Under a heading, a row with few numbers is bad data, and must not pass for a title.
	for first > 1 && isFull(top[first-2]) && isFull(top[first-1]) && countNumbers(top[first-1].cells) > 0 {
		first--
	}
	for _, r := range top[:first] {
		if isWide(r) && (heading == nil || isBetterHeading(r.cells, heading)) {
			heading = r.cells
		}
	}
	if len(heading) < width && first+1 < len(top) && isNumericHeading(top[first].cells, top[first+1:]) {
		heading = top[first].cells
		first++
	}
	return tidied(heading), top[first:], nil
}

func readUntilData(text *rows) (top []row, err error) {
	var numeric, cells int
	for numeric < sampledRows && len(top) < mostTitleRows+sampledRows && cells < 16*maxCells {
		r, err := text.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if r.isNumeric() {
			numeric++
		}
		top = append(top, r.kept())
		cells += len(r.cells)
	}
	return top, nil
}

// isNumeric reports whether at least half of a row's cells are numbers, apart from the empty ones.
func (r row) isNumeric() bool {
	filled := len(slices.DeleteFunc(slices.Clone(r.cells), isBlank))
	return filled > 1 && 2*countNumbers(r.cells) >= filled
}

// usualWidth returns the commonest number of cells in the numeric rows, or 0 if there are none.
func usualWidth(rows []row) (width int) {
	counts := map[int]int{}
	for _, r := range rows {
		if !r.isNumeric() {
			continue
		}
		counts[len(r.cells)]++
		if counts[len(r.cells)] >= counts[width] {
			width = len(r.cells)
		}
	}
	return width
}

// isBetterHeading prefers a later row, unless it says less, as a row of units does.
func isBetterHeading(later, earlier []string) bool {
	hasLabel := slices.ContainsFunc(earlier, isLabelHeading)
	if hasLabel != slices.ContainsFunc(later, isLabelHeading) {
		return !hasLabel
	}
	distinct := func(cells []string) int { return len(slices.Compact(slices.Sorted(slices.Values(cells)))) }
	return distinct(later) >= distinct(earlier)
}

// isNumericHeading knows a heading that is mostly numbers by a word for the labels, or by the numbers' equal steps.
func isNumericHeading(cells []string, below []row) bool {
	const surelyCounted = 8
	isAboveNumber := func(i int) bool { return i < len(below[0].cells) && countNumbers(below[0].cells[i:i+1]) == 1 }
	for i, cell := range cells {
		// A y above words is one of them.
		if isLabelHeading(cell) && (len(cell) > 1 || isAboveNumber(i)) {
			return true
		}
	}
	// The labels' column, and an index before it, need not be counted.
	last := len(cells)
	for _, counted := range [][]string{cells, cells[1:], cells[:last-1], cells[1 : last-1], cells[min(2, last):]} {
		start, step, ok := progression(counted)
		if ok && len(counted) >= surelyCounted {
			return true
		}
		if ok && step == 1 && start <= 1 && len(counted) >= last-2 && standsOut(cells, below) {
			return true
		}
	}
	return false
}

// progression reports whether there are at least three cells, and they are numbers that rise in equal steps.
func progression(cells []string) (start, step float64, ok bool) {
	if len(cells) < 3 || countNumbers(cells) < len(cells) {
		return 0, 0, false
	}
	start, _ = number(cells[0])
	second, _ := number(cells[1])
	step = second - start
	for i, cell := range cells {
		if value, _ := number(cell); math.Abs(value-start-float64(i)*step) > step/100 {
			return 0, 0, false
		}
	}
	return start, step, step > 0
}

// standsOut reports whether two cells, or one that should be a word, are unlike those in the rows below.
func standsOut(cells []string, below []row) bool {
	outside := 0
	for i, cell := range cells {
		value, isNumber := number(cell)
		low, high := math.Inf(1), math.Inf(-1)
		for _, r := range below {
			if i >= len(r.cells) {
				continue
			}
			if other, ok := number(r.cells[i]); ok {
				low, high = min(low, other), max(high, other)
			}
		}
		if isNumber != (low <= high) {
			return true
		}
		if isNumber && (value < low || value > high) {
			outside++
		}
	}
	return outside >= 2 && len(below) >= sampledRows-1
}

// tidied drops the spaces around headings, and the # that numpy.savetxt puts first.
func tidied(heading []string) (names []string) {
	for i, cell := range heading {
		if i == 0 && strings.HasPrefix(cell, "# ") {
			cell = cell[1:]
		}
		names = append(names, strings.ToValidUTF8(strings.Join(strings.Fields(cell), " "), "\uFFFD"))
	}
	return names
}

func isLabelHeading(name string) bool {
	return slices.Contains(labelHeadings, strings.ToLower(strings.TrimSpace(name)))
}

func isIndexHeading(name string) bool {
	return name == "#" || indexHeading.MatchString(strings.ToLower(name))
}

// placeOf returns the number in a heading like pixel12, the row and column in one like 3x4 or pixel_3_4, or nil.
func placeOf(name string) (place []int) {
	for _, digits := range pixelHeading.FindStringSubmatch(strings.ToLower(name)) {
		if number, err := strconv.Atoi(digits); err == nil {
			place = append(place, number)
		}
	}
	return place
}

// isSeries reports whether there are several names, and they differ only in their numbers, as p0 and p1 do.
func isSeries(names []string) bool {
	letters := func(name string) string {
		return strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' {
				return -1
			}
			return r
		}, strings.ToLower(name))
	}
	differs := func(name string) bool {
		return letters(name) != letters(names[0]) || letters(name) == strings.ToLower(name)
	}
	return len(names) > 1 && !slices.ContainsFunc(names, differs)
}
