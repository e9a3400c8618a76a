package picture

import (
	"image"
	"math"
	"slices"

	"golang.org/x/image/draw"
)

// A Framing is how a data set's characters sit in their images.
type Framing struct {
	// Size is the share of the image's width or height that a character fills, whichever is more.
	Size float64 `json:"size"`
	// Centre is ByMass or ByBox.
	Centre string `json:"centre"`
	// X and Y are where that centre lies, as shares of the width and the height from the top left corner.
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// A character is centred by its mass, or by its bounding box.
const (
	ByMass = "mass"
	ByBox  = "box"
)

// MNISTFraming fits characters into 20×20 of 28×28, and puts their mass on the pixel after the middle.
func MNISTFraming(width, height int) Framing {
	return Framing{
		Size:   5.0 / 7,
		Centre: ByMass,
		X:      0.5 + 0.5/float64(width),
		Y:      0.5 + 0.5/float64(height),
	}
}

// IsSound reports whether f can frame a character.
func (f Framing) IsSound() bool {
	fits := f.Size > 0 && f.Size <= 1
	hasCentre := f.Centre == ByMass || f.Centre == ByBox
	isInside := f.X >= 0 && f.X <= 1 && f.Y >= 0 && f.Y <= 1
	return fits && hasCentre && isInside
}

type point struct{ x, y float64 }

// centres returns the middle of an image's ink, in pixels from its corner, by mass and by the bounds of what is
// visible.
func centres(ink *image.Gray) (byMass, byBox point, box image.Rectangle) {
	var mass float64
	eachPixel(ink, func(x, y int, v *uint8) {
		weight := float64(*v)
		mass += weight
		byMass.x += (float64(x) + 0.5) * weight
		byMass.y += (float64(y) + 0.5) * weight
		if *v >= visible {
			box = box.Union(image.Rect(x, y, x+1, y+1))
		}
	})
	byBox = point{float64(box.Min.X+box.Max.X) / 2, float64(box.Min.Y+box.Max.Y) / 2}
	return point{byMass.x / mass, byMass.y / mass}, byBox, box
}

// Measure returns the framing of some images of light ink, all of one size. Their centre is the one that varies less.
// isKept reports whether nearly all keep closely to it.
func Measure(images []*image.Gray) (f Framing, isKept bool) {
	width, height := float64(images[0].Rect.Dx()), float64(images[0].Rect.Dy())
	var sizes []float64
	var masses, boxes []point
	for _, ink := range images {
		if byMass, byBox, box := centres(ink); !box.Empty() {
			sizes = append(sizes, max(float64(box.Dx())/width, float64(box.Dy())/height))
			masses = append(masses, byMass)
			boxes = append(boxes, byBox)
		}
	}
	if sizes == nil {
		return MNISTFraming(int(width), int(height)), false
	}
	slices.Sort(sizes)
	f = Framing{Size: sizes[len(sizes)/2], Centre: ByMass}
	centre, variance := meanAndVariance(masses)
	if boxCentre, boxVariance := meanAndVariance(boxes); boxVariance < variance {
		f.Centre = ByBox
		centre, variance = boxCentre, boxVariance
	}
	rounded := func(share float64) float64 { return math.Round(share*1e4) / 1e4 }
	f.Size = rounded(f.Size)
	f.X, f.Y = rounded(centre.x/width), rounded(centre.y/height)
	keepsSize := sizes[len(sizes)/10] >= 0.9*sizes[len(sizes)*9/10]
	keepsCentre := math.Sqrt(variance) <= max(width, height)/16
	return f, keepsSize && keepsCentre
}

func meanAndVariance(points []point) (mean point, variance float64) {
	n := float64(len(points))
	for _, p := range points {
		mean = point{mean.x + p.x/n, mean.y + p.y/n}
	}
	for _, p := range points {
		variance += ((p.x-mean.x)*(p.x-mean.x) + (p.y-mean.y)*(p.y-mean.y)) / n
	}
	return mean, variance
}

// Frame puts a character's cropped ink into an image of width×height.
func (f Framing) Frame(ink *image.Gray, width, height int) (*image.Gray, error) {
	ink = thicken(ink)
	scaleToFill := min(float64(width)/float64(ink.Rect.Dx()), float64(height)/float64(ink.Rect.Dy()))
	small := resize(ink, f.Size*scaleToFill)
	peak := histogramOf(small).quantile(1)
	if peak == 0 {
		return nil, errBlank
	}
	eachPixel(small, func(_, _ int, v *uint8) { *v = uint8(int(*v) * 255 / peak) })
	centre, byBox, _ := centres(small)
	if f.Centre == ByBox {
		centre = byBox
	}
	left := int(math.Round(f.X*float64(width) - centre.x))
	top := int(math.Round(f.Y*float64(height) - centre.y))
	framed := image.NewGray(image.Rect(0, 0, width, height))
	draw.Draw(framed, small.Rect.Add(image.Pt(left, top)), small, image.Point{}, draw.Src)
	return framed, nil
}

// thicken widens the line of a fine pen to about MNIST's, a ninth of the character's size.
func thicken(ink *image.Gray) *image.Gray {
	var area, outline float64
	eachPixel(ink, func(x, y int, v *uint8) {
		area += float64(*v)
		across := float64(*v) - float64(ink.GrayAt(x+1, y).Y)
		down := float64(*v) - float64(ink.GrayAt(x, y+1).Y)
		outline += math.Hypot(across, down)
	})
	line := 2 * area / outline
	size := float64(longerSide(ink.Rect))
	if !(line <= size/14) {
		return ink
	}
	radius := int(math.Round((size/9 - line) / 2))
	return dilate(crop(ink, ink.Rect.Inset(-radius)), radius)
}
