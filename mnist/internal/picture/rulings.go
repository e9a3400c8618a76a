package picture

import (
	"image"
	"slices"
)

// eraseLines removes the paper's rulings and a form's boxes, and reports whether there were any.
func (s *sheet) eraseLines() bool {
	least := uint8(max(s.strongest/10, faintestInk/2))
	hadBoxes := s.eraseBoxes(least)
	if !s.eraseRulings(least) {
		return hadBoxes
	}
	s.eraseBoxes(least) // those that the rulings had joined
	return true
}

func (s *sheet) eraseBoxes(least uint8) (erased bool) {
	for _, m := range findMarks(s.ink, least) {
		isLarge := min(m.bounds.Dx(), m.bounds.Dy()) >= max(12, longerSide(s.ink.Rect)/40)
		if isLarge && s.eraseBox(m.bounds, least) {
			erased = true
		}
	}
	return erased
}

// without returns an area of the ink, at its own place, with the lines erased, and the bounds of the main marks left
// in it.
func (s *sheet) without(lines []line, area image.Rectangle) (ink *image.Gray, rest image.Rectangle) {
	ink = image.NewGray(area)
	paste(ink, s.ink)
	for _, l := range lines {
		l.erase(ink)
	}
	left := crop(ink, area)
	peak := histogramOf(left).quantile(1)
	marks := findMarks(left, uint8(max(peak/3, s.strongest/8, faintestInk)))
	return ink, mainBounds(marks, 4).Add(area.Min)
}

// eraseRulings takes care not to erase a straight stroke, which may be as long as a tightly cropped picture.
// Unlike a stroke, a ruling passes the rest of the ink at both ends, or is one of many.
func (s *sheet) eraseRulings(least uint8) bool {
	const many = 4
	whole := s.ink.Rect
	runsThrough := func(l line) bool { return 12*l.length() >= 11*scan{turned: l.turned}.own(whole).Dx() }
	lines := slices.DeleteFunc(s.findLines(whole, least), func(l line) bool {
		return !runsThrough(l) && (l.turned || !l.endsFreely(s.ink, least))
	})
	if len(lines) == 0 {
		return false
	}
	levelThrough := 0
	for _, l := range lines {
		if !l.turned && runsThrough(l) {
			levelThrough++
		}
	}
	_, rest := s.without(lines, whole)
	isRuled := levelThrough >= many || levelThrough == len(lines) && rest.Empty()
	hasMargin := 10*rest.Dx() < 9*whole.Dx() && 10*rest.Dy() < 9*whole.Dy()
	lines = slices.DeleteFunc(lines, func(l line) bool {
		isLong := !l.turned && 10*l.length() >= 13*rest.Dy()
		if runsThrough(l) {
			return !isRuled && !(l.passes(rest, l.length()/20) && (isLong || hasMargin))
		}
		return !l.passes(rest, rest.Dy()/8) || !isLong
	})
	s.ink, _ = s.without(lines, whole)
	if isRuled {
		s.eraseStubs(least, lines[0].thickness)
	}
	return len(lines) > 0
}

// eraseStubs removes the ends of rulings that leave the picture at a slant, and are too short to be found as lines.
func (s *sheet) eraseStubs(least uint8, thickness int) {
	whole := s.ink.Rect
	for _, m := range findMarks(s.ink, least) {
		for _, along := range bothWays(s.ink) {
			stub, all := along.own(m.bounds), along.own(whole)
			isFlat := float64(stub.Dy()) <= steepest*float64(stub.Dx())+float64(thickness)+2
			if isFlat && (stub.Min.Y <= 1 || stub.Max.Y >= all.Max.Y-1) {
				flood(s.ink, least, m.pixels[0])
			}
		}
	}
}

// passes reports whether a line goes beyond some writing by more than overhang at both ends.
func (l line) passes(writing image.Rectangle, overhang int) bool {
	along := scan{turned: l.turned}.own(writing)
	return writing.Dy() >= 4*l.thickness && l.from < along.Min.X-overhang && l.to > along.Max.X+overhang
}

// eraseBox removes four lines that meet at their corners, and any that divide them, unless they are a square 0 or 8.
func (s *sheet) eraseBox(area image.Rectangle, least uint8) bool {
	var level, upright []line
	for _, l := range s.findLines(area, least) {
		if l.turned {
			upright = append(upright, l)
		} else {
			level = append(level, l)
		}
	}
	slack := 1 + float64(min(area.Dx(), area.Dy()))/16
	level, upright = joining(level, upright, slack), joining(upright, level, slack)
	if len(level) < 2 || len(upright) < 2 {
		return false
	}
	sides := slices.Concat(level, upright)
	ink, rest := s.without(sides, area)
	isEmptyField := rest.Empty() && 5*area.Dx() >= 4*area.Dy() && 16*sides[0].thickness <= area.Dy()
	if !isEmptyField && 5*rest.Dy() < area.Dy() {
		return false
	}
	paste(s.ink, ink)
	return true
}

// joining returns those lines whose two ends each lie on one of the others, which run across them.
func joining(lines, others []line, slack float64) []line {
	endsOnOther := func(l line, x int) bool {
		y := int(l.y(x))
		return slices.ContainsFunc(others, func(other line) bool {
			off := other.y(y) - float64(x)
			reaches := float64(y) >= float64(other.from)-slack && float64(y) <= float64(other.to)+slack
			return reaches && max(off, -off) <= slack+float64(other.thickness)
		})
	}
	return slices.DeleteFunc(slices.Clone(lines), func(l line) bool {
		return !endsOnOther(l, l.from) || !endsOnOther(l, l.to-1)
	})
}
