package picture

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
)

// Brightness weighs colours as ITU-R BT.601 and package image/color do. A grey keeps its exact value.
func Brightness(red, green, blue float64) float64 {
	return green + 0.299*(red-green) + 0.114*(blue-green)
}

// Whole returns all of a picture's brightness at the given size.
func Whole(picture image.Image, size image.Point) *image.Gray {
	return smoothTo(flatten(picture), size)
}

// WholeUnlessBlank is [Whole], or an error if the picture is of about one brightness.
func WholeUnlessBlank(picture image.Image, size image.Point) (*image.Gray, error) {
	grey := flatten(picture)
	if levels := histogramOf(grey); levels.quantile(1)-levels.quantile(0) < faintestInk {
		return nil, errBlank
	}
	return smoothTo(grey, size), nil
}

// smoothTo scales without the sharpening of resizeTo, which suits strokes but not shades.
func smoothTo(grey *image.Gray, size image.Point) *image.Gray {
	if grey.Rect.Size() == size {
		return grey
	}
	scaled := image.NewGray(image.Rectangle{Max: size})
	draw.BiLinear.Scale(scaled, scaled.Rect, grey, grey.Rect, draw.Src, nil)
	return scaled
}

func isOpaque(picture image.Image) bool {
	whole, ok := picture.(interface{ Opaque() bool })
	return ok && whole.Opaque()
}

// flatten returns a picture's brightness. Where ink of one colour lies on transparency, it returns the opacity instead.
func flatten(picture image.Image) *image.Gray {
	bounds := picture.Bounds()
	if photo, ok := picture.(*image.YCbCr); ok {
		picture = &image.Gray{Pix: photo.Y, Stride: photo.YStride, Rect: photo.Rect}
	}
	if source, ok := picture.(*image.Gray); ok {
		return crop(source, bounds)
	}
	grey := image.NewGray(bounds.Sub(bounds.Min))
	if isOpaque(picture) {
		draw.Draw(grey, grey.Rect, picture, bounds.Min, draw.Src)
		return grey
	}
	opacity := image.NewGray(grey.Rect)
	var solid histogram
	eachPixel(opacity, func(x, y int, alpha *uint8) {
		c := picture.At(bounds.Min.X+x, bounds.Min.Y+y)
		_, _, _, a := c.RGBA()
		*alpha = uint8(a >> 8)
		if *alpha > 240 {
			solid[color.GrayModel.Convert(c).(color.Gray).Y]++
		}
	})
	if solid.quantile(1)-solid.quantile(0) < 64 && histogramOf(opacity).quantile(0) < 128 {
		return opacity
	}
	// The opaque part has paper of its own; let that run on under the rest.
	paper := image.NewUniform(color.Gray{uint8(solid.quantile(0.5))})
	draw.Draw(grey, grey.Rect, paper, image.Point{}, draw.Src)
	draw.Draw(grey, grey.Rect, picture, bounds.Min, draw.Over)
	return grey
}

// eachSample visits the red, green and blue of up to about 2¹⁶ pixels, unless the picture can only be grey.
func eachSample(picture image.Image, visit func(colour [3]uint8)) {
	if model := picture.ColorModel(); model == color.GrayModel || model == color.Gray16Model {
		return
	}
	bounds := picture.Bounds()
	step := 1 + int(math.Sqrt(float64(bounds.Dx()*bounds.Dy()>>16)))
	for y := bounds.Min.Y; y < bounds.Max.Y; y += step {
		for x := bounds.Min.X; x < bounds.Max.X; x += step {
			red, green, blue, _ := picture.At(x, y).RGBA()
			visit([3]uint8{uint8(red >> 8), uint8(green >> 8), uint8(blue >> 8)})
		}
	}
}

// HasColour reports whether a picture is more than grey.
func HasColour(picture image.Image) (found bool) {
	eachSample(picture, func(c [3]uint8) {
		found = found || max(c[0], c[1], c[2])-min(c[0], c[1], c[2]) >= faintestInk
	})
	return found
}

// brightnessPlane stands for a picture's brightness among its planes, which are otherwise 0 to 2 for red, green and
// blue.
const brightnessPlane = 3

// planesToTry lists where ink may be seen, the likeliest first. Ink that is as bright as its paper shows only in a
// colour.
func planesToTry(picture image.Image) []int {
	if !isOpaque(picture) || !HasColour(picture) {
		return []int{brightnessPlane}
	}
	var levels [brightnessPlane + 1]histogram
	eachSample(picture, func(c [3]uint8) {
		for plane, level := range c {
			levels[plane][level]++
		}
		brightness := uint8(Brightness(float64(c[0]), float64(c[1]), float64(c[2])))
		levels[brightnessPlane][brightness]++
	})
	best := 0
	for plane := range brightnessPlane {
		if levels[plane].contrast() > levels[best].contrast() {
			best = plane
		}
	}
	planes := []int{brightnessPlane, best, (best + 1) % 3, (best + 2) % 3}
	if levels[best].contrast() > 2*levels[brightnessPlane].contrast()+faintestInk {
		planes[0], planes[1] = best, brightnessPlane
	}
	return planes
}

func planeOf(picture image.Image, plane int) *image.Gray {
	if plane == brightnessPlane {
		return flatten(picture)
	}
	bounds := picture.Bounds()
	grey := image.NewGray(bounds.Sub(bounds.Min))
	row := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1))
	for y := range bounds.Dy() {
		draw.Draw(row, row.Rect, picture, bounds.Min.Add(image.Pt(0, y)), draw.Src)
		for x := range bounds.Dx() {
			grey.Pix[y*grey.Stride+x] = row.Pix[4*x+plane]
		}
	}
	return grey
}
