package mnist_test

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/draw"

	"github.com/quern/quern/internal/mnisttest"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

// place enlarges a digit to the given side and puts it anywhere on a black canvas.
func place(rng *rand.Rand, digit *image.Gray, side, width, height int) *image.Gray {
	canvas := image.NewGray(image.Rect(0, 0, width, height))
	corner := image.Pt(rng.IntN(width-side+1), rng.IntN(height-side+1))
	draw.BiLinear.Scale(canvas, image.Rect(0, 0, side, side).Add(corner), digit, digit.Rect, draw.Src, nil)
	return canvas
}

// paint gives each pixel a colour from its ink and its place, all from 0 to 1.
func paint(ink *image.Gray, colour func(ink, x, y float64) color.NRGBA) image.Image {
	picture := image.NewNRGBA(ink.Rect)
	for at, v := range ink.Pix {
		x, y := at%ink.Stride, at/ink.Stride
		picture.SetNRGBA(x, y, colour(float64(v)/255, float64(x)/float64(ink.Rect.Dx()), float64(y)/float64(ink.Rect.Dy())))
	}
	return picture
}

func grey(level float64) color.NRGBA {
	v := uint8(255 * min(max(level, 0), 1))
	return color.NRGBA{v, v, v, 255}
}

func renderings(rng *rand.Rand) map[string]func(*image.Gray) image.Image {
	painted := func(side, width, height int, colour func(ink, x, y float64) color.NRGBA) func(*image.Gray) image.Image {
		return func(d *image.Gray) image.Image { return paint(place(rng, d, side, width, height), colour) }
	}
	onPaper := func(light func(x, y float64) float64) func(ink, x, y float64) color.NRGBA {
		return func(ink, x, y float64) color.NRGBA { return grey(light(x, y)*(1-0.7*ink) + 0.015*rng.NormFloat64()) }
	}
	inverted := func(ink, _, _ float64) color.NRGBA { return grey(1 - ink) }
	return map[string]func(*image.Gray) image.Image{
		"as it is":           func(d *image.Gray) image.Image { return d },
		"enlarged":           func(d *image.Gray) image.Image { return place(rng, d, 100, 100, 100) },
		"moved and inverted": painted(56, 130, 90, inverted),
		"tiny":               painted(14, 100, 80, inverted),
		"filling the frame": func(d *image.Gray) image.Image {
			return paint(place(rng, d.SubImage(image.Rect(4, 5, 24, 24)).(*image.Gray), 60, 60, 60), inverted)
		},
		"black on transparency": painted(60, 80, 80, func(ink, _, _ float64) color.NRGBA { return color.NRGBA{A: uint8(255 * ink)} }),
		"white on transparency": painted(60, 80, 80, func(ink, _, _ float64) color.NRGBA { return color.NRGBA{255, 255, 255, uint8(255 * ink)} }),
		"lit from one side":     painted(70, 120, 100, onPaper(func(x, y float64) float64 { return 0.35 + 0.4*x + 0.15*y })),
		"under a lamp":          painted(50, 120, 100, onPaper(func(x, y float64) float64 { return 0.85 - 0.7*((x-0.4)*(x-0.4)+(y-0.5)*(y-0.5)) })),
		"half in shadow":        painted(70, 120, 100, onPaper(func(x, _ float64) float64 { return 0.65 + 0.15*math.Tanh(30*(x-0.5)) })),
		"chalk on a board":      painted(70, 120, 100, func(ink, x, _ float64) color.NRGBA { return grey(0.15 + 0.15*x + 0.6*ink + 0.015*rng.NormFloat64()) }),
	}
}

func TestPicturesAreRecognisedLikeTheOriginals(t *testing.T) {
	const count = 400
	set := mnisttest.Set(t)
	data := func(im mnist.Images) mlp.Data {
		return mlp.Data{Inputs: mnist.Scaled{Images: im, Divisor: 255}, Labels: im.Labels}
	}
	// Without distortions, this network forgives less than the recipes' do.
	network, err := mlp.NewClassifier([]int{784, 128, 10}, kernels.ReLU, 1)
	if err != nil {
		t.Fatal(err)
	}
	trainer, err := mlp.NewSGD(network, data(set.Train), mlp.Data{}, mlp.Settings{Epochs: 3, Batch: 100, Rate: 0.005, Optimizer: kernels.AdamW, Momentum: 0.9, Anneal: true})
	if err != nil || trainer.Run(t.Context(), nil) != nil {
		t.Fatal("cannot train: ", err)
	}
	mistakes := func(im mnist.Images) int {
		score, err := network.Score(data(im))
		if err != nil {
			t.Fatal(err)
		}
		return score.Errors
	}
	originals := set.Test.Slice(0, count)
	for name := range renderings(nil) {
		render, seen := renderings(rand.New(rand.NewPCG(1, 2)))[name], mnist.Images{Width: 28, Height: 28, Labels: originals.Labels}
		for i := range count {
			digit, err := mnist.Digit(render(&image.Gray{Pix: originals.Image(i), Stride: 28, Rect: image.Rect(0, 0, 28, 28)}), 28, 28)
			if err != nil {
				t.Fatalf("%s: image %d: %v", name, i, err)
			}
			seen.Pixels = append(seen.Pixels, digit.Pix...)
		}
		t.Logf("%s: %d mistakes, against %d", name, mistakes(seen), mistakes(originals))
		if mistakes(seen) > mistakes(originals)+3*count/100 {
			t.Errorf("%s: more than 3 points worse than the originals", name)
		}
	}
}

func TestBlankPicturesAreErrors(t *testing.T) {
	for name := range renderings(nil) {
		render := renderings(rand.New(rand.NewPCG(1, 2)))[name]
		for range 30 {
			if _, err := mnist.Digit(render(image.NewGray(image.Rect(0, 0, 28, 28))), 28, 28); err == nil {
				t.Errorf("%s: found a digit", name)
			}
		}
	}
}

func TestAFinePenInALargePicture(t *testing.T) {
	picture := image.NewGray(image.Rect(0, 0, 2400, 1800))
	for at := range picture.Pix {
		if radius := math.Hypot(float64(at%2400-2000), float64(at/2400-300)); math.Abs(radius-60) > 1.5 {
			picture.Pix[at] = 200
		}
	}
	ring, err := mnist.Digit(picture, 28, 28)
	if err != nil {
		t.Fatal(err)
	}
	for at, v := range ring.Pix {
		if off := math.Abs(math.Hypot(float64(at%28-14), float64(at/28-14)) - 9); off > 3 && v > 0 || off < 0.1 && v < 100 {
			t.Fatalf("pixel (%d, %d) is %d, which is not a ring of 20×20", at%28, at/28, v)
		}
	}
}
