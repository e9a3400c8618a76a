package mnist

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/quern/quern/mnist/internal/picture"
	"github.com/quern/quern/mnist/internal/reader"
)

// The values of the metadata's polarity, and of its input_kind.
const (
	lightOnDark = "light on dark"
	darkOnLight = "dark on light"
	noPaper     = "none"

	imageKind = "image"
	tableKind = "table"
)

// A jsonValue is a type that the metadata keeps as JSON.
type jsonValue interface {
	int | bool | []string | []float32 | picture.Framing | provenance
}

func encode[V jsonValue](value V) string {
	text, _ := json.Marshal(value) // the numbers are finite
	return string(text)
}

// decode leaves value as it is if the key is missing.
func decode[V jsonValue](meta map[string]string, key string, value *V) error {
	if text, ok := meta[key]; ok && json.Unmarshal([]byte(text), value) != nil {
		return fmt.Errorf("its metadata has %.60q for %s", text, key)
	}
	return nil
}

// Meta returns f as entries for a model's metadata.
func (f Format) Meta() map[string]string {
	meta := map[string]string{
		"image_width":  encode(f.Width),
		"image_height": encode(f.Height),
		"labels":       encode(append([]string{}, f.Classes...)),
		"handwriting":  encode(f.Handwriting),
	}
	if f.unrecorded {
		return meta
	}
	offsets, spans := f.Scale.Steps(255)
	meta["input_offset"] = encode(offsets)
	meta["input_span"] = encode(spans)
	meta["input_clip"] = encode(f.Scale.Clip)
	meta["input_min"] = encode(f.low)
	meta["input_max"] = encode(f.high)
	meta["trained_on"] = encode(f.trainedOn)
	meta["input_kind"] = imageKind
	if f.Table {
		meta["input_kind"] = tableKind
	}
	meta["polarity"] = noPaper
	if f.hasPaper {
		meta["polarity"] = inkOnPaper(spans[0])
	}
	if f.Handwriting || f.isFramed {
		meta["framing"] = encode(f.framing)
	}
	if f.columns != nil {
		meta["columns"] = encode(f.columns)
	}
	if f.labelColumn != "" {
		meta["label_column"] = f.labelColumn
	}
	if f.ClassNames != nil {
		meta["label_names"] = encode(f.ClassNames)
	}
	return meta
}

// ParseFormat reads the metadata of a model with this many inputs and classes, which is 0 unless it is a classifier.
// It assumes MNIST's ways for whatever is missing. With no metadata, data is scaled as [Load] scales it.
func ParseFormat(meta map[string]string, inputs, classes int) (Format, error) {
	f := Format{Width: inputs, Height: 1, Table: meta["input_kind"] == tableKind, labelColumn: meta["label_column"]}
	if side := reader.Side(inputs); side > 0 && !f.Table {
		f.Width, f.Height = side, side
	}
	f.Handwriting = meta["handwriting"] != "false" && !f.Table
	f.unrecorded = meta["input_span"] == ""
	f.unknown = f.unrecorded && meta["handwriting"] == ""
	f.hasPaper = meta["polarity"] == lightOnDark || meta["polarity"] == darkOnLight || f.unrecorded && f.Handwriting
	err := errors.Join(
		decode(meta, "image_width", &f.Width),
		decode(meta, "image_height", &f.Height),
		decode(meta, "labels", &f.Classes),
		decode(meta, "label_names", &f.ClassNames),
		decode(meta, "columns", &f.columns),
		decode(meta, "input_offset", &f.Scale.Offset),
		decode(meta, "input_span", &f.Scale.Span),
		decode(meta, "input_min", &f.low),
		decode(meta, "input_max", &f.high),
		decode(meta, "trained_on", &f.trainedOn),
	)
	if err != nil {
		return Format{}, err
	}
	if f.Width < 1 || inputs%f.Width != 0 || inputs/f.Width != f.Height || f.Table && f.Height != 1 {
		return Format{}, errors.New("its image size does not fit its weights")
	}
	if meta["labels"] == "" {
		for class := range classes {
			f.Classes = append(f.Classes, strconv.Itoa(class))
		}
	}
	if f.Scale.Offset == nil {
		f.Scale.Offset = make([]float32, len(f.Scale.Span))
	}
	if len(f.Scale.Span) == 1 && len(f.Scale.Offset) == 1 {
		f.Scale = uniformScale(f.Scale.at(0))
	}
	f.framing = picture.MNISTFraming(f.Width, f.Height)
	f.isFramed = meta["framing"] != ""
	err = errors.Join(
		decode(meta, "input_clip", &f.Scale.Clip),
		decode(meta, "framing", &f.framing),
	)
	if err != nil {
		return Format{}, err
	}
	return f, f.check(classes)
}

func (f Format) check(classes int) error {
	inputs := f.Width * f.Height
	ranges := 1
	if f.Table {
		ranges = inputs
	}
	spans := f.Scale.Span
	spansFit := spans == nil || len(spans) == 1 || len(spans) == ranges
	switch {
	case classes > 0 && len(f.Classes) != classes || f.ClassNames != nil && len(f.ClassNames) != len(f.Classes):
		return errors.New("its labels do not fit its weights")
	case len(f.Scale.Offset) != len(spans) || !spansFit || slices.Contains(spans, 0):
		return errors.New("its input_offset and input_span do not fit its weights")
	case len(f.low) != len(f.high) || f.low != nil && len(f.low) != ranges:
		return errors.New("its input_min and input_max do not fit its weights")
	case f.columns != nil && len(f.columns) != inputs:
		return errors.New("its columns do not fit its weights")
	case !f.framing.IsSound() || !f.trainedOn.isSound():
		return errors.New("its framing or trained_on is out of range")
	}
	return nil
}
