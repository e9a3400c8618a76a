package mnist

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/quern/quern/mnist/internal/picture"
	"github.com/quern/quern/mnist/internal/reader"
)

// A Format is what a model knows of its training data, which is all it takes to treat new data alike.
type Format struct {
	Width, Height       int
	Table               bool
	Classes, ClassNames []string
	Scale               Scale
	Handwriting         bool // the images are [Images.Strokes]

	columns     []string
	labelColumn string
	low, high   []float32 // of all the values, or of each column
	hasPaper    bool
	framing     picture.Framing
	isFramed    bool // though not handwriting, the images keep to that framing
	trainedOn   provenance
	inherited   bool // the scale is an earlier model's
	unrecorded  bool // there is no scale, and values are rounded to bytes, as in format version 1
	unknown     bool // nor anything else: the data keeps the scale that it is loaded with
}

// Format describes the set's training part. Keep its [Format.Meta] in the model that is trained on it.
func (s *Set) Format() Format {
	f := s.measure()
	f.Classes, f.ClassNames = s.Classes, s.ClassNames
	f.labelColumn = s.labelColumn
	f.trainedOn = s.provenance()
	im := s.Train
	im.Scale = f.Scale
	f.Handwriting = im.Strokes()
	if f.Handwriting || f.hasPaper {
		bounds := image.Rect(0, 0, im.Width, im.Height)
		var some []*image.Gray
		for i := 0; i < im.Len(); i += 1 + im.Len()/sampled {
			some = append(some, &image.Gray{Pix: im.Image(i), Stride: im.Width, Rect: bounds})
		}
		f.framing, f.isFramed = picture.Measure(some)
	}
	return f
}

// Bounded returns f for a model whose inputs must be from 0 to 1, such as an RBM.
// A table's columns are scaled by their ranges, unless an earlier model set the scale.
// What lies outside is clipped.
func (f Format) Bounded() Format {
	if f.unrecorded {
		return f
	}
	if f.Table && !f.inherited {
		f.Scale = Scale{Offset: f.low}
		for i, low := range f.low {
			f.Scale.Span = append(f.Scale.Span, usableSpan(interval{low, f.high[i]}.span(), low))
		}
	}
	f.Scale.Clip = true
	return f
}

func (f Format) layout() reader.Layout {
	return reader.Layout{
		Width:       f.Width,
		Height:      f.Height,
		Columns:     f.columns,
		LabelColumn: f.labelColumn,
		Classes:     slices.Concat(f.Classes, f.ClassNames),
	}
}

func (f Format) shape() string {
	if f.Table {
		return fmt.Sprint(f.Width, " columns")
	}
	return fmt.Sprintf("images of %d×%d", f.Width, f.Height)
}

// inkOnPaper words the polarity of images whose scale has this span.
func inkOnPaper(span float32) string {
	if span < 0 {
		return darkOnLight
	}
	return lightOnDark
}

// String describes the data in a line, such as "images of 28×28 from 0 to 255, 10 classes (0, 1, …, 9)".
func (f Format) String() string {
	text := f.shape()
	if f.low != nil {
		text += fmt.Sprint(" from ", interval{slices.Min(f.low), slices.Max(f.high)})
	}
	if _, span := f.Scale.at(0); span < 0 {
		text += ", " + darkOnLight
	}
	switch {
	case len(f.Classes) == 0:
		return text + ", no labels"
	case f.labelColumn == reader.First || f.labelColumn == reader.Last:
		text += fmt.Sprintf(", labels in the %s column", f.labelColumn)
	case f.labelColumn != "":
		text += fmt.Sprintf(", labels in the column %.40q", f.labelColumn)
	}
	return fmt.Sprintf("%s, %d classes (%s)", text, len(f.Classes), f.someClasses())
}

func (f Format) someClasses() string {
	const most = 4
	var names []string
	for class := range f.Classes {
		if len(f.Classes) <= most || class < 2 || class == len(f.Classes)-1 {
			names = append(names, fmt.Sprintf("%.40s", f.Name(class)))
		} else if class == 2 {
			names = append(names, "…")
		}
	}
	return strings.Join(names, ", ")
}
