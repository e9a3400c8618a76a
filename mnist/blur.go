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

// Do blurs one task's share of the images. On black, an image can be blurred as if it were one long row.
func (b *blurJob) Do(task int) {
	width, height := b.from.Width, b.from.Height
	margin := 1 << (b.passes - 1)
	stride := width + margin
	length := (height*stride + wordPixels - 1) / wordPixels * wordPixels
	start := margin * stride
	framed := make([]byte, start+length+start)
	half := make([]byte, margin+length+margin) // blurred down the columns only
	blurred := make([]byte, length)
	for i := task * blurredPerTask; i < min((task+1)*blurredPerTask, b.from.Len()); i++ {
		dst := b.to.Image(i)
		src := b.from.levels(i, dst)
		for pass := range b.passes {
			for y := range height {
				copy(framed[start+y*stride:], src[y*width:][:width])
			}
			reach := 1 << pass
			blend(half[margin:][:length], framed[start-reach*stride:], framed[start:], framed[start+reach*stride:])
			blend(blurred, half[margin-reach:], half[margin:], half[margin+reach:])
			for y := range height {
				copy(dst[y*width:][:width], blurred[y*stride:])
			}
			src = dst
		}
	}
}

const wordPixels = 8

// blend sets dst, which is whole words, to (before + 2·middle + after)/4.
func blend(dst, before, middle, after []byte) {
	const highBits = 0xfefefefefefefefe // of each byte, so that halving carries nothing into the next
	word := func(pixels []byte, at int) uint64 { return binary.LittleEndian.Uint64(pixels[at : at+wordPixels]) }
	for at := 0; at < len(dst); at += wordPixels {
		a, b, c := word(before, at), word(middle, at), word(after, at)
		sides := (a & c) + (a^c)&highBits>>1       // their mean, rounded down
		all := (sides | b) - (sides^b)&highBits>>1 // and that one, rounded up
		binary.LittleEndian.PutUint64(dst[at:at+wordPixels], all)
	}
}
