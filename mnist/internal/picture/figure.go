package picture

import "image"

// Figure returns how far a picture stands out from its margin, cropped to where it does.
// Unlike [Ink], it keeps broad shapes and their shades, and so needs a plain background.
func Figure(picture image.Image) (*image.Gray, error) {
	grey, _ := atWorkingSize(planeOf(picture, planesToTry(picture)[0]))
	var margin histogram
	eachPixel(grey, func(x, y int, v *uint8) {
		if !image.Pt(x, y).In(grey.Rect.Inset(1)) {
			margin[*v]++
		}
	})
	ground := margin.quantile(0.5)
	eachPixel(grey, func(_, _ int, v *uint8) { *v = uint8(max(int(*v)-ground, ground-int(*v))) })
	peak := histogramOf(grey).quantile(1)
	if peak < faintestInk {
		return nil, errBlank
	}
	marks := findMarks(grey, uint8(max(peak/8, faintestInk)))
	return crop(grey, mainBounds(marks, speck)), nil
}
