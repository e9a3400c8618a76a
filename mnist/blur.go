package mnist

import (
	"encoding/binary"
	"math"

	"github.com/quern/quern/internal/pool"
)

// A blur is some passes of the weights ¼, ½, ¼ along both axes, with black all around the image.
// The first pass reaches one pixel to each side, and each further one twice as far.
type blur struct{ passes int }

// blurFor returns what keeps ink from slipping between points that are so many pixels apart.
func blurFor(pitch float64) blur {
	const finePitch = 1.2
	if pitch <= finePitch {
		return blur{}
	}
	return blur{max(1, int(math.Round(math.Log2(pitch))))}
}

// wordPixels are blurred at once, so narrower images cannot be.
const wordPixels = 8

// transposed takes the weights of a blurred row's or column's pixels to those of the pixels before the blur.
func (b blur) transposed(weights []float32) []float32 {
	for pass := b.passes - 1; pass >= 0; pass-- {
		reach := 1 << pass
		spread := make([]float32, reach+len(weights)+reach)
		for i, w := range weights {
			spread[i] += w / 4
			spread[i+reach] += w / 2
			spread[i+2*reach] += w / 4
		}
		weights = spread[reach : reach+len(weights)]
	}
	return weights
}

// images returns a blurred copy of the images' levels.
func (b blur) images(im Images, threads int) Images {
	if b.passes == 0 {
		return im
	}
	job := blurJob{blur: b, from: im, to: Images{Width: im.Width, Height: im.Height}}
	job.to.Pixels = make([]byte, im.Len()*im.inputs())
	pool.Run(&job, (im.Len()+blurredPerTask-1)/blurredPerTask, pool.Threads(threads))
	return job.to
}

const blurredPerTask = 256

type blurJob struct {
	blur
	from, to Images
}

// Do blurs one task's share of the images.
func (b *blurJob) Do(task int) {
	width, height := b.from.Width, b.from.Height
	margin := 1 << b.passes
	spare := make([]byte, width*height)
	black := make([]byte, width)
	line := make([]byte, margin+width+margin)
	for i := task * blurredPerTask; i < min((task+1)*blurredPerTask, b.from.Len()); i++ {
		src, dst := b.from.levels(i, spare), b.to.Image(i)
		row := func(y int) []byte {
			if y < 0 || y >= height {
				return black
			}
			return src[y*width:]
		}
		for pass := range b.passes {
			if pass > 0 {
				copy(spare, dst)
				src = spare
			}
			reach := 1 << pass
			for y := range height {
				blend(line[margin:][:width], row(y-reach), row(y), row(y+reach))
				blend(dst[y*width:][:width], line[margin-reach:], line[margin:], line[margin+reach:])
			}
		}
	}
}

// blend sets dst to (before + 2·middle + after)/4, a word at a time.
func blend(dst, before, middle, after []byte) {
	const highBits = 0xfefefefefefefefe // of each byte, so that halving carries nothing into the next
	word := binary.LittleEndian
	for next := 0; next < len(dst); next += wordPixels {
		at := min(next, len(dst)-wordPixels)
		a, b, c := word.Uint64(before[at:]), word.Uint64(middle[at:]), word.Uint64(after[at:])
		sides := (a & c) + (a^c)&highBits>>1                      // their mean, rounded down
		word.PutUint64(dst[at:], (sides|b)-(sides^b)&highBits>>1) // and that one, rounded up
	}
}
