package reader

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
)

// fewRows can have a class each.
const fewRows = 30

var totalsRow = regexp.MustCompile(`(?i)^((grand )?totals?|sum|average|mean):?$`)

// dropRowNames leaves out a first column that only names the rows, whose order may give the labels away.
func (r Reader) dropRowNames(t *table) {
	c := t.aside[t.inputs[0]]
	if c == nil || len(t.inputs) < 2 {
		return
	}
	mayBeLabel := t.label == undecided
	spare := len(t.inputs) - r.Like.inputs()
	var isNames bool
	switch {
	case r.Like.inputs() == 0:
		isOnePerClass := mayBeLabel && t.rows <= fewRows && Side(len(t.inputs)-1) >= SmallestImage
		isNames = t.rows >= fewRows/2 && !isOnePerClass && c.isRowNames(false)
	case spare == 1 && mayBeLabel:
		isNames = t.rows >= fewRows/2 && !c.isWithin(r.Like.Classes) && c.isRowNames(false)
	case spare >= 1:
		isNames = c.isRowNames(true)
	}
	if !isNames {
		return
	}
	r.notifyf("column %d only names the rows, and is left out", t.inputs[0]+1)
	t.inputs = t.inputs[1:]
}

// takeLabels gives p the labels, if the table has any.
func (r Reader) takeLabels(t *table, p *Part) (err error) {
	if t.label == undecided {
		if t.label, err = r.chooseEnd(t); err != nil {
			return err
		}
		t.inputs = slices.DeleteFunc(t.inputs, func(column int) bool { return column == t.label })
	}
	if t.label == absent {
		return nil
	}
	var line int
	if p.Labels, line, err = t.aside[t.label].labels(); err != nil {
		return t.at(line, t.label, err)
	}
	last := p.Labels[t.rows-1]
	if totalsRow.MatchString(last) && slices.Index(p.Labels, last) == t.rows-1 && t.rows > fewRows/3 {
		return fmt.Errorf("its last row, %q, sums up the others and is no example; delete it", last)
	}
	if r.Label == "" && t.endsOneHotRun() {
		return fmt.Errorf("column %d and those beside it look like one-hot labels; put the class in one column",
			t.label+1)
	}
	switch {
	case t.heading != nil && t.heading[t.label] != "" && countNumbers(t.heading[t.label:t.label+1]) == 0:
		p.LabelColumn = t.heading[t.label]
	case t.label == t.width-1:
		p.LabelColumn = Last
	default:
		p.LabelColumn = First
	}
	return nil
}

// A chance is how well a column would do as the labels.
type chance int

const (
	impossible chance = iota
	unlikely
	likely
	sure // words cannot be inputs
)

// chooseEnd returns the first or the last column if only that one can be the labels, and absent if neither can.
func (r Reader) chooseEnd(t *table) (int, error) {
	count := len(t.inputs)
	if count < 2 || count == r.Like.inputs() {
		return absent, nil
	}
	first, last := t.inputs[0], t.inputs[count-1]
	chances := map[int]chance{first: t.chance(first), last: t.chance(last)}
	better := first
	if chances[last] > chances[first] {
		better = last
	}
	best := chances[better]
	tied := chances[first] == chances[last]
	switch {
	case count == r.Like.inputs()+1 && r.Like.Classes != nil:
		if end := r.expectedEnd(t, first, last, chances); end != undecided {
			return end, nil
		}
	case best < sure && r.labelsApart && Side(count-1) < SurestImage:
		return absent, nil
	case best < sure && Side(count) >= SurestImage, best < likely && Side(count) > 0:
		return absent, nil
	case best == impossible && Side(count-1) > 1:
		return first, nil // whose fault is then named
	case best == impossible, best == unlikely && !tied && t.rows > fewRows && t.aside[better].rarelyRepeats():
		return absent, nil
	}
	if tied && best == sure {
		word := t.aside[first].firstWord
		err := fmt.Errorf("%.20q is not a number, and the last column has words too", word.text)
		return 0, t.at(word.line, first, err)
	}
	if tied {
		return 0, errors.New("its first and last columns could both be the label; " +
			"say which with --label first, last or none")
	}
	return better, nil
}

// expectedEnd chooses by the training data's classes and layout, which works for a single row too.
func (r Reader) expectedEnd(t *table, first, last int, chances map[int]chance) int {
	firstFits := t.aside[first].isWithin(r.Like.Classes)
	lastFits := t.aside[last].isWithin(r.Like.Classes)
	firstScore := max(chances[first], unlikely)
	lastScore := max(chances[last], unlikely)
	switch {
	case firstFits && !lastFits && chances[last] < likely:
		return first
	case lastFits && !firstFits && chances[first] < likely:
		return last
	case r.Like.LabelColumn == First && (firstFits || firstScore >= lastScore):
		return first
	case r.Like.LabelColumn == Last && (lastFits || lastScore >= firstScore):
		return last
	case firstScore != lastScore:
		return undecided
	case t.aside[first].isBlankPixel() && !t.aside[last].isBlankPixel():
		return last
	case r.Like.LabelColumn == "" || t.aside[last].isBlankPixel():
		return first
	}
	return undecided
}

func (t *table) chance(column int) chance {
	c := t.aside[column]
	switch {
	case c.isWords():
		return sure
	case len(c.counts) < 2 || len(c.counts) > MaxClasses || c.isFractional():
		return impossible
	case c.rarelyRepeats() || c.isScattered():
		return unlikely
	case Side(len(t.inputs)-1) >= SmallestImage && (c.isBlankPixel() || t.reachesUsualPeak(c)):
		return unlikely
	}
	return likely
}

// isFractional allows for a few slips, which are then named as bad labels.
func (c *column) isFractional() bool {
	fractions := 0
	for _, value := range c.numbers {
		if !isClassNumber(value) {
			fractions++
		}
	}
	return fractions > len(c.numbers)/100
}

func (c *column) rarelyRepeats() bool { return 2*len(c.counts) > len(c.numbers) }

// isScattered reports whether there are many values, and several are too rare to be classes.
func (c *column) isScattered() bool {
	const (
		many    = 12
		rare    = 2
		several = 3
	)
	rareValues := 0
	for _, count := range c.counts {
		if count <= rare {
			rareValues++
		}
	}
	return len(c.counts) > many && rareValues >= several
}

// isBlankPixel reports whether four entries in five are a background's 0, −1 or 255, as in an image's corner.
func (c *column) isBlankPixel() bool {
	blank := max(c.counts[entry{number: 0}], c.counts[entry{number: -1}], c.counts[entry{number: 255}])
	return 5*blank >= 4*len(c.numbers)
}

// reachesUsualPeak reports whether c goes about as high as the median input does, as one pixel among others would.
func (t *table) reachesUsualPeak(c *column) bool {
	const sampled = 2000
	var peaks []float64
	for i, position := range t.positions(t.inputs) {
		if t.aside[t.inputs[i]] != nil {
			continue
		}
		peak := float32(math.Inf(-1))
		for row := 0; row < t.rows; row += 1 + t.rows/sampled {
			peak = max(peak, t.values.at(row*len(t.stored)+position))
		}
		peaks = append(peaks, float64(peak))
	}
	slices.Sort(peaks)
	own := slices.Max(c.numbers)
	return math.Abs(own-peaks[len(peaks)/2]) <= math.Abs(own)/10
}

// endsOneHotRun reports whether labels of 0 and 1 at a table's end are only one column of one-hot labels.
func (t *table) endsOneHotRun() bool {
	c := t.aside[t.label]
	if t.rows < fewRows || !c.isWithin([]string{"0", "1"}) || t.heading != nil && isLabelHeading(t.heading[t.label]) {
		return false
	}
	inwards := slices.Clone(t.inputs)
	if t.label == t.width-1 {
		slices.Reverse(inwards)
	}
	sums := slices.Clone(c.numbers)
	for i, position := range t.positions(inwards[:min(len(inwards), MaxClasses)]) {
		complete := 0
		for row := range sums {
			value := float64(t.values.at(row*len(t.stored) + position))
			if other := t.aside[inwards[i]]; other != nil {
				value = other.numbers[row]
			}
			sums[row] += value
			if sums[row] == 1 {
				complete++
			} else if sums[row] != 0 {
				return false
			}
		}
		// A blank row or two do not make them anything else.
		if i > 0 && 10*complete >= 9*t.rows {
			return true
		}
	}
	return false
}
