package picture

import (
	"image"
	"testing"
)

// Straight strokes along a picture's edges look like rulings and like a dark edge.
func TestATightCropKeepsItsStraightStrokes(t *testing.T) {
	const width, height = 60, 90
	for _, pen := range []int{3, 8, 14} {
		for name, isInk := range map[string]func(x, y int) bool{
			"7": func(x, y int) bool { return y < pen || x >= width-pen-y/2 && x < width-y/2 },
			"Z": func(x, y int) bool {
				left := (width - pen) * (height - y) / height
				return y < pen || y >= height-pen || x >= left && x < left+pen
			},
			"4": func(x, y int) bool { return x < pen && y < 55 || y >= 55 && y < 55+pen || x >= 38 && x < 38+pen },
		} {
			grey := image.NewGray(image.Rect(0, 0, width, height))
			drawn := 0
			eachPixel(grey, func(x, y int, v *uint8) {
				*v = 150
				if isInk(x, y) {
					*v = 30
					drawn++
				}
			})
			inks, err := Characters(grey)
			if err != nil || len(inks) != 1 || histogramOf(inks[0])[255] != drawn {
				t.Errorf("%s with a pen of %d: got %d characters and %v, not the %d pixels drawn",
					name, pen, len(inks), err, drawn)
			}
		}
	}
}
