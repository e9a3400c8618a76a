package reader

import (
	"fmt"
	"slices"
	"strings"
)

// undecided stands for a label column that only the values can tell, and absent for none.
const (
	undecided = -2
	absent    = -1
)

// A plan is what a table's heading, the user and the expected layout say about its columns.
type plan struct {
	heading []string // nil if there is none
	width   int
	inputs  []int // the columns that are inputs, or while label is undecided, that may be
	label   int
	matched bool // inputs are the expected ones, by name and in their order
}

func (r Reader) newPlan(heading []string, data []row) (plan, error) {
	p := plan{heading: heading, width: usualWidth(data)}
	if p.width == 0 {
		p.width = len(heading)
	}
	switch {
	case heading == nil:
	case len(heading) == p.width+1 && heading[0] == "#": // numpy.savetxt's, between spaces
		p.heading = heading[1:]
	case len(heading) == p.width-1: // R leaves its row names without a heading
		p.heading = append([]string{""}, heading...)
	case len(heading) < p.width:
		p.heading = nil // a title
	default:
		p.width = len(heading)
	}
	// A spreadsheet's table need not start in its first column.
	first := 0
	for first < p.width-1 && isBlankColumn(data, first) {
		first++
	}
	if p.heading != nil && isIndexHeading(p.heading[first]) && !r.expects(p.heading[first]) {
		first++
	}
	for column := first; column < p.width; column++ {
		p.inputs = append(p.inputs, column)
	}
	if len(p.inputs) == 0 {
		return plan{}, errNoRows
	}
	var err error
	if p.label, err = r.findLabel(p); err != nil {
		return plan{}, err
	}
	p.inputs = slices.DeleteFunc(p.inputs, func(column int) bool { return column == p.label })
	err = r.matchColumns(&p)
	return p, err
}

func isBlankColumn(data []row, column int) bool {
	isFilled := func(r row) bool { return column < len(r.cells) && !isBlank(r.cells[column]) }
	return !slices.ContainsFunc(data, isFilled)
}

// expects reports whether a heading is that of an input or of the labels.
func (r Reader) expects(name string) bool {
	same := func(other string) bool { return other != "" && strings.EqualFold(name, other) }
	return same(r.Label) || same(r.Like.LabelColumn) || slices.ContainsFunc(r.Like.Columns, same)
}

// named returns the column with this heading, or absent.
func (p plan) named(name string) int {
	return slices.IndexFunc(p.heading, func(other string) bool { return name != "" && strings.EqualFold(name, other) })
}

func (p plan) names(columns []int) (names []string) {
	if p.heading == nil {
		return nil
	}
	for _, column := range columns {
		names = append(names, p.heading[column])
	}
	return names
}

func (r Reader) findLabel(p plan) (int, error) {
	first, last := p.inputs[0], p.inputs[len(p.inputs)-1]
	onlyInputs := len(p.inputs) == r.Like.inputs() // as in a competition's test file
	given := p.named(r.Label)
	switch {
	case r.Label == None:
		return absent, nil
	case r.Label == "":
		return r.labelByHeading(p)
	case given != absent && r.Label != First && r.Label != Last:
		return given, nil
	case onlyInputs:
		return absent, nil
	case r.Label == First:
		return first, nil
	case r.Label == Last:
		return last, nil
	case p.heading == nil:
		return 0, fmt.Errorf("--label is %q, but the file has no heading; give first or last", r.Label)
	}
	return 0, fmt.Errorf("--label is %q, but the columns are %s", r.Label, listed(p.heading))
}

func (r Reader) labelByHeading(p plan) (int, error) {
	expected := r.Like.LabelColumn
	if column := p.named(expected); column != absent && expected != First && expected != Last {
		return column, nil
	}
	if p.heading == nil {
		return undecided, nil
	}
	found := slices.DeleteFunc(slices.Clone(p.inputs), func(column int) bool {
		return !isLabelHeading(p.heading[column]) || r.expects(p.heading[column])
	})
	// A y may be a coordinate.
	if len(found) > 1 || p.named("x") != absent {
		found = slices.DeleteFunc(found, func(column int) bool { return column == p.named("y") })
	}
	names := p.names(p.inputs)
	last := len(p.inputs) - 1
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return 0, fmt.Errorf("the columns %s may each be the label; choose with --label NAME", listed(p.names(found)))
	case isSeries(names) && placeOf(names[0]) != nil:
		return absent, nil
	case isSeries(names) || last < 4:
		return undecided, nil
	case isSeries(names[1:]):
		return p.inputs[0], nil
	case isSeries(names[:last]):
		return p.inputs[last], nil
	}
	return undecided, nil
}

// matchColumns takes the expected inputs by name, if both sides have names. Images fall back on the columns' order.
func (r Reader) matchColumns(p *plan) error {
	if r.Like.Columns == nil || !hasNames(p.names(p.inputs)) {
		return nil
	}
	byName := map[string][]int{}
	for _, column := range p.inputs {
		name := strings.ToLower(p.heading[column])
		byName[name] = append(byName[name], column)
	}
	var matched []int
	for _, name := range r.Like.Columns {
		key := strings.ToLower(name)
		columns := byName[key]
		if len(columns) == 0 && r.Like.Height > 1 {
			return nil
		}
		if len(columns) == 0 {
			return fmt.Errorf("it has no column %q, which the training data has; its columns are %s",
				name, listed(p.heading))
		}
		matched = append(matched, columns[0])
		byName[key] = columns[1:]
	}
	isMatched := func(column int) bool { return !slices.Contains(byName[strings.ToLower(p.heading[column])], column) }
	others := slices.DeleteFunc(p.inputs, isMatched)
	if p.label == undecided {
		p.label = absent
		if len(others) == 1 && r.Like.Classes != nil {
			p.label = others[0]
			others = nil
		}
	}
	if len(others) > 0 {
		r.notifyf("columns that the training data lacks are left out: %s", listed(p.names(others)))
	}
	p.inputs = matched
	p.matched = true
	return nil
}

// hasNames reports whether headings say more than where their columns are.
func hasNames(names []string) bool {
	if len(names) > 3 {
		_, step, counted := progression(names[1 : len(names)-1])
		return !counted || step != 1
	}
	return countNumbers(names) < len(names)
}

// arrangePixels puts the inputs where headings such as pixel12 or 3x4 say that they belong.
// It returns the image's size, which is 0×0 without such headings.
func (p *plan) arrangePixels() (width, height int) {
	if p.heading == nil {
		return 0, 0
	}
	places := map[int][]int{}
	for _, column := range p.inputs {
		places[column] = placeOf(p.heading[column])
		if places[column] == nil {
			return 0, 0
		}
	}
	slices.SortStableFunc(p.inputs, func(a, b int) int { return slices.Compare(places[a], places[b]) })
	count := len(p.inputs)
	first, last := places[p.inputs[0]], places[p.inputs[count-1]]
	if len(first) == 2 && len(last) == 2 {
		width, height = last[1]-first[1]+1, last[0]-first[0]+1
	}
	side := Side(count)
	switch {
	case width*height == count:
		return width, height
	case side > 0:
		return side, side
	}
	return count, 1
}

// listed quotes the first and last few names.
func listed(names []string) string {
	const atEachEnd = 5
	var quoted []string
	for i, name := range names {
		if i < atEachEnd || i >= len(names)-atEachEnd {
			quoted = append(quoted, fmt.Sprintf("%.40q", name))
		} else if i == atEachEnd {
			quoted = append(quoted, "…")
		}
	}
	return strings.Join(quoted, ", ")
}
