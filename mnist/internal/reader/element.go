package reader

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// An element is the type of an array's entries.
type element struct {
	kind      byte // as in NumPy: u, i or f for numbers, S for bytes of text and U for UTF-32
	size      int
	bigEndian bool
}

func (e element) isText() bool { return e.kind == 'S' || e.kind == 'U' }

// toLittleEndian turns the entries in data, as number and text need them.
func (e element) toLittleEndian(data []byte) {
	word := e.size
	if e.kind == 'U' {
		word = 4
	}
	if !e.bigEndian || word == 1 || e.kind == 'S' {
		return
	}
	for at := 0; at < len(data); at += word {
		slices.Reverse(data[at : at+word])
	}
}

// number returns the entry at the start of data.
func (e element) number(data []byte) float64 {
	var raw uint64
	switch e.size {
	case 1:
		raw = uint64(data[0])
	case 2:
		raw = uint64(binary.LittleEndian.Uint16(data))
	case 4:
		raw = uint64(binary.LittleEndian.Uint32(data))
	default:
		raw = binary.LittleEndian.Uint64(data)
	}
	switch {
	case e.kind == 'u':
		return float64(raw)
	case e.kind == 'i':
		unused := 64 - 8*e.size
		return float64(int64(raw<<unused) >> unused)
	case e.size == 2:
		return fromHalf(uint16(raw))
	case e.size == 4:
		return float64(math.Float32frombits(uint32(raw)))
	default:
		return math.Float64frombits(raw)
	}
}

// decode fills dst with entries that lie step bytes apart.
func (e element) decode(dst []float32, data []byte, step int) {
	switch {
	case e.kind == 'u' && e.size == 1:
		for i := range dst {
			dst[i] = float32(data[i*step])
		}
	case e.kind == 'f' && e.size == 4:
		for i := range dst {
			dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[i*step:]))
		}
	default:
		for i := range dst {
			dst[i] = float32(e.number(data[i*step:]))
		}
	}
}

// fromHalf decodes an IEEE 754 float16.
func fromHalf(bits uint16) float64 {
	const exponent = 0x7c00
	sign := uint64(bits>>15) << 63
	rest := uint64(bits & 0x7fff)
	switch {
	case rest > exponent:
		return math.NaN()
	case rest < 0x400: // subnormal
		return math.Copysign(float64(rest)*0x1p-24, math.Float64frombits(sign))
	case rest == exponent:
		return math.Copysign(math.Inf(1), math.Float64frombits(sign))
	}
	return math.Float64frombits(sign | (rest<<42 + (1023-15)<<52))
}

// text returns the entry at the start of data.
func (e element) text(data []byte) string {
	text := string(data[:e.size])
	if e.kind == 'U' {
		runes := make([]rune, e.size/4)
		for i := range runes {
			runes[i] = rune(binary.LittleEndian.Uint32(data[4*i:]))
		}
		text = string(runes)
	}
	return strings.TrimSpace(strings.TrimRight(text, "\x00"))
}
