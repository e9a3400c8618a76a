package vec

import (
	"math"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
)

func randomBytes(n int) []byte {
	rng := kerneltest.NewRand()
	bytes := make([]byte, n)
	for i := range bytes {
		bytes[i] = byte(rng.Uint32())
	}
	return bytes
}

func TestWiden(t *testing.T) {
	eachSingle(t, func(t *testing.T, k *Kernels[float32]) {
		kerneltest.EachLength(t, 1, func(v [][]float32) {
			src := randomBytes(len(v[0]))
			k.Widen(v[0], src, 0.3)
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
	eachSingle(t, func(t *testing.T, k *Kernels[float32]) {
		var frame Frame
		frame.Set(image, width)
		kerneltest.EachLength(t, 3, func(v [][]float32) {
			dst, x, y := v[0], v[1], v[2]
			for i := range x {
				x[i], y[i] = 4+6*x[i], 3+5*y[i]
			}
			copy(x, []float32{1, width, 2, kerneltest.NaN[float32](), 1e30, float32(math.Inf(-1))})
			copy(y, []float32{1, height, 3, 2, 1e30, 2})
			k.Resample(dst, x, y, &frame, 0.5)
			for i, got := range dst {
				// Bilinear interpolation is a sum of tents, one on each pixel.
				var want float64
				for at, pixel := range image {
					dx := math.Abs(float64(x[i]) - float64(at%width+1))
					dy := math.Abs(float64(y[i]) - float64(at/width+1))
					if dx < 1 && dy < 1 {
						want += 0.5 * float64(pixel) * (1 - dx) * (1 - dy)
					}
				}
				if !kerneltest.Near(float64(got), want, 1e-4) {
					t.Fatalf("at (%g, %g) the image is %g, want %g", x[i], y[i], got, want)
				}
			}
		})
	})
}
