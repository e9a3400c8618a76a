package kernels

import (
	"fmt"

	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/vec"
)

// Widen sets dst[i] = src[i]·gain.
func Widen(dst []float32, src []byte, gain float32) {
	checkLength("dst", len(dst), len(src))
	mem.NoteWrite(dst)
	chosen.single.vec.Widen(dst, src, gain)
}

// A Resampler reads byte images between their pixels. The zero value is ready, and is for one goroutine at a time.
type Resampler struct{ frame vec.Frame }

// mostPixels keeps a pixel's position exact in float32, which the kernels compute it in.
const mostPixels = 1 << 20

// Resample sets dst[i] to gain times the image's value at (x[i], y[i]), by bilinear interpolation.
// The first pixel is at (1, 1), and all around the image is black. It may have up to 2²⁰ pixels.
func (r *Resampler) Resample(dst, x, y []float32, image []byte, width int, gain float32) {
	checkLength("x", len(x), len(dst))
	checkLength("y", len(y), len(dst))
	checkUnshifted(dst, "x", x)
	checkUnshifted(dst, "y", y)
	if width < 1 || len(image)%width != 0 || len(image) < 1 || len(image) > mostPixels {
		panic(fmt.Sprintf("kernels: image has %d pixels, which is not 1 to 2²⁰ in rows of %d", len(image), width))
	}
	mem.NoteRead(x)
	mem.NoteRead(y)
	mem.NoteWrite(dst)
	r.frame.Set(image, width)
	chosen.single.vec.Resample(dst, x, y, &r.frame, gain)
}
