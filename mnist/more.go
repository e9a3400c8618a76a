package mnist

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// LoadMore reads data for more training of a model. Both parts get the columns, units and polarity of the model's
// data, and the set keeps the model's scale, also in its [Set.Format]. If it has any of the model's classes,
// its Classes are all of those in their order, and then any new ones.
func (l Loader) LoadMore(ctx context.Context, source string, f Format) (*Set, error) {
	return l.load(ctx, source, f.layout(), func(s *Set, notify func(string)) error {
		if f.unknown {
			if err := s.takeOwnScale(notify); err != nil {
				return err
			}
			f.Scale = s.Train.Scale
			train := s.Train // it keeps its own shape
			s.joinClasses(f, notify)
			return f.conform(&train, "the model", notify)
		}
		s.mentionRareClasses(notify)
		for _, part := range []*Images{&s.Train, &s.Test} {
			if part.Len() == 0 {
				continue
			}
			if err := f.conform(part, "the model", notify); err != nil {
				return err
			}
		}
		s.Use(f)
		s.earlier = &f
		s.joinClasses(f, notify)
		return nil
	})
}

// joinClasses numbers the set's classes as the model does, unless they have none in common.
func (s *Set) joinClasses(f Format, notify func(string)) {
	if !slices.ContainsFunc(s.Classes, func(label string) bool { return f.Class(label) >= 0 }) {
		return
	}
	classes := slices.Clone(f.Classes)
	numbers := make([]int, len(s.Classes))
	for i, label := range s.Classes {
		numbers[i] = f.Class(label)
		if numbers[i] < 0 {
			numbers[i] = len(classes)
			classes = append(classes, label)
		}
	}
	added := classes[len(f.Classes):]
	if len(added) > 0 {
		notify(fmt.Sprintf("the model gains classes for the labels %.200s", strings.Join(added, ", ")))
	}
	s.ClassNames = s.joinedNames(f, classes, numbers)
	s.Classes = classes
	for _, labels := range [][]int{s.Train.Labels, s.Test.Labels} {
		for i, label := range labels {
			labels[i] = numbers[label]
		}
	}
}

// joinedNames prefers the set's names to the model's. A published set that has none means its labels as they are.
func (s *Set) joinedNames(f Format, classes []string, numbers []int) []string {
	_, isPublished := publishedSets[s.Name]
	if s.ClassNames == nil && (f.ClassNames == nil || isPublished) {
		return nil
	}
	names := slices.Clone(classes)
	copy(names, f.ClassNames)
	for i, name := range s.ClassNames {
		names[numbers[i]] = name
	}
	return names
}

// inherit gives what was measured on new data the scale of the model that goes on with it, and the range of both.
func (f *Format) inherit(earlier Format) {
	f.Scale = earlier.Scale
	f.inherited = true
	f.hasPaper = f.hasPaper && earlier.hasPaper
	if earlier.columns != nil {
		f.columns = earlier.columns
	}
	for i := range earlier.low {
		f.low[i] = min(f.low[i], earlier.low[i])
		f.high[i] = max(f.high[i], earlier.high[i])
	}
}
