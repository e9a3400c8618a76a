package reader

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/quern/quern/mnist/internal/picture"
)

// An array is an IDX or NumPy array whose header has been read.
type array struct {
	element
	shape   []int64
	fortran bool // the first index varies fastest
	data    stream
}

// A geometry is an array's shape, read as examples.
type geometry struct {
	count, width, height int
	channels             int
	planar               bool // an image's channels lie one after another, not pixel by pixel
}

func (g geometry) stride() int { return g.width * g.height * g.channels }

// geometry reads the shape as rows, or as images that may have channels.
func (a *array) geometry() (geometry, error) {
	isChannels := func(length int64) bool { return length >= 1 && length <= 4 }
	var width, height int64
	channels := int64(1)
	planar := false
	s := a.shape
	switch {
	case a.isText():
		return geometry{}, errors.New("it holds words, not numbers")
	case len(s) == 2:
		width, height = s[1], 1
	case len(s) == 3:
		width, height = s[2], s[1]
	case len(s) == 4 && isChannels(s[3]) && s[1] != 1:
		width, height = s[2], s[1]
		channels = s[3]
	case len(s) == 4 && isChannels(s[1]):
		width, height = s[3], s[2]
		channels = s[1]
		planar = true
	default:
		return geometry{}, fmt.Errorf("an array of shape %v is neither rows nor images", s)
	}
	if err := checkLimits(s[0], width, height); err != nil {
		return geometry{}, err
	}
	if s[0]*width*height*channels > maxBytes {
		return geometry{}, fmt.Errorf("an array of shape %v has more than the limit of %d values", s, maxBytes)
	}
	return geometry{
		count:    int(s[0]),
		width:    int(width),
		height:   int(height),
		channels: int(channels),
		planar:   planar,
	}, nil
}

// checkPromise refuses a header that promises more than the file can hold.
func (a *array) checkPromise() error {
	size := float64(a.size)
	for _, length := range a.shape {
		size *= float64(length)
	}
	switch {
	case size <= float64(a.data.capacity):
		return nil
	case a.data.compressed:
		return fmt.Errorf("its header promises %.0f bytes: either it is truncated, or %w", size, errBomb)
	default:
		return errTruncated
	}
}

func (a *array) read(entries []byte) error {
	_, err := io.ReadFull(a.data, entries)
	a.toLittleEndian(entries)
	return err
}

// checkEnd is also what verifies a compressed file's checksum.
func (a *array) checkEnd() error {
	switch _, err := a.data.ReadByte(); {
	case err == nil:
		return errors.New("it is longer than its header says")
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}

// readExamples reads an array's values, and makes colour grey.
func (r Reader) readExamples(a *array) (Part, error) {
	g, err := a.geometry()
	if err != nil {
		return Part{}, err
	}
	if err := a.checkPromise(); err != nil {
		return Part{}, err
	}
	p := Part{Width: g.width, Height: g.height, Shaped: g.width > 1 && g.height > 1}
	if !p.Shaped {
		p.Width, p.Height = g.width*g.height, 1
	}
	p.Bytes = make([]byte, g.count*g.stride())
	switch {
	case a.fortran:
		err = a.readByColumns(&p.Values, g)
	case a.kind == 'u' && a.size == 1:
		err = a.read(p.Bytes)
	default:
		p.Bytes = p.Bytes[:0]
		err = a.readByRows(&p.Values, g)
	}
	if err == nil {
		err = a.checkEnd()
	}
	if err != nil || g.channels == 1 {
		return p, err
	}
	if g.channels >= 3 {
		r.notifyf(madeGrey)
	}
	p.Bytes = grey(p.Bytes, g, 0.5)
	p.Floats = grey(p.Floats, g, 0)
	return p, nil
}

func (a *array) readByRows(v *Values, g geometry) error {
	stored := make([]byte, g.stride()*a.size)
	row := make([]float32, g.stride())
	for i := range g.count {
		if err := a.read(stored); err != nil {
			return err
		}
		a.decode(row, stored, a.size)
		if err := v.lengthen((i + 1) * len(row)); err != nil {
			return err
		}
		if err := putExample(v, i, i*len(row), row); err != nil {
			return err
		}
	}
	return nil
}

// readByColumns takes an array in Fortran order, several columns at a time so that each example is visited less often.
func (a *array) readByColumns(v *Values, g geometry) error {
	stride := g.stride()
	columnSize := g.count * a.size
	atOnce := min(32, (stride+7)/8)
	stored := make([]byte, atOnce*columnSize)
	piece := make([]float32, atOnce)
	for first := 0; first < stride; first += atOnce {
		piece = piece[:min(atOnce, stride-first)]
		if err := a.read(stored[:len(piece)*columnSize]); err != nil {
			return err
		}
		for i := range g.count {
			a.decode(piece, stored[i*a.size:], columnSize)
			if err := putExample(v, i, i*stride+first, piece); err != nil {
				return err
			}
		}
	}
	v.rearrange(stride, fortranPositions(a.shape[1:]))
	return nil
}

// fortranPositions returns, for each entry of an array in C's order, where Fortran's order has it.
func fortranPositions(shape []int64) []int {
	positions := []int{0}
	step := 1
	for _, length := range shape {
		var longer []int
		for _, position := range positions {
			for i := range int(length) {
				longer = append(longer, position+i*step)
			}
		}
		positions = longer
		step *= int(length)
	}
	return positions
}

func putExample(v *Values, example, at int, values []float32) error {
	for _, value := range values {
		if !(value >= -math.MaxFloat32 && value <= math.MaxFloat32) {
			return fmt.Errorf("row %d (from 0) has %g, which is missing or too large for float32", example, value)
		}
	}
	return v.put(at, values)
}

// grey returns the images' brightness. A second or fourth channel is opacity, which counts only if nothing else varies.
func grey[V byte | float32](values []V, g geometry, rounding float64) []V {
	if values == nil {
		return nil
	}
	pixels := g.width * g.height
	pixelStep, channelStep := g.channels, 1
	if g.planar {
		pixelStep, channelStep = 1, pixels
	}
	greys := make([]V, 0, g.count*pixels)
	mix := func(red, green, blue int) {
		greys = greys[:0]
		for image := range slices.Chunk(values, g.stride()) {
			for at := 0; at < pixels*pixelStep; at += pixelStep {
				channel := func(c int) float64 { return float64(image[at+c*channelStep]) }
				greys = append(greys, V(picture.Brightness(channel(red), channel(green), channel(blue))+rounding))
			}
		}
	}
	if g.channels < 3 {
		mix(0, 0, 0)
	} else {
		mix(0, 1, 2)
	}
	hasOpacity := g.channels%2 == 0
	differs := func(v V) bool { return v != greys[0] }
	if hasOpacity && !slices.ContainsFunc(greys, differs) {
		opacity := g.channels - 1
		mix(opacity, opacity, opacity)
	}
	return greys
}
