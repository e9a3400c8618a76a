package mnist

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"os"

	"github.com/kovidgoyal/imaging"
	"golang.org/x/image/draw"
)

const (
	maxPicturePixels = 1 << 27
	maxPictureBytes  = 1 << 29
	// workingSide is the size at which ink is looked for.
	workingSide = 640
)

// ErrNotPicture is wrapped by [ReadPicture] when a file is in no picture format at all.
var ErrNotPicture = errors.New("not a PNG, JPEG, GIF or BMP picture")

var errBlank = errors.New("the picture is blank")

// ReadPicture decodes a PNG, JPEG, GIF or BMP file, and turns it as its EXIF data says.
func ReadPicture(path string) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	config, _, err := image.DecodeConfig(file)
	if errors.Is(err, image.ErrFormat) {
		return nil, fmt.Errorf("%s: %w", path, ErrNotPicture)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, explain(err))
	}
	if info, err := file.Stat(); err != nil || info.Size() > maxPictureBytes || float64(config.Width)*float64(config.Height) > maxPicturePixels {
		return nil, fmt.Errorf("%s: a picture of %d×%d is past the limit of %d pixels or 512 MiB", path, config.Width, config.Height, maxPicturePixels)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	picture, err := imaging.Decode(bytes.NewReader(data), imaging.AutoOrientation(true), imaging.Backends(imaging.GO_IMAGE))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, explain(err))
	}
	return picture, nil
}

// Digit brings a picture of one character to MNIST's form: light ink on black, scaled to fit five sevenths of
// width×height (20×20 of 28×28) and centred by its mass. The ink may be dark or light, anywhere, on uneven
// paper or on transparency. A blank picture is an error.
func Digit(picture image.Image, width, height int) (*image.Gray, error) {
	ink, err := findInk(flatten(picture))
	if err != nil {
		return nil, err
	}
	ink = thicken(ink)
	size := ink.Rect.Size()
	scale := min(float64(width)/float64(size.X), float64(height)/float64(size.Y)) * 5 / 7
	small := resize(ink, scale)
	var mass, sumX, sumY, peak float64
	eachPixel(small, func(x, y int, v *uint8) {
		mass, sumX, sumY, peak = mass+float64(*v), sumX+float64(x)*float64(*v), sumY+float64(y)*float64(*v), max(peak, float64(*v))
	})
	if peak == 0 {
		return nil, errBlank
	}
	eachPixel(small, func(_, _ int, v *uint8) { *v = uint8(float64(*v) * 255 / peak) })
	digit := image.NewGray(image.Rect(0, 0, width, height))
	corner := image.Pt(int(math.Round(float64(width)/2-sumX/mass)), int(math.Round(float64(height)/2-sumY/mass)))
	draw.Draw(digit, small.Rect.Add(corner), small, image.Point{}, draw.Src)
	return digit, nil
}

// Thumbnail is [Digit] for data that is not handwriting: the whole picture at width×height, with a dark background.
func Thumbnail(picture image.Image, width, height int) (*image.Gray, error) {
	grey, thumbnail := flatten(picture), image.NewGray(image.Rect(0, 0, width, height))
	if levels := histogramOf(grey); levels.quantile(1)-levels.quantile(0) < faintestInk {
		return nil, errBlank
	}
	draw.BiLinear.Scale(thumbnail, thumbnail.Rect, grey, grey.Rect, draw.Src, nil)
	if edgeHistogram(thumbnail).quantile(0.5) > 127 {
		invert(thumbnail)
	}
	return thumbnail, nil
}

// flatten returns a picture's brightness. Where ink of one colour lies on transparency, it returns the opacity instead.
func flatten(picture image.Image) *image.Gray {
	bounds := picture.Bounds()
	grey := image.NewGray(bounds.Sub(bounds.Min))
	if whole, ok := picture.(interface{ Opaque() bool }); ok && whole.Opaque() {
		draw.Draw(grey, grey.Rect, picture, bounds.Min, draw.Src)
		return grey
	}
	opacity := image.NewGray(grey.Rect)
	var solid histogram
	eachPixel(opacity, func(x, y int, alpha *uint8) {
		c := picture.At(bounds.Min.X+x, bounds.Min.Y+y)
		_, _, _, a := c.RGBA()
		if *alpha = uint8(a >> 8); *alpha > 240 {
			solid[color.GrayModel.Convert(c).(color.Gray).Y]++
		}
	})
	if levels := histogramOf(opacity); solid.quantile(1)-solid.quantile(0) < 64 && levels.quantile(0) < 128 {
		return opacity
	}
	// The opaque part has paper of its own; let that run on under the rest.
	draw.Draw(grey, grey.Rect, image.NewUniform(color.Gray{uint8(solid.quantile(0.5))}), image.Point{}, draw.Src)
	draw.Draw(grey, grey.Rect, picture, bounds.Min, draw.Over)
	return grey
}

// findInk returns the ink alone, cropped. A small mark in a large picture gets a second, closer look.
func findInk(grey *image.Gray) (*image.Gray, error) {
	side := max(grey.Rect.Dx(), grey.Rect.Dy())
	scale := min(1, workingSide/float64(side))
	ink, err := liftInk(resize(grey, scale))
	if err != nil {
		return nil, err
	}
	box := keepMainMarks(ink)
	if extent := max(box.Dx(), box.Dy()); scale < 1 && extent < workingSide/8 {
		around := box.Inset(-extent - 4)
		enlarge := func(p image.Point) image.Point { return image.Pt(int(float64(p.X)/scale), int(float64(p.Y)/scale)) }
		return findInk(crop(grey, image.Rectangle{enlarge(around.Min), enlarge(around.Max)}.Intersect(grey.Rect)))
	}
	return crop(ink, box), nil
}

// thicken widens the line of a fine pen to about MNIST's, a ninth of the character's size.
func thicken(ink *image.Gray) *image.Gray {
	var area, outline float64
	eachPixel(ink, func(x, y int, v *uint8) {
		area += float64(*v)
		outline += math.Hypot(float64(*v)-float64(ink.GrayAt(x+1, y).Y), float64(*v)-float64(ink.GrayAt(x, y+1).Y))
	})
	line, size := 2*area/outline, float64(max(ink.Rect.Dx(), ink.Rect.Dy()))
	if line > size/14 {
		return ink
	}
	radius := int(math.Round((size/9 - line) / 2))
	return dilate(crop(ink, ink.Rect.Inset(-radius)), radius)
}
