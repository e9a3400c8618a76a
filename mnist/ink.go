package mnist

import (
	"image"
	"slices"
)

// faintestInk is the least contrast that is not taken for a blank page, in grey levels.
const faintestInk = 16

// liftInk returns how far each pixel stands out from the paper, from 0 to 255. It may change grey.
func liftInk(grey *image.Gray) (*image.Gray, error) {
	dark := inkIsDark(grey)
	if !dark {
		invert(grey)
	}
	paper, ink := paperBehind(grey), image.NewGray(grey.Rect)
	eachPixel(ink, func(x, y int, v *uint8) { *v = paper.GrayAt(x, y).Y - grey.GrayAt(x, y).Y })
	// Unlike a stroke, a lone speck of noise does not survive at half the size.
	if floor, grain := paperNoise(ink); histogramOf(resize(ink, 0.5)).quantile(1)-floor < faintestInk/2+grain {
		return nil, errBlank
	}
	if brightest := histogramOf(grey).quantile(1); dark {
		// Ink absorbs a share of the light, so it stands out less where there is less.
		eachPixel(ink, func(x, y int, v *uint8) {
			*v = uint8(min(int(*v)*brightest/max(int(paper.GrayAt(x, y).Y), brightest/3, 1), 255))
		})
	}
	floor, grain := paperNoise(ink)
	span := histogramOf(ink).quantile(1) - 2*grain - floor
	if span < faintestInk {
		return nil, errBlank
	}
	eachPixel(ink, func(_, _ int, v *uint8) { *v = uint8(min(max(int(*v)-floor, 0)*255/span, 255)) })
	return ink, nil
}

// paperNoise returns the level that bare paper stays under, and about its standard deviation.
// Even a tight crop leaves a third of the pixels to the paper.
func paperNoise(ink *image.Gray) (floor, grain int) {
	levels := histogramOf(ink)
	grain = levels.quantile(0.3) - levels.quantile(0.05)
	return levels.quantile(0.3) + 3*grain, grain
}

// paperBehind returns how the picture would look without its dark ink.
func paperBehind(grey *image.Gray) *image.Gray {
	// Closing removes whatever is dark and narrower than the window, and keeps slopes and shadows.
	radius := max(grey.Rect.Dx(), grey.Rect.Dy())/5 + 1
	closed := invert(dilate(invert(dilate(extend(grey, radius), radius)), radius))
	paper := crop(closed, grey.Rect.Add(image.Pt(radius, radius)))

	// In a tight crop, ink along the edge passes for a shadow. But no shadow is as dark as the ink in it.
	levels := histogramOf(grey)
	darkest, brightest := levels.quantile(0), levels.quantile(1)
	if histogramOf(paper).quantile(0) < darkest+(brightest-darkest)/4 && edgeHistogram(grey).flatAt(brightest) {
		eachPixel(paper, func(_, _ int, v *uint8) { *v = uint8(brightest) })
	}
	return paper
}

// inkIsDark goes by a plain margin if there is one, and otherwise by which way the pixels that stand out lean.
func inkIsDark(grey *image.Gray) bool {
	levels, edge := histogramOf(grey), edgeHistogram(grey)
	if light := edge.flatAt(levels.quantile(1)); light != edge.flatAt(levels.quantile(0)) {
		return light
	}
	blurred := resizeTo(resizeTo(grey, image.Pt(8, 8)), grey.Rect.Size())
	var skew float64
	eachPixel(grey, func(x, y int, v *uint8) {
		difference := float64(*v) - float64(blurred.GrayAt(x, y).Y)
		skew += difference * difference * difference
	})
	return skew < 0
}

// keepMainMarks erases specks, and marks on the picture's edge that are not the largest. It returns the bounds of the rest.
func keepMainMarks(ink *image.Gray) (bounds image.Rectangle) {
	marks := findMarks(ink)
	largest := slices.MaxFunc(marks, func(a, b mark) int { return a.mass - b.mass })
	for _, m := range marks {
		onEdge := !m.bounds.In(ink.Rect.Inset(1))
		reach := max(largest.bounds.Dx(), largest.bounds.Dy()) / 2
		near := m.bounds.Overlaps(largest.bounds.Inset(-reach))
		if near && 25*m.mass >= largest.mass || !onEdge && 3*m.mass >= largest.mass {
			bounds = bounds.Union(m.bounds)
			continue
		}
		for _, p := range m.pixels {
			ink.Pix[ink.PixOffset(p.X, p.Y)] = 0
		}
	}
	return bounds
}

// A mark is a connected patch of ink.
type mark struct {
	pixels []image.Point
	bounds image.Rectangle
	mass   int
}

func findMarks(ink *image.Gray) (marks []mark) {
	const visible = 56
	unclaimed := crop(ink, ink.Rect)
	eachPixel(unclaimed, func(x, y int, _ *uint8) {
		var m mark
		claim := func(p image.Point) {
			if v := unclaimed.GrayAt(p.X, p.Y).Y; v >= visible {
				unclaimed.Pix[unclaimed.PixOffset(p.X, p.Y)] = 0
				m.pixels, m.bounds, m.mass = append(m.pixels, p), m.bounds.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1)), m.mass+int(v)
			}
		}
		claim(image.Pt(x, y))
		for i := 0; i < len(m.pixels); i++ {
			for neighbour := range 9 {
				claim(m.pixels[i].Add(image.Pt(neighbour%3-1, neighbour/3-1)))
			}
		}
		if m.pixels != nil {
			marks = append(marks, m)
		}
	})
	return marks
}
