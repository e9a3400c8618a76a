package mnist

import (
	"iter"
	"slices"

	"github.com/quern/quern/internal/inputs"
	"github.com/quern/quern/kernels"
)

// Images are grey images of one size, or a table's rows. Their values are as the files have them: in Pixels if all
// are whole numbers from 0 to 255, and otherwise in Values.
type Images struct {
	Width, Height int
	Pixels        []byte // image after image, row after row
	Labels        []int  // positions in the set's Classes; nil if there are none
	Values        []float32
	Scale         Scale
}

// Len returns the number of images.
func (im Images) Len() int { return (len(im.Pixels) + len(im.Values)) / max(1, im.inputs()) }

func (im Images) inputs() int { return im.Width * im.Height }

// rowOf returns example i of values that may be nil.
func rowOf[V byte | float32](values []V, i, width int) []V {
	if values == nil {
		return nil
	}
	return values[i*width:][:width]
}

// raw returns the values of image i, and uses buffer if they are stored as bytes.
func (im Images) raw(i int, buffer []float32) []float32 {
	if im.Values != nil {
		return rowOf(im.Values, i, im.inputs())
	}
	kernels.Widen(buffer, rowOf(im.Pixels, i, im.inputs()), 1)
	return buffer
}

// sampled yields the indices of up to count images, evenly spread.
func (im Images) sampled(count int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < im.Len(); i += (im.Len() + count - 1) / count {
			if !yield(i) {
				return
			}
		}
	}
}

// eachSampled visits the values of the sampled images. They are good until the next visit.
func (im Images) eachSampled(count int, visit func(values []float32)) {
	buffer := make([]float32, im.inputs())
	for i := range im.sampled(count) {
		visit(im.raw(i, buffer))
	}
}

// Image returns image i from 0 to 255, with ink as high values. It is a rounded copy unless Pixels has it so.
func (im Images) Image(i int) []byte { return im.levels(i, nil) }

// levels is Image, into buffer if that is needed and not nil.
func (im Images) levels(i int, buffer []byte) []byte {
	if im.Values == nil && im.Scale.isPlain() {
		return rowOf(im.Pixels, i, im.inputs())
	}
	if buffer == nil {
		buffer = make([]byte, im.inputs())
	}
	offset, span := im.Scale.at(0)
	toLevels(buffer, rowOf(im.Pixels, i, im.inputs()), offset, 255/span)
	toLevels(buffer, rowOf(im.Values, i, im.inputs()), offset, 255/span)
	return buffer
}

func toLevels[V byte | float32](dst []byte, values []V, offset, gain float32) {
	const far = 1 << 20 // within every integer's reach
	for i, v := range values {
		level := float32((float32(v)-offset)*gain) + 0.5
		if level > far {
			level = far
		} else if level < -far {
			level = -far
		}
		dst[i] = byte(min(max(int32(level), 0), 255))
	}
}

// Slice returns images first to end−1, without copying them.
func (im Images) Slice(first, end int) Images {
	if im.Values != nil {
		im.Values = im.Values[first*im.inputs() : end*im.inputs()]
	} else {
		im.Pixels = im.Pixels[first*im.inputs() : end*im.inputs()]
	}
	if im.Labels != nil {
		im.Labels = im.Labels[first:end]
	}
	return im
}

func (im Images) clone() Images {
	im.Pixels = slices.Clone(im.Pixels)
	im.Values = slices.Clone(im.Values)
	im.Labels = slices.Clone(im.Labels)
	return im
}

// Strokes reports whether the images look like handwriting: thin ink inside an empty margin.
// Only such images keep their class when they are distorted.
func (im Images) Strokes() bool {
	const (
		smallest = 12
		faint    = 32
	)
	if im.Width < smallest || im.Height < smallest {
		return false
	}
	var ink, inkOnEdge, images int
	for i := 0; i < im.Len(); i += 1 + im.Len()/500 {
		images++
		for at, pixel := range im.Image(i) {
			if pixel <= faint {
				continue
			}
			ink++
			if im.isOnEdge(at) {
				inkOnEdge++
			}
		}
	}
	isThin := 3*ink < images*im.inputs()
	hasEmptyMargin := 10*inkOnEdge < images*2*(im.Width+im.Height)
	return isThin && hasEmptyMargin
}

func (im Images) isOnEdge(pixel int) bool {
	x, y := pixel%im.Width, pixel/im.Width
	return x == 0 || y == 0 || x == im.Width-1 || y == im.Height-1
}

// Scaled gives images to a network or an RBM. Their [Scale] takes them to 0–255, and they are then divided by Divisor.
// So with a Divisor of 255, any images run from 0 to 1, and a table's columns are standardised.
type Scaled struct {
	Images
	Divisor float32
}

func init() { inputs.Share[Scaled]() }

// Size returns the number of images and the pixels in each.
func (s Scaled) Size() (examples, width int) { return s.Len(), s.inputs() }

// Fill writes the listed images into the rows of dst.
func (s Scaled) Fill(dst kernels.Matrix[float32], examples []int) {
	for i, example := range examples {
		row := dst.Row(i)
		if s.Values == nil && s.Scale.isPlain() {
			kernels.Widen(row, s.Image(example), 1/s.Divisor)
		} else {
			s.Scale.apply(row, s.raw(example, row), s.Divisor)
		}
	}
}
