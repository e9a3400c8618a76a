package mnist_test

import (
	"bytes"
	"image"
	"image/color"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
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
	width, height := float64(ink.Rect.Dx()), float64(ink.Rect.Dy())
	for at, v := range ink.Pix {
		x, y := at%ink.Stride, at/ink.Stride
		picture.SetNRGBA(x, y, colour(float64(v)/255, float64(x)/width, float64(y)/height))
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
		"black on transparency": painted(60, 80, 80, func(ink, _, _ float64) color.NRGBA {
			return color.NRGBA{A: uint8(255 * ink)}
		}),
		"white on transparency": painted(60, 80, 80, func(ink, _, _ float64) color.NRGBA {
			return color.NRGBA{255, 255, 255, uint8(255 * ink)}
		}),
		"lit from one side": painted(70, 120, 100, onPaper(func(x, y float64) float64 {
			return 0.35 + 0.4*x + 0.15*y
		})),
		"under a lamp": painted(50, 120, 100, onPaper(func(x, y float64) float64 {
			return 0.85 - 0.7*((x-0.4)*(x-0.4)+(y-0.5)*(y-0.5))
		})),
		"half in shadow": painted(70, 120, 100, onPaper(func(x, _ float64) float64 {
			return 0.65 + 0.15*math.Tanh(30*(x-0.5))
		})),
		"chalk on a board": painted(70, 120, 100, func(ink, x, _ float64) color.NRGBA {
			return grey(0.15 + 0.15*x + 0.6*ink + 0.015*rng.NormFloat64())
		}),
	}
}

// toInk crops to the pixels above a level.
func toInk(ink *image.Gray, level uint8) *image.Gray {
	var bounds image.Rectangle
	for at, v := range ink.Pix {
		if v > level {
			bounds = bounds.Union(image.Rect(0, 0, 1, 1).Add(image.Pt(at%ink.Stride, at/ink.Stride)))
		}
	}
	cropped := image.NewGray(bounds.Sub(bounds.Min))
	draw.Draw(cropped, cropped.Rect, ink, bounds.Min, draw.Src)
	return cropped
}

// framed puts a digit, at three times its size, in the middle of 120×120.
func framed(digit *image.Gray) *image.Gray {
	canvas := image.NewGray(image.Rect(0, 0, 120, 120))
	draw.BiLinear.Scale(canvas, canvas.Rect.Inset(18), digit, digit.Rect, draw.Src, nil)
	return canvas
}

// crops are pictures that have no margin.
func crops(rng *rand.Rand) map[string]func(*image.Gray) image.Image {
	dark := func(ink, _, _ float64) color.NRGBA { return grey(1 - ink) }
	return map[string]func(*image.Gray) image.Image{
		"cropped":           func(d *image.Gray) image.Image { return paint(toInk(d, 0), dark) },
		"cropped hard":      func(d *image.Gray) image.Image { return paint(toInk(framed(d), 127), dark) },
		"cropped and light": func(d *image.Gray) image.Image { return toInk(framed(d), 50) },
		"cropped on grey": func(d *image.Gray) image.Image {
			return paint(toInk(framed(d), 50), func(ink, _, _ float64) color.NRGBA {
				return grey(0.57 - 0.45*ink + 0.012*rng.NormFloat64())
			})
		},
	}
}

// backdrops put a digit on paper with other things on it, or beside it.
func backdrops(rng *rand.Rand) map[string]func(*image.Gray) image.Image {
	// on takes the paper's brightness at a place from the middle, which it tilts by up to the given slope.
	on := func(tilt float64, paper func(x, y, phase float64) float64) func(*image.Gray) image.Image {
		return func(d *image.Gray) image.Image {
			slope := tilt * (2*rng.Float64() - 1)
			phase := rng.Float64()
			return paint(framed(d), func(ink, x, y float64) color.NRGBA {
				x, y = x-0.5, y-0.5
				return grey(min(paper(x+slope*y, y-slope*x, phase), 0.92-0.8*ink) + 0.008*rng.NormFloat64())
			})
		}
	}
	where := func(isThere bool, level float64) float64 {
		if isThere {
			return level
		}
		return 0.92
	}
	isRuled := func(at, phase, spacing float64) bool { return math.Mod(at+1+phase, spacing) < 2.0/120 }
	isBox := func(x, y, half float64) bool { return math.Abs(max(x, -x, y, -y)-half) < 1.0/120 }
	isRing := func(x, y float64) bool { return math.Abs(math.Hypot(x, y)-0.45) < 0.01 }
	return map[string]func(*image.Gray) image.Image{
		"ruled":        on(0.06, func(_, y, phase float64) float64 { return where(isRuled(y, phase, 0.23), 0.55) }),
		"ruled darkly": on(0, func(_, y, phase float64) float64 { return where(isRuled(y, phase, 0.4), 0.12) }),
		"squared": on(0.04, func(x, y, phase float64) float64 {
			return where(isRuled(y, phase, 0.17) || isRuled(x, phase, 0.17), 0.6)
		}),
		"in a box":      on(0.08, func(x, y, _ float64) float64 { return where(isBox(x, y, 0.38), 0.1) }),
		"in a snug box": on(0, func(x, y, _ float64) float64 { return where(isBox(x, y, 0.3), 0.1) }),
		"in a ring":     on(0, func(x, y, _ float64) float64 { return where(isRing(x, y), 0.1) }),
		"by an edge":    on(0.05, func(x, _, phase float64) float64 { return where(x > 0.37+0.1*phase, 0.03) }),
		"on a desk": on(0.1, func(x, y, _ float64) float64 {
			return where(x < -0.4 || y > 0.41, 0.3+0.05*math.Sin(90*y))
		}),
		"red on green": func(d *image.Gray) image.Image {
			return paint(framed(d), func(ink, _, _ float64) color.NRGBA {
				return color.NRGBA{uint8(255 * ink), uint8(130 * (1 - ink)), 0, 255}
			})
		},
		"broken": func(d *image.Gray) image.Image {
			ink := framed(d)
			clear(ink.Pix[58*120 : 61*120])
			return ink
		},
	}
}

func imageOf(im mnist.Images, i int) *image.Gray {
	return &image.Gray{Pix: im.Image(i), Stride: im.Width, Rect: image.Rect(0, 0, im.Width, im.Height)}
}

// A reader is a small network with its data's format. Without distortions, it forgives less than the recipes' do.
type reader struct {
	*mlp.Network
	mnist.Format
}

func newReader(t *testing.T, set *mnist.Set) reader {
	network, err := mlp.NewClassifier([]int{784, 128, 10}, kernels.ReLU, 1)
	if err != nil {
		t.Fatal(err)
	}
	data := mlp.Data{Inputs: mnist.Scaled{Images: set.Train, Divisor: 255}, Labels: set.Train.Labels}
	settings := mlp.Settings{Epochs: 3, Batch: 100, Rate: 0.005, Optimizer: kernels.AdamW, Momentum: 0.9, Anneal: true}
	trainer, err := mlp.NewSGD(network, data, mlp.Data{}, settings)
	if err != nil || trainer.Run(t.Context(), nil) != nil {
		t.Fatal("cannot train: ", err)
	}
	format, err := mnist.ParseFormat(set.Format().Meta(), 784, 10)
	if err != nil {
		t.Fatal(err)
	}
	return reader{network, format}
}

// mistakes counts all the labels as wrong unless there are as many images.
func (r reader) mistakes(im mnist.Images, labels []int) int {
	score, err := r.Score(mlp.Data{Inputs: mnist.Scaled{Images: im, Divisor: 255}, Labels: labels})
	if err != nil {
		return len(labels)
	}
	return score.Errors
}

// check compares the pictures of some digits, with this many in each, with the originals.
func (r reader) check(t *testing.T, originals mnist.Images, inEach int, render func(first int) image.Image) {
	want := r.mistakes(originals, originals.Labels)
	got := 0
	for i := 0; i < originals.Len(); i += inEach {
		seen, _ := r.Prepare(render(i)) // without images, all count as wrong
		got += r.mistakes(seen, originals.Labels[i:i+inEach])
	}
	t.Logf("%d mistakes, against %d", got, want)
	if got > want+3*originals.Len()/100 {
		t.Error("that is more than 3 points worse than the originals")
	}
}

func TestPicturesAreRecognisedLikeTheOriginals(t *testing.T) {
	set := mnisttest.Set(t)
	train, valid := set.Train.Split()
	r := newReader(t, &mnist.Set{Train: train, Classes: set.Classes})
	originals := valid.Slice(0, 402)
	for _, family := range []func(*rand.Rand) map[string]func(*image.Gray) image.Image{renderings, crops, backdrops} {
		for name := range family(nil) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				render := family(rand.New(rand.NewPCG(1, 2)))[name]
				r.check(t, originals, 1, func(i int) image.Image { return render(imageOf(originals, i)) })
			})
		}
	}
	t.Run("three in a row", func(t *testing.T) {
		r.check(t, originals, 3, func(first int) image.Image {
			row := image.NewGray(image.Rect(0, 0, 250, 100))
			for i := range 3 {
				digit := imageOf(originals, first+i)
				area := image.Rect(0, 0, 84, 84).Add(image.Pt(80*i, 7*i))
				draw.BiLinear.Scale(row, area, digit, digit.Rect, draw.Src, nil)
			}
			return row
		})
	})
}

// asEMNIST fits each digit's bounding box into the middle 24×24, and makes the ink dark.
func asEMNIST(im mnist.Images) mnist.Images {
	boxed := mnist.Images{
		Width:  28,
		Height: 28,
		Labels: im.Labels,
		Scale:  mnist.Scale{Offset: []float32{255}, Span: []float32{-255}},
	}
	for i := range im.Len() {
		ink := toInk(imageOf(im, i), 50)
		canvas := image.NewGray(image.Rect(0, 0, 28, 28))
		size := ink.Rect.Size().Mul(24).Div(max(ink.Rect.Dx(), ink.Rect.Dy()))
		corner := image.Pt(28, 28).Sub(size).Div(2)
		draw.ApproxBiLinear.Scale(canvas, image.Rectangle{corner, corner.Add(size)}, ink, ink.Rect, draw.Src, nil)
		for _, v := range canvas.Pix {
			boxed.Pixels = append(boxed.Pixels, 255-v)
		}
	}
	return boxed
}

func TestPicturesGetTheTrainingDatasFraming(t *testing.T) {
	set := mnisttest.Set(t)
	r := newReader(t, &mnist.Set{Train: asEMNIST(set.Train.Slice(0, 15_000)), Classes: set.Classes})
	render := renderings(rand.New(rand.NewPCG(1, 2)))["moved and inverted"]
	originals := set.Train.Slice(50_000, 50_400)
	r.check(t, asEMNIST(originals), 1, func(i int) image.Image { return render(imageOf(originals, i)) })
}

func TestBlankPicturesAreErrors(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	all := renderings(rng)
	for _, name := range []string{"ruled", "ruled darkly", "in a box", "by an edge"} {
		all[name] = backdrops(rng)[name]
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for range 30 {
			if _, err := mnist.Digit(all[name](image.NewGray(image.Rect(0, 0, 28, 28))), 28, 28); err == nil {
				t.Errorf("%s: found a digit", name)
			}
		}
	}
}

func TestShapesAreFramedIfTheTrainingImagesAre(t *testing.T) {
	// A block, half of it grey, that fills the height.
	training := mnist.Images{Width: 8, Height: 8, Pixels: bytes.Repeat([]byte{0, 0, 255, 255, 128, 128, 0, 0}, 8)}
	picture := paint(image.NewGray(image.Rect(0, 0, 200, 200)), func(_, x, y float64) color.NRGBA {
		if x < 0.1 || x >= 0.3 || y < 0.5 || y >= 0.9 {
			return grey(1)
		}
		return grey(0.5 * math.Floor(x/0.2))
	})
	seen, err := (&mnist.Set{Train: training}).Format().Prepare(picture)
	isClose := func(a, b byte) bool { return max(a, b)-min(a, b) < 20 }
	if err != nil || !slices.EqualFunc(seen.Pixels, training.Pixels, isClose) {
		t.Errorf("got %d and %v", seen.Pixels, err)
	}
}

func TestOtherImagesAreTakenWhole(t *testing.T) {
	// These are bright on the left, and run from 0 to 16.
	training := mnist.Images{Width: 4, Height: 2, Pixels: []byte{16, 12, 4, 0, 16, 12, 4, 0}}
	picture := &image.Gray{Pix: []byte{255, 170, 85, 0, 255, 170, 85, 0}, Stride: 4, Rect: image.Rect(0, 0, 4, 2)}
	seen, err := (&mnist.Set{Train: training}).Format().Prepare(picture)
	if err != nil || !slices.Equal(seen.Image(0), picture.Pix) || seen.Values[0] != 16 {
		t.Errorf("got %+v and %v", seen, err)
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
		off := math.Abs(math.Hypot(float64(at%28-14), float64(at/28-14)) - 9)
		if off > 3 && v > 0 || off < 0.1 && v < 100 {
			t.Fatalf("pixel (%d, %d) is %d, which is not a ring of 20×20", at%28, at/28, v)
		}
	}
}
