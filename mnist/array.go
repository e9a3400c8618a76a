package mnist

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
)

// An array is the numbers of an IDX or NumPy file, as they are stored.
type array struct {
	shape []int64
	kind  byte // u, i or f, as in NumPy
	size  int  // of an element, in bytes
	order binary.ByteOrder
	data  []byte
}

// readData reads the elements, which must be all that is left of at most capacity bytes.
func (a *array) readData(r io.Reader, capacity int64, compressed bool) error {
	size := float64(a.size)
	for _, length := range a.shape {
		size *= float64(length)
	}
	switch {
	case size > float64(capacity) && compressed:
		return fmt.Errorf("its header promises %.0f bytes: either it is truncated, or %w", size, errBomb)
	case size > float64(capacity):
		return errTruncated
	case size > math.MaxInt32:
		return fmt.Errorf("an array of %.0f bytes is more than the limit of 2 GiB", size)
	}
	a.data = make([]byte, int(size))
	if _, err := io.ReadFull(r, a.data); err != nil {
		return err
	}
	// Reaching the end is also what verifies a compressed file's checksum.
	if _, err := io.ReadFull(r, make([]byte, 1)); !errors.Is(err, io.EOF) {
		if err == nil {
			err = errors.New("it is longer than its header says")
		}
		return err
	}
	return nil
}

func (a *array) at(i int) float64 {
	var raw uint64
	switch element := a.data[i*a.size:]; a.size {
	case 1:
		raw = uint64(element[0])
	case 2:
		raw = uint64(a.order.Uint16(element))
	case 4:
		raw = uint64(a.order.Uint32(element))
	default:
		raw = a.order.Uint64(element)
	}
	switch unused := 64 - 8*a.size; {
	case a.kind == 'u':
		return float64(raw)
	case a.kind == 'i':
		return float64(int64(raw<<unused) >> unused)
	case a.size == 4:
		return float64(math.Float32frombits(uint32(raw)))
	default:
		return math.Float64frombits(raw)
	}
}

// imageShape reads the shape as images: flat, or rows of columns, perhaps with a single channel.
func (a *array) imageShape() (count, width, height int64, err error) {
	s := a.shape
	if len(s) == 4 && s[3] == 1 {
		s = s[:3]
	} else if len(s) == 4 && s[1] == 1 {
		s = []int64{s[0], s[2], s[3]}
	}
	switch len(s) {
	case 2:
		width, height = flatShape(s[1])
	case 3:
		width, height = s[2], s[1]
	default:
		return 0, 0, 0, fmt.Errorf("an array of shape %v is not grey images", a.shape)
	}
	return s[0], width, height, checkLimits(s[0], width, height)
}

// flatShape takes a row of pixels for a square if it can be one.
func flatShape(pixels int64) (width, height int64) {
	if side := int64(math.Sqrt(float64(pixels))); side*side == pixels {
		return side, side
	}
	return pixels, 1
}

// checkAsLabels refuses a shape that cannot label count images.
func (a *array) checkAsLabels(count int64) error {
	if len(a.shape) < 1 || len(a.shape) > 2 || len(a.shape) == 2 && (a.shape[1] < 1 || a.shape[1] > maxClasses) {
		return fmt.Errorf("an array of shape %v is not labels", a.shape)
	}
	if a.shape[0] != count {
		return fmt.Errorf("there are %d labels for %d images", a.shape[0], count)
	}
	return nil
}

// labels reads a vector, one-hot rows, or else the first column, where QMNIST has the class.
func (a *array) labels() ([]string, error) {
	labels := make([]string, a.shape[0])
	columns := len(a.data) / a.size / len(labels)
	hot := a.hotColumns(columns)
	for i := range labels {
		value := a.at(i * columns)
		if hot != nil {
			value = float64(hot[i])
		}
		if value != math.Trunc(value) || math.Abs(value) > math.MaxInt32 {
			return nil, fmt.Errorf("label %d is %g, not a class number", i, value)
		}
		labels[i] = strconv.Itoa(int(value))
	}
	return labels, nil
}

// hotColumns returns where each row has its single 1, or nil unless all rows are like that.
func (a *array) hotColumns(columns int) (hot []int) {
	for i := 0; i < len(a.data)/a.size && columns > 1; i++ {
		if value := a.at(i); value == 1 && len(hot) == i/columns {
			hot = append(hot, i%columns)
		} else if value != 0 {
			return nil
		}
	}
	if len(hot) != int(a.shape[0]) {
		return nil
	}
	return hot
}

// newPart joins images with their labels, which may be nil.
func newPart(images array, labels *array) (p part, err error) {
	count, width, height, err := images.imageShape()
	if err != nil {
		return part{}, err
	}
	p.Width, p.Height, p.Pixels = int(width), int(height), images.data
	if images.kind != 'u' || images.size != 1 || !beyondOne(images.data) {
		pixels := pixelWriter{pixels: make([]byte, 0, count*width*height)}
		for i := range cap(pixels.pixels) {
			if err := pixels.add(images.at(i)); err != nil {
				return part{}, fmt.Errorf("image %d: %w", i/(p.Width*p.Height), err)
			}
		}
		p.Pixels = pixels.pixels
	}
	if labels != nil {
		if err = labels.checkAsLabels(count); err == nil {
			p.labels, err = labels.labels()
		}
	}
	return p, err
}

func beyondOne(pixels []byte) bool {
	for _, pixel := range pixels {
		if pixel > 1 {
			return true
		}
	}
	return false
}

// A pixelWriter collects pixels that run from 0 to 255, or from 0 to 1 if none is larger.
type pixelWriter struct {
	pixels    []byte
	fullRange bool
}

func (w *pixelWriter) add(value float64) error {
	if !(value >= 0 && value <= 255) {
		return fmt.Errorf("the pixel %g is outside 0 to 255", value)
	}
	if value > 1 && !w.fullRange {
		w.fullRange = true
		for i, scaled := range w.pixels {
			w.pixels[i] = scaled / 128
		}
	}
	if !w.fullRange {
		value *= 255
	}
	w.pixels = append(w.pixels, byte(value+0.5))
	return nil
}
