package reader

import (
	"fmt"
	"slices"

	"github.com/quern/quern/kernels"
)

// Values are numbers, which are kept as Bytes for as long as all are whole and from 0 to 255, and then as Floats.
type Values struct {
	Bytes  []byte
	Floats []float32
}

var errTooManyFloats = fmt.Errorf("it has more than the limit of %d values, which holds unless all are bytes",
	maxFloats)

func (v Values) length() int { return len(v.Bytes) + len(v.Floats) }

func (v Values) at(i int) float32 {
	if v.Floats != nil {
		return v.Floats[i]
	}
	return float32(v.Bytes[i])
}

// room returns how many values fit without new memory.
func (v Values) room() int { return cap(v.Bytes) + cap(v.Floats) }

// reserve makes room. Unlike append, make does not touch the spare pages, so they cost no memory.
func (v *Values) reserve(room int) {
	if v.Floats == nil {
		v.Bytes = append(make([]byte, 0, room), v.Bytes...)
	} else {
		v.Floats = append(make([]float32, 0, min(room, maxFloats)), v.Floats...)
	}
}

// lengthen takes up some of the room.
func (v *Values) lengthen(length int) error {
	switch {
	case v.Floats == nil:
		v.Bytes = v.Bytes[:length]
	case length > maxFloats:
		return errTooManyFloats
	default:
		v.Floats = v.Floats[:length]
	}
	return nil
}

// put writes values from the given position on.
func (v *Values) put(at int, values []float32) error {
	if v.Floats == nil && narrow(v.Bytes[at:], values) {
		return nil
	}
	if v.Floats == nil {
		if len(v.Bytes) > maxFloats {
			return errTooManyFloats
		}
		v.Floats = make([]float32, len(v.Bytes), min(cap(v.Bytes), maxFloats))
		kernels.Widen(v.Floats, v.Bytes, 1)
		v.Bytes = nil
	}
	copy(v.Floats[at:], values)
	return nil
}

// narrow copies values for as long as they are bytes, and reports whether all were.
func narrow(dst []byte, values []float32) bool {
	for i, value := range values {
		dst[i] = byte(int32(value))
		if float32(dst[i]) != value {
			return false
		}
	}
	return true
}

// rearrange rebuilds each row of the given width, in place, from the listed positions in it.
func (v *Values) rearrange(width int, positions []int) {
	if len(positions) == width && slices.IsSorted(positions) {
		return
	}
	if v.Floats == nil {
		v.Bytes = rearranged(v.Bytes, width, positions)
	} else {
		v.Floats = rearranged(v.Floats, width, positions)
	}
}

func rearranged[V byte | float32](values []V, width int, positions []int) []V {
	rows := len(values) / width
	old := make([]V, width)
	for i := range rows {
		copy(old, values[i*width:])
		row := values[i*len(positions):][:len(positions)]
		for j, position := range positions {
			row[j] = old[position]
		}
	}
	return values[:rows*len(positions)]
}
