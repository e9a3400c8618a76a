package mnist

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/quern/quern/mnist/internal/reader"
)

// spelling is the same for labels that mean one class. Case tells apart only short ones, such as a and A.
func spelling(label string) string {
	label = norm.NFC.String(label)
	if utf8.RuneCountInString(label) <= 2 {
		return label
	}
	return strings.ToLower(label)
}

// numberClasses returns the classes in order, each as it is first spelt, and every label's position among them.
func numberClasses(notify func(string), parts ...[]string) (classes []string, numbers map[string]int, err error) {
	numbers = map[string]int{}
	bySpelling := map[string]string{}
	for _, labels := range parts {
		for _, label := range labels {
			if _, seen := numbers[label]; seen {
				continue
			}
			numbers[label] = 0
			if class, seen := bySpelling[spelling(label)]; seen {
				notify(fmt.Sprintf("the labels %.40q and %.40q are taken for one class", class, label))
				continue
			}
			bySpelling[spelling(label)] = label
			if len(bySpelling) > reader.MaxClasses {
				return nil, nil, fmt.Errorf("more than the limit of %d different labels", reader.MaxClasses)
			}
		}
	}
	classes = slices.SortedFunc(maps.Values(bySpelling), compareLabels)
	for label := range numbers {
		numbers[label], _ = slices.BinarySearchFunc(classes, bySpelling[spelling(label)], compareLabels)
	}
	return classes, numbers, nil
}

// mentionRareClasses names a class that has one example where the others have many, as a misspelt label does,
// or says that all have few, as measurements do.
func (s *Set) mentionRareClasses(notify func(string)) {
	const many = 10
	counts := make([]int, len(s.Classes))
	for _, labels := range [][]int{s.Train.Labels, s.Test.Labels} {
		for _, label := range labels {
			counts[label]++
		}
	}
	lone := slices.Index(counts, 1)
	switch {
	case lone >= 0 && s.Train.Len() >= many*len(counts):
		notify(fmt.Sprintf("only one example has the label %.40q; check its spelling", s.Classes[lone]))
	case lone >= 0 && len(counts) > 2*many && s.Train.Len() < many/2*len(counts):
		notify(fmt.Sprintf("%d examples have %d different labels; each is learnt as a class, not as a quantity",
			s.Train.Len(), len(counts)))
	}
}

// compareLabels puts numbers in their own order, and words after them.
func compareLabels(a, b string) int {
	value := func(label string) int64 {
		if n, err := strconv.ParseInt(label, 10, 64); err == nil {
			return n
		}
		return math.MaxInt64
	}
	return cmp.Or(cmp.Compare(value(a), value(b)), cmp.Compare(a, b))
}

// Class returns a label's position in f.Classes, or −1. Case matters only in labels of one or two letters.
func (f Format) Class(label string) int {
	if class := slices.Index(f.Classes, label); class >= 0 {
		return class
	}
	same := func(other string) bool { return spelling(other) == spelling(label) }
	return max(slices.IndexFunc(f.Classes, same), slices.IndexFunc(f.ClassNames, same))
}

// Name returns what people call a class: its name if it has one, and otherwise its label.
func (f Format) Name(class int) string {
	if f.ClassNames != nil {
		return f.ClassNames[class]
	}
	return f.Classes[class]
}
