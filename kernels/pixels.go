package kernels

import "fmt"

// Widen sets dst[i] = src[i]·gain.
func Widen(dst []float32, src []byte, gain float32) { chosen.single.widenAll(dst, src, gain) }

func (r *routines[T]) widenAll(dst []T, src []byte, gain T) {
	checkLength("dst", len(dst), len(src))
	noteWrite(dst)
	whole := len(dst) / r.lanes * r.lanes
	for at := 0; at < whole; at += longestSweep {
		r.widen(piece(dst[:whole], at), src[at:], gain)
	}
	widenGeneric(dst[whole:], src[whole:], gain)
}

// A Resampler reads byte images between their pixels. The zero value is ready, and is for one goroutine at a time.
type Resampler struct {
	framed        []byte // the image inside a black frame
	width, height int
}

// The frame is a pixel wide, and more where the kernels read four bytes from each of two rows.
const frameCols, frameRows = 5, 3

// Resample sets dst[i] to gain times the image's value at (x[i], y[i]), by bilinear interpolation.
// The first pixel is at (1, 1), and all around the image is black. It may have up to 2²⁰ pixels.
func (r *Resampler) Resample(dst, x, y []float32, image []byte, width int, gain float32) {
	r.resample(chosen.single, dst, x, y, image, width, gain)
}

func (r *Resampler) resample(kernels *routines[float32], dst, x, y []float32, image []byte, width int, gain float32) {
	checkLength("x", len(x), len(dst))
	checkLength("y", len(y), len(dst))
	checkUnshifted(dst, "x", x)
	checkUnshifted(dst, "y", y)
	if width < 1 || len(image)%width != 0 || len(image) < 1 || len(image) > 1<<20 {
		panic(fmt.Sprintf("kernels: image has %d pixels, which is not 1 to 2²⁰ in rows of %d", len(image), width))
	}
	noteRead(x)
	noteRead(y)
	noteWrite(dst)
	height, stride := len(image)/width, width+frameCols
	if width != r.width || height != r.height {
		*r = Resampler{make([]byte, stride*(height+frameRows)), width, height}
	}
	for row := range height {
		copy(r.framed[(row+1)*stride+1:], image[row*width:][:width])
	}
	args := resampleArgs[float32]{upper: r.framed, lower: r.framed[stride:], stride: float32(stride), right: float32(width + 1), bottom: float32(height + 1), gain: gain}
	for at := 0; at < len(dst); at += longestSweep {
		args.dst, args.x, args.y = piece(dst, at), x[at:], y[at:]
		kernels.resample(args)
	}
}
