package vec

// Widen sets dst[i] = src[i]·gain.
func (k *Kernels[T]) Widen(dst []T, src []byte, gain T) {
	whole := len(dst) / k.lanes * k.lanes
	for start, end := range Sweeps(whole) {
		k.widen(dst[start:end], src[start:], gain)
	}
	widenGeneric(dst[whole:], src[whole:], gain)
}

// A Frame holds a byte image on black, with its first pixel at (1, 1). The zero value is ready for [Frame.Set].
type Frame struct {
	pixels        []byte
	width, height int // of the image
}

// The black is a pixel wide, and more where the kernels read four bytes from each of two rows.
const blackCols, blackRows = 5, 3

func (f *Frame) stride() int { return f.width + blackCols }

// Set copies in an image whose rows have the given width.
func (f *Frame) Set(image []byte, width int) {
	height := len(image) / width
	if width != f.width || height != f.height {
		f.width, f.height = width, height
		f.pixels = make([]byte, f.stride()*(height+blackRows))
	}
	stride := f.stride()
	for row := range height {
		copy(f.pixels[(row+1)*stride+1:], image[row*width:][:width])
	}
}

// Resample sets dst[i] to gain times the frame's value at (x[i], y[i]), by bilinear interpolation.
func (k *Kernels[T]) Resample(dst, x, y []T, frame *Frame, gain T) {
	for start, end := range Sweeps(len(dst)) {
		k.resample(resampleArgs[T]{
			dst:    dst[start:end],
			x:      x[start:],
			y:      y[start:],
			upper:  frame.pixels,
			lower:  frame.pixels[frame.stride():],
			stride: T(frame.stride()),
			right:  T(frame.width + 1),
			bottom: T(frame.height + 1),
			gain:   gain,
		})
	}
}
