package kernels

import (
	"math"
	"testing"
)

func randomBytes(n int) []byte {
	rng, bytes := newRand(), make([]byte, n)
	for i := range bytes {
		bytes[i] = byte(rng.Uint32())
	}
	return bytes
}

func TestWiden(t *testing.T) {
	eachSet(t, func(t *testing.T, set *instructionSet) {
		eachLength(t, 1, func(v [][]float32) {
			src := randomBytes(len(v[0]))
			set.single.widenAll(v[0], src, 0.3)
			for i, got := range v[0] {
				if got != float32(src[i])*0.3 {
					t.Fatalf("%d became %g", src[i], got)
				}
			}
		})
	})
}

func TestResample(t *testing.T) {
	const width, height = 7, 5
	image := randomBytes(width * height)
	eachSet(t, func(t *testing.T, set *instructionSet) {
		var r Resampler
		eachLength(t, 3, func(v [][]float32) {
			dst, x, y := v[0], v[1], v[2]
			for i := range x {
				x[i], y[i] = 4+6*x[i], 3+5*y[i]
			}
			copy(x, []float32{1, width, 2, nan[float32](), 1e30, float32(math.Inf(-1))})
			copy(y, []float32{1, height, 3, 2, 1e30, 2})
			r.resample(set.single, dst, x, y, image, width, 0.5)
			for i, got := range dst {
				// Bilinear interpolation is a sum of tents, one on each pixel.
				var want float64
				for at, pixel := range image {
					dx, dy := math.Abs(float64(x[i])-float64(at%width+1)), math.Abs(float64(y[i])-float64(at/width+1))
					if dx < 1 && dy < 1 {
						want += 0.5 * float64(pixel) * (1 - dx) * (1 - dy)
					}
				}
				if !near(float64(got), want, 1e-4) {
					t.Fatalf("at (%g, %g) the image is %g, want %g", x[i], y[i], got, want)
				}
			}
		})
	})
}
