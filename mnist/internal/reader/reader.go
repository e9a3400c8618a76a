// Package reader finds a data set's files and reads their values and labels as they are stored.
// What the values mean is left to package mnist.
package reader

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Limits on a data set. Each is checked before the memory for it is taken.
const (
	maxBytes    = 1 << 30   // values in one file, if all are bytes
	maxFloats   = 1<<29 - 1 // otherwise
	maxInputs   = 1 << 16   // in one example
	maxExamples = 1 << 24

	// MaxClasses is the most labels that a set may have.
	MaxClasses = 1000
)

// A square number of columns may be an image from the first of these sides, and most likely is one from the second.
const (
	SmallestImage = 4
	SurestImage   = 8
)

// These stand for a label column that is not given by its heading.
const (
	First = "first"
	Last  = "last"
	None  = "none"
)

const madeGrey = "the images are in colour, and are made grey"

// A Reader reads data sets.
type Reader struct {
	Label  string // a table's label column, if the user has named it
	Like   Layout // what the data is expected to be like, if that is known
	Notify func(message string)

	labelsApart bool // another file has labels for the one being read
}

// A Layout is what one file of a set says about the others.
type Layout struct {
	Width, Height int      // 0 if nothing is known
	Columns       []string // the inputs' headings, if they have any
	LabelColumn   string   // a heading, First or Last; empty unless the labels were in a table
	Classes       []string
}

func (l Layout) inputs() int { return l.Width * l.Height }

// A Part is the examples of one file, or of a pair with the labels apart.
type Part struct {
	Values
	Width, Height int
	Shaped        bool     // the file says that these are images; otherwise Height is 1
	Columns       []string // the inputs' headings, unless they only give places
	Named         bool     // and those are not just numbered, as p0 and p1 are
	Labels        []string
	LabelColumn   string
}

// Len returns the number of examples.
func (p Part) Len() int { return p.length() / max(1, p.Width*p.Height) }

func (p Part) layout() Layout {
	classes := map[string]bool{}
	layout := Layout{Width: p.Width, Height: p.Height, Columns: p.Columns, LabelColumn: p.LabelColumn}
	for _, label := range p.Labels {
		if !classes[label] {
			classes[label] = true
			layout.Classes = append(layout.Classes, label)
		}
	}
	return layout
}

func (p Part) equal(other Part) bool {
	return slices.Equal(p.Bytes, other.Bytes) &&
		slices.Equal(p.Floats, other.Floats) &&
		slices.Equal(p.Labels, other.Labels)
}

func (r Reader) notifyf(format string, args ...any) {
	if r.Notify != nil {
		r.Notify(fmt.Sprintf(format, args...))
	}
}

// Side returns the side of a square with this many pixels, or 0 if there is none.
func Side(pixels int) int {
	if side := int(math.Sqrt(float64(pixels))); side*side == pixels {
		return side
	}
	return 0
}

func checkLimits(count, width, height int64) error {
	switch {
	case count < 1 || width < 1 || height < 1:
		return errors.New("it holds no examples")
	case count > maxExamples:
		return fmt.Errorf("%d examples are more than the limit of %d", count, maxExamples)
	case width > maxInputs || height > maxInputs/width:
		return fmt.Errorf("examples of %d×%d are more than the limit of %d values", width, height, maxInputs)
	case count*width*height > maxBytes:
		return fmt.Errorf("%d examples of %d×%d are more than the limit of %d values in all",
			count, width, height, maxBytes)
	}
	return nil
}
