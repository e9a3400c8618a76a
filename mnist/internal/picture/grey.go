package picture

import (
	"image"
	"image/color"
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

func longerSide(r image.Rectangle) int { return max(r.Dx(), r.Dy()) }

func clone(grey *image.Gray) *image.Gray { return crop(grey, grey.Rect) }

func invert(grey *image.Gray) *image.Gray {
	eachPixel(grey, func(_, _ int, v *uint8) { *v = 255 - *v })
	return grey
}

// crop copies a part, which is black where it reaches outside.
func crop(grey *image.Gray, part image.Rectangle) *image.Gray {
	cropped := image.NewGray(part)
	paste(cropped, grey)
	cropped.Rect = part.Sub(part.Min)
	return cropped
}

// paste copies the pixels that both images have. These two need not start at (0, 0).
func paste(dst, src *image.Gray) {
	both := dst.Rect.Intersect(src.Rect)
	for y := both.Min.Y; y < both.Max.Y; y++ {
		copy(dst.Pix[dst.PixOffset(both.Min.X, y):][:both.Dx()], src.Pix[src.PixOffset(both.Min.X, y):])
	}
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
		return clone(grey)
	}
	resized := image.NewGray(image.Rectangle{Max: size})
	draw.CatmullRom.Scale(resized, resized.Rect, grey, grey.Rect, draw.Src, nil)
	return resized
}

// dilate gives each pixel the brightest value in the square around it, in place.
func dilate(grey *image.Gray, radius int) *image.Gray {
	width, height := grey.Rect.Dx(), grey.Rect.Dy()
	before := make([]uint8, len(grey.Pix))
	row := func(pixels []uint8, y int) []uint8 { return pixels[min(max(y, 0), height-1)*grey.Stride:][:width] }
	// Each pass can double the reach so far.
	for reach := 0; reach < radius; {
		step := min(reach+1, radius-reach)
		for y := range height {
			in, out := row(grey.Pix, y), row(before, y)
			for x := range out {
				out[x] = max(in[max(x-step, 0)], in[x], in[min(x+step, width-1)])
			}
		}
		for y := range height {
			above := row(before, y-step)
			level := row(before, y)
			below := row(before, y+step)
			out := row(grey.Pix, y)
			for x := range out {
				out[x] = max(above[x], level[x], below[x])
			}
		}
		reach += step
	}
	return grey
}

// A scan reads a grey image along its rows, or if it is turned, down its columns.
type scan struct {
	*image.Gray
	turned bool
}

func bothWays(grey *image.Gray) [2]scan { return [2]scan{{grey, false}, {grey, true}} }

// own converts between the image's coordinates and the scan's, in which x runs along it.
func (s scan) own(r image.Rectangle) image.Rectangle {
	if s.turned {
		return image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X)
	}
	return r
}

// at returns 0 outside the image.
func (s scan) at(x, y int) uint8 {
	if s.turned {
		x, y = y, x
	}
	return s.GrayAt(x, y).Y
}

func (s scan) set(x, y int, v uint8) {
	if s.turned {
		x, y = y, x
	}
	s.SetGray(x, y, color.Gray{v})
}

// A histogram counts pixels by grey level.
type histogram [256]int

func histogramOf(grey *image.Gray) *histogram {
	var h histogram
	eachPixel(grey, func(_, _ int, v *uint8) { h[*v]++ })
	return &h
}

func (h *histogram) total() (n int) {
	for _, pixels := range h {
		n += pixels
	}
	return n
}

// quantile returns the lowest level that occurs and has at least this share of the pixels at or below it.
func (h *histogram) quantile(share float64) int {
	wanted := max(1, share*float64(h.total()))
	seen := 0
	for level, pixels := range h {
		seen += pixels
		if float64(seen) >= wanted {
			return level
		}
	}
	return 0
}

// contrast returns the distance between the darkest and the brightest level, apart from stray pixels.
func (h *histogram) contrast() int { return h.quantile(0.9995) - h.quantile(0.0005) }
