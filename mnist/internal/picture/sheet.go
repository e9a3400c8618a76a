package picture

import (
	"image"
	"math"
	"slices"
)

// A sheet is a picture of dark writing, taken apart.
type sheet struct {
	grey, paper *image.Gray
	ink         *image.Gray // how far each pixel stands out from the paper and its noise
	brightest   int
	grain       int // about the noise's standard deviation
	strongest   int // the ink's peak before anything was erased
}

// paperBehind returns how the picture would look without its dark ink.
func paperBehind(grey *image.Gray) *image.Gray {
	// Closing removes whatever is dark and narrower than the window. It keeps slopes and shadows,
	// and also a desk or a dark edge, which extend makes wide.
	radius := longerSide(grey.Rect)/5 + 1
	dilated := dilate(extend(grey, radius), radius)
	closed := invert(dilate(invert(dilated), radius))
	return crop(closed, grey.Rect.Add(image.Pt(radius, radius)))
}

func lift(grey, paper *image.Gray) *sheet {
	s := &sheet{
		grey:      grey,
		paper:     paper,
		ink:       image.NewGray(grey.Rect),
		brightest: histogramOf(grey).quantile(1),
	}
	eachPixel(s.ink, func(x, y int, v *uint8) { *v = paper.GrayAt(x, y).Y - grey.GrayAt(x, y).Y })
	if floor, grain := s.noise(); strokePeak(s.ink)-floor < faintestInk/2+grain {
		clear(s.ink.Pix)
	}
	// Ink absorbs a share of the light, so it stands out less where there is less.
	eachPixel(s.ink, func(x, y int, v *uint8) {
		light := max(int(paper.GrayAt(x, y).Y), s.brightest/3, 1)
		*v = uint8(min(int(*v)*s.brightest/light, 255))
	})
	floor, grain := s.noise()
	eachPixel(s.ink, func(_, _ int, v *uint8) { *v = uint8(max(int(*v)-floor, 0)) })
	s.grain = grain
	s.strongest = histogramOf(s.ink).quantile(1)
	return s
}

// strokePeak returns the strongest ink at half the size, where unlike a stroke, a lone speck of noise has faded.
func strokePeak(ink *image.Gray) int { return histogramOf(resize(ink, 0.5)).quantile(1) }

// noise returns the level that bare paper stays under, and about its standard deviation.
func (s *sheet) noise() (floor, grain int) {
	var ink histogram
	eachPixel(s.ink, func(x, y int, v *uint8) {
		if !s.isOffPaper(x, y) {
			ink[*v]++
		}
	})
	grain = ink.quantile(0.3) - ink.quantile(0.05)
	floor = ink.quantile(0.3) + 3*grain
	// A tight crop of a 1 has next to no paper. Unlike noise, its ink lies far above the lowest levels.
	if median := ink.quantile(0.5); median > 4*faintestInk && 4*ink.quantile(0.05) < median {
		return min(floor, median/8), 0
	}
	return floor, grain
}

// isOffPaper reports whether a pixel is on something much darker than the sheet, such as a desk.
func (s *sheet) isOffPaper(x, y int) bool { return 5*int(s.paper.GrayAt(x, y).Y) < 2*s.brightest }

func (s *sheet) keepWithin(mask *image.Gray) {
	eachPixel(s.ink, func(x, y int, v *uint8) {
		if mask.GrayAt(x, y).Y < 128 {
			*v = 0
		}
	})
}

// writing stretches the ink to the full range, and finds the characters in it.
func (s *sheet) writing() (writing, error) {
	span := histogramOf(s.ink).quantile(1) - 2*s.grain
	// What an erased line leaves is not writing.
	if span < faintestInk || strokePeak(s.ink) < s.strongest/10 {
		return writing{}, errBlank
	}
	ink := clone(s.ink)
	eachPixel(ink, func(_, _ int, v *uint8) { *v = uint8(min(int(*v)*255/span, 255)) })
	marks := s.inSameInk(findMarks(ink, visible))
	marks = withoutSurrounds(marks, ink.Rect)
	return writing{ink, groupIntoCharacters(marks, ink.Rect)}, nil
}

// inSameInk leaves out marks that are much fainter than the main one, or fainter and on a darker ground, as a
// desk's grain is.
func (s *sheet) inSameInk(marks []mark) []mark {
	strength := func(m mark) float64 { return float64(m.mass) / float64(len(m.pixels)) }
	ground := func(m mark) float64 {
		middle := m.pixels[len(m.pixels)/2]
		return float64(s.paper.GrayAt(middle.X, middle.Y).Y) + 1
	}
	prominence := func(m mark) float64 { return math.Sqrt(float64(m.mass)) * math.Pow(strength(m)*ground(m), 3) }
	main := largestBy(marks, prominence)
	return slices.DeleteFunc(marks, func(m mark) bool {
		ink := strength(m) / strength(main)
		paper := ground(m) / ground(main)
		return ink < 0.35 || paper < 0.45 || paper < 0.85 && ink < 0.7
	})
}

// isCroppedTight reports whether the writing runs on, through what was taken for paper, to the picture's edges.
func (s *sheet) isCroppedTight(found writing) bool {
	whole := s.grey.Rect
	seeds := join(found.characters...).pixels
	lightest, darkest := 0, 255
	if seeds == nil {
		seeds = []image.Point{whole.Max.Div(2)}
		lightest = s.brightest
	}
	for _, p := range seeds {
		lightest = max(lightest, int(s.paper.GrayAt(p.X, p.Y).Y))
		darkest = min(darkest, int(s.grey.GrayAt(p.X, p.Y).Y))
	}
	if lightest-darkest < 4*faintestInk {
		return false
	}
	darkness := invert(clone(s.grey))
	reached := flood(darkness, uint8(255-(lightest+darkest)/2), seeds...)
	if usual := 255 - reached.mass/max(1, len(reached.pixels)); usual > darkest+(lightest-darkest)/3 {
		return false // that was a shadow
	}
	inner := whole.Inset(longerSide(whole)/12 + 1)
	across := reached.bounds.Min.X <= inner.Min.X && reached.bounds.Max.X >= inner.Max.X
	down := reached.bounds.Min.Y <= inner.Min.Y && reached.bounds.Max.Y >= inner.Max.Y
	// A stroke may run along one side of a crop, but a dark edge is likelier unless the other three are reached too.
	level, upright := coveredSides(reached, whole)
	return across && down && !(level && upright) || (across || down) && !level && !upright
}

// coveredSides reports whether a mark covers the top or the bottom, and the left or the right.
func coveredSides(m mark, whole image.Rectangle) (level, upright bool) {
	var left, right, top, bottom int
	for _, p := range m.pixels {
		switch p.X {
		case 0:
			left++
		case whole.Max.X - 1:
			right++
		}
		switch p.Y {
		case 0:
			top++
		case whole.Max.Y - 1:
			bottom++
		}
	}
	level = 20*max(top, bottom) >= 19*whole.Dx()
	upright = 20*max(left, right) >= 19*whole.Dy()
	return level, upright
}
