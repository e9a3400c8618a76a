package picture

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"
)

// visible is the least ink, of 255, that belongs to a mark.
const visible = 56

// A mark is a connected patch of ink, or several that belong together.
type mark struct {
	pixels []image.Point
	bounds image.Rectangle
	mass   int
}

// flood returns the pixels of at least the given level that are connected to the seeds, and clears them.
func flood(ink *image.Gray, least uint8, seeds ...image.Point) (m mark) {
	claim := func(p image.Point) {
		if v := ink.GrayAt(p.X, p.Y).Y; v >= max(least, 1) {
			ink.SetGray(p.X, p.Y, color.Gray{})
			m.pixels = append(m.pixels, p)
			m.mass += int(v)
			m.bounds = m.bounds.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1))
		}
	}
	for _, seed := range seeds {
		claim(seed)
	}
	for i := 0; i < len(m.pixels); i++ {
		for neighbour := range 9 {
			claim(m.pixels[i].Add(image.Pt(neighbour%3-1, neighbour/3-1)))
		}
	}
	return m
}

func findMarks(ink *image.Gray, least uint8) (marks []mark) {
	unclaimed := clone(ink)
	eachPixel(unclaimed, func(x, y int, v *uint8) {
		if *v >= max(least, 1) {
			marks = append(marks, flood(unclaimed, least, image.Pt(x, y)))
		}
	})
	return marks
}

func join(marks ...mark) (all mark) {
	for _, m := range marks {
		all.pixels = append(all.pixels, m.pixels...)
		all.bounds = all.bounds.Union(m.bounds)
		all.mass += m.mass
	}
	return all
}

func largestBy(marks []mark, size func(mark) float64) mark {
	return slices.MaxFunc(marks, func(a, b mark) int { return cmp.Compare(size(a), size(b)) })
}

func heaviest(marks []mark) mark {
	return largestBy(marks, func(m mark) float64 { return float64(m.mass) })
}

// mainBounds returns the bounds of the marks that are no more than this many times lighter than the heaviest.
func mainBounds(marks []mark, times int) (bounds image.Rectangle) {
	if len(marks) == 0 {
		return bounds
	}
	least := heaviest(marks).mass / times
	for _, m := range marks {
		if m.mass >= least {
			bounds = bounds.Union(m.bounds)
		}
	}
	return bounds
}

// isSlab reports whether a mark is too broad and too solid to be made of strokes.
func (m mark) isSlab() bool {
	size := m.bounds.Size()
	isBroad := 3*min(size.X, size.Y) > 2*max(size.X, size.Y)
	isSolid := 4*m.mass > 3*255*size.X*size.Y
	return isBroad && isSolid
}

// halo returns an image of the given area that is white within radius of the mark.
func (m mark) halo(area image.Rectangle, radius int) *image.Gray {
	halo := image.NewGray(area.Sub(area.Min))
	for _, p := range m.pixels {
		halo.SetGray(p.X-area.Min.X, p.Y-area.Min.Y, color.Gray{255})
	}
	return dilate(halo, radius)
}

// distance returns about how far apart two marks come at their closest.
func distance(a, b mark) float64 {
	const sampled = 300
	closest := math.MaxInt
	for i := 0; i < len(a.pixels); i += 1 + len(a.pixels)/sampled {
		for j := 0; j < len(b.pixels); j += 1 + len(b.pixels)/sampled {
			d := a.pixels[i].Sub(b.pixels[j])
			closest = min(closest, d.X*d.X+d.Y*d.Y)
		}
	}
	return math.Sqrt(float64(closest))
}
