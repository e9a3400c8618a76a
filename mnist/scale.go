package mnist

// A Scale takes each value v to (v − Offset) / Span, and then to 0–255 in place of 0–1.
// For images, Offset is the paper or else the darkest value, and Span is negative if the ink is darker.
// For a table they are each column's mean and standard deviation. The zero Scale leaves values as they are.
type Scale struct {
	Offset, Span []float32 // each has one entry for all the inputs, or one for each
	Clip         bool      // [Scaled] keeps its results within 0 to 1, as an RBM needs
}

func uniformScale(offset, span float32) Scale {
	if offset == 0 && span == 255 {
		return Scale{}
	}
	return Scale{Offset: []float32{offset}, Span: []float32{span}}
}

func (s Scale) isPlain() bool { return s.Span == nil }

func (s Scale) at(input int) (offset, span float32) {
	if s.isPlain() {
		return 0, 255
	}
	return s.Offset[min(input, len(s.Offset)-1)], s.Span[min(input, len(s.Span)-1)]
}

// Steps returns what [Scaled] with this divisor subtracts from the values, and what it then divides them by.
func (s Scale) Steps(divisor float32) (subtract, divide []float32) {
	for input := range max(1, len(s.Span)) {
		offset, span := s.at(input)
		subtract = append(subtract, offset)
		divide = append(divide, folded(span, divisor))
	}
	return subtract, divide
}

func folded(span, divisor float32) float32 { return float32(float64(span) * float64(divisor) / 255) }

// apply may work in place.
func (s Scale) apply(dst, values []float32, divisor float32) {
	dst = dst[:len(values)]
	if len(s.Span) <= 1 {
		offset, span := s.at(0)
		gain := 1 / folded(span, divisor)
		for i, v := range values {
			dst[i] = (v - offset) * gain
		}
	} else {
		offsets, spans := s.Offset[:len(values)], s.Span[:len(values)]
		gain := 255 / divisor
		for i, v := range values {
			dst[i] = (v - offsets[i]) / spans[i] * gain
		}
	}
	if !s.Clip {
		return
	}
	for i := range dst {
		if dst[i] < 0 {
			dst[i] = 0
		} else if dst[i] > 1 {
			dst[i] = 1
		}
	}
}
