package mnist

import (
	"image"
	"math"

	"golang.org/x/image/draw"
)

// The grey images here all start at (0, 0).

func eachPixel(grey *image.Gray, visit func(x, y int, v *uint8)) {
	for y := range grey.Rect.Dy() {
		for x := range grey.Rect.Dx() {
			visit(x, y, &grey.Pix[y*grey.Stride+x])
		}
	}
}

func invert(grey *image.Gray) *image.Gray {
	eachPixel(grey, func(_, _ int, v *uint8) { *v = 255 - *v })
	return grey
}

// crop copies a part, which is black where it reaches outside.
func crop(grey *image.Gray, part image.Rectangle) *image.Gray {
	cropped := image.NewGray(part.Sub(part.Min))
	draw.Draw(cropped, cropped.Rect, grey, part.Min, draw.Src)
	return cropped
}

// extend adds a margin that repeats the edge.
func extend(grey *image.Gray, margin int) *image.Gray {
	size := grey.Rect.Size()
	extended := image.NewGray(image.Rect(0, 0, size.X+2*margin, size.Y+2*margin))
	eachPixel(extended, func(x, y int, v *uint8) {
		*v = grey.GrayAt(min(max(x-margin, 0), size.X-1), min(max(y-margin, 0), size.Y-1)).Y
	})
	return extended
}

func resize(grey *image.Gray, scale float64) *image.Gray {
	scaled := func(length int) int { return max(1, int(math.Round(float64(length)*scale))) }
	return resizeTo(grey, image.Pt(scaled(grey.Rect.Dx()), scaled(grey.Rect.Dy())))
}

func resizeTo(grey *image.Gray, size image.Point) *image.Gray {
	if size == grey.Rect.Size() {
		return crop(grey, grey.Rect)
	}
	resized := image.NewGray(image.Rectangle{Max: size})
	draw.CatmullRom.Scale(resized, resized.Rect, grey, grey.Rect, draw.Src, nil)
	return resized
}

// dilate gives each pixel the brightest value in the square around it, in place.
func dilate(grey *image.Gray, radius int) *image.Gray {
	before := make([]uint8, len(grey.Pix))
	// Each pass can double the reach so far.
	for reach := 0; reach < radius; {
		step := min(reach+1, radius-reach)
		for _, d := range []image.Point{{step, 0}, {0, step}} {
			copy(before, grey.Pix)
			eachPixel(grey, func(x, y int, v *uint8) {
				back := max(y-d.Y, 0)*grey.Stride + max(x-d.X, 0)
				forth := min(y+d.Y, grey.Rect.Dy()-1)*grey.Stride + min(x+d.X, grey.Rect.Dx()-1)
				*v = max(*v, before[back], before[forth])
			})
		}
		reach += step
	}
	return grey
}

// A histogram counts pixels by grey level.
type histogram [256]int

func histogramOf(grey *image.Gray) *histogram {
	var h histogram
	eachPixel(grey, func(_, _ int, v *uint8) { h[*v]++ })
	return &h
}

func edgeHistogram(grey *image.Gray) *histogram {
	var h histogram
	inside := grey.Rect.Inset(1)
	eachPixel(grey, func(x, y int, v *uint8) {
		if !image.Pt(x, y).In(inside) {
			h[*v]++
		}
	})
	return &h
}

func (h *histogram) count(low, high int) (n int) {
	for _, pixels := range h[max(low, 0) : min(high, 255)+1] {
		n += pixels
	}
	return n
}

// quantile returns the lowest level that occurs and has at least this share of the pixels at or below it.
func (h *histogram) quantile(share float64) int {
	wanted, seen := max(1, share*float64(h.count(0, 255))), 0
	for level, pixels := range h {
		if seen += pixels; float64(seen) >= wanted {
			return level
		}
	}
	return 0
}

// flatAt reports whether a third of the pixels have about this level.
func (h *histogram) flatAt(level int) bool { return 3*h.count(level-3, level+3) >= h.count(0, 255) }
