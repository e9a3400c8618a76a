// Package mnist loads MNIST and data sets like it, from images to tables, and distorts images for training.
// A [Format] records what a model's data was like, and brings other data and people's own pictures to that form.
package mnist

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/quern/quern/mnist/internal/reader"
)

// A Set is a data set. Test is empty if the data has only one part. Both parts have the training part's [Scale].
type Set struct {
	Name        string
	Train, Test Images
	Classes     []string // the labels as the files have them, in order; nil if there are none
	ClassNames  []string // what those labels stand for; nil except in Fashion-MNIST
	Table       bool     // the examples are rows of unlike columns, and their Height is 1

	columns       []string
	labelColumn   string
	shaped, named bool    // the files say that these are images, or name their columns
	heldOut       []int   // the rows of the only part that have become Test
	earlier       *Format // of the model that the set was loaded to go on with
}

// Load reads a data set. source is mnist or fashion, which are fetched into the user's cache folder once, or a folder
// or file of IDX, npz, npy or CSV data or of pictures. notify, if set, is told of each fetch and each conversion.
func Load(ctx context.Context, source string, notify func(message string)) (*Set, error) {
	return Loader{Notify: notify}.Load(ctx, source)
}

// A Loader reads data sets with options.
type Loader struct {
	// Label is a CSV file's label column: a heading, first, last or none. By default the file must make it clear.
	Label string
	// Notify, if set, is told of each fetch and each conversion.
	Notify func(message string)
	// Training has [Loader.LoadFor] take a source's training part in place of its test part.
	Training bool
}

// Load is the function [Load].
func (l Loader) Load(ctx context.Context, source string) (*Set, error) {
	return l.load(ctx, source, reader.Layout{}, (*Set).takeOwnScale)
}

// LoadFor reads data for a model. The set's Test is the source's test part, or all of it if it has only one,
// with the columns, units and polarity of the model's training data. Its Train is empty.
func (l Loader) LoadFor(ctx context.Context, source string, f Format) (*Set, error) {
	return l.load(ctx, source, f.layout(), func(s *Set, notify func(string)) error {
		if f.unknown {
			if err := s.takeOwnScale(notify); err != nil {
				return err
			}
			f.Scale = s.Train.Scale
		}
		if s.Test.Len() == 0 || l.Training {
			s.Test = s.Train
		}
		s.Train = Images{}
		if err := f.conform(&s.Test, "the model", notify); err != nil {
			return err
		}
		s.Use(f)
		return nil
	})
}

func (l Loader) load(ctx context.Context, source string, like reader.Layout,
	scale func(*Set, func(string)) error) (*Set, error) {
	notify := l.notifier()
	train, test, err := l.read(ctx, source, like, notify)
	if err != nil {
		return nil, err
	}
	set, err := newSet(source, train, test, notify)
	if err == nil {
		err = scale(set, notify)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return set, nil
}

func (s *Set) takeOwnScale(notify func(string)) error {
	s.mentionRareClasses(notify)
	s.chooseKind()
	format := s.measure()
	if s.Test.Len() > 0 {
		if err := format.conform(&s.Test, "the training part", notify); err != nil {
			return fmt.Errorf("in the test part, %w", err)
		}
	}
	s.Use(format)
	return nil
}

// notifier says each thing once, though both parts of a set may give cause.
func (l Loader) notifier() func(string) {
	said := map[string]bool{}
	return func(message string) {
		if l.Notify != nil && !said[message] {
			said[message] = true
			l.Notify(message)
		}
	}
}

// read returns a train part that is not empty, and a test part only if that can be scored like it.
func (l Loader) read(ctx context.Context, source string, like reader.Layout,
	notify func(string)) (train, test reader.Part, err error) {
	if p, isPublished := publishedSets[source]; isPublished {
		cache, err := os.UserCacheDir()
		if err != nil {
			return train, test, fmt.Errorf("no folder to keep %s in: %w", source, err)
		}
		return p.read(ctx, filepath.Join(cache, "quern", source), notify)
	}
	r := reader.Reader{Label: l.Label, Like: like, Notify: notify}
	train, test, err = r.Read(source)
	switch {
	case train.Len() == 0:
		return test, reader.Part{}, err
	case train.Labels != nil && test.Labels == nil: // as in a competition
		return train, reader.Part{}, err
	}
	return train, test, err
}

func newSet(name string, train, test reader.Part, notify func(string)) (*Set, error) {
	classes, numbers, err := numberClasses(notify, train.Labels, test.Labels)
	if err != nil {
		return nil, err
	}
	images := func(p reader.Part) Images {
		im := Images{Width: p.Width, Height: p.Height, Pixels: p.Bytes, Values: p.Floats}
		if p.Labels != nil {
			im.Labels = make([]int, len(p.Labels))
		}
		for i, label := range p.Labels {
			im.Labels[i] = numbers[label]
		}
		return im
	}
	set := &Set{
		Name:        name,
		Train:       images(train),
		Test:        images(test),
		Classes:     classes,
		columns:     train.Columns,
		labelColumn: cmp.Or(train.LabelColumn, test.LabelColumn),
		shaped:      train.Shaped,
		named:       train.Named,
	}
	if names := publishedNames(set.Train.Labels); len(names) == len(classes) {
		set.ClassNames = names
	}
	return set, nil
}

// Use gives both parts a format's size and scale. They must have its columns and units already,
// as they do if it was made from this set.
func (s *Set) Use(f Format) {
	s.Table = f.Table
	for _, im := range []*Images{&s.Train, &s.Test} {
		if im.Len() == 0 {
			continue
		}
		if f.unrecorded && !f.unknown && (im.Values != nil || !im.Scale.isPlain()) {
			im.roundToBytes()
		}
		im.Width, im.Height = f.Width, f.Height
		im.Scale = f.Scale
	}
}
