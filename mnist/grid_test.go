package mnist

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
)

// checks returns images of random squares with the given side, inside a margin.
func checks(count, width, height, square, margin int) Scaled {
	rng := rand.New(rand.NewPCG(1, 2))
	im := Images{Width: width, Height: height, Pixels: make([]byte, count*width*height)}
	for i := range count {
		levels := rng.Perm(256)
		for y := margin; y < height-margin; y++ {
			for x := margin; x < width-margin; x++ {
				im.Image(i)[y*width+x] = byte(levels[(x/square+y/square*17)%256])
			}
		}
	}
	return Scaled{im, 255}
}

func onGrid(t *testing.T, images Scaled, side int) (Gridded, kernels.Matrix[float32]) {
	t.Helper()
	grid, err := NewGrid(images, side)
	if err != nil {
		t.Fatal(err)
	}
	gridded := Gridded{grid, images}
	inputs := kernels.NewMatrix[float32](gridded.Size())
	gridded.Fill(inputs, countTo(images.Len()))
	return gridded, inputs
}

func eachGrid(t *testing.T, test func(t *testing.T, g Gridded, inputs kernels.Matrix[float32])) {
	inverted := checks(300, 28, 28, 3, 2)
	inverted.Scale = uniformScale(255, -255)
	for name, c := range map[string]struct {
		images Scaled
		side   int
	}{
		"like digits":        {checks(300, 28, 28, 3, 3), 12},
		"inked to the edges": {checks(300, 29, 21, 4, 0), 9},
		"in three passes":    {checks(300, 61, 50, 9, 1), 7},
		"narrow":             {checks(300, 7, 30, 3, 0), 3},
		"finer than pixels":  {checks(300, 9, 9, 2, 0), 12},
		"inverted":           {inverted, 10},
	} {
		t.Run(name, func(t *testing.T) {
			gridded, inputs := onGrid(t, c.images, c.side)
			test(t, gridded, inputs)
		})
	}
}

func TestAFoldedLayerGivesTheSameOnThePixels(t *testing.T) {
	eachGrid(t, func(t *testing.T, g Gridded, inputs kernels.Matrix[float32]) {
		bias := []float32{1, -2, 3}
		weights := kernels.NewMatrix[float32](inputs.Cols, len(bias))
		kernels.Stream(1).AddNormal(weights, weights, 1)
		folded, foldedBias := g.Grid.Fold(weights, bias)
		pixels := kernels.NewMatrix[float32](g.Images.Size())
		g.Images.Fill(pixels, countTo(pixels.Rows))
		sum := func(x []float32, w kernels.Matrix[float32], b []float32, unit int) float64 {
			total := float64(b[unit])
			for i, v := range x {
				total += float64(v) * float64(w.At(i, unit))
			}
			return total
		}
		for i := range inputs.Rows {
			for unit := range bias {
				got, want := sum(pixels.Row(i), folded, foldedBias, unit), sum(inputs.Row(i), weights, bias, unit)
				if !(math.Abs(got-want) < 1e-3) {
					t.Fatalf("image %d gives unit %d %g, want %g", i, unit, got, want)
				}
			}
		}
	})
}

// The distorter blurs bytes and interpolates, where Fill multiplies by weights.
func TestUndistortedImagesAreAsTheGridSeesThem(t *testing.T) {
	defer pool.Pretend(3)()
	eachGrid(t, func(t *testing.T, g Gridded, inputs kernels.Matrix[float32]) {
		distort := func(threads int, strength float64) kernels.Matrix[float32] {
			dst := kernels.NewMatrix[float32](inputs.Rows, inputs.Cols)
			g.NewDistorter(1, threads).Fill(dst, countTo(dst.Rows), 0, strength)
			return dst
		}
		got := distort(0, 0)
		// Each pass of the blur rounds by under a grey level, which the whitening then raises.
		greyLevel := float64(slices.Max(g.Grid.whitening.matrix.Data)) / 255
		rounding := 1e-3 + float64(g.Grid.blur.passes)*greyLevel
		for at, want := range inputs.Data {
			if !(math.Abs(float64(got.Data[at]-want)) < rounding) {
				t.Fatalf("value %d is %g, want %g", at, got.Data[at], want)
			}
		}
		moved := distort(1, 1)
		if slices.Equal(moved.Data, got.Data) || !slices.Equal(moved.Data, distort(3, 1).Data) {
			t.Error("distortions must differ by the strength, and not by the threads")
		}
	})
}

func covarianceOf(m kernels.Matrix[float32]) *mat.SymDense {
	double := mat.NewDense(m.Rows, m.Cols, nil)
	double.Apply(func(i, j int, _ float64) float64 { return float64(m.At(i, j)) }, double)
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, double, nil)
	covariance.ScaleSym(float64(m.Rows-1)/float64(m.Rows), &covariance)
	return &covariance
}

func TestWhiteningEvensOutTheVariances(t *testing.T) {
	eachGrid(t, func(t *testing.T, g Gridded, inputs kernels.Matrix[float32]) {
		values := kernels.NewMatrix[float32](inputs.Rows, inputs.Cols)
		g.Grid.read(values, g.Images, countTo(values.Rows))
		var before, after mat.EigenSym
		if !before.Factorize(covarianceOf(values), false) || !after.Factorize(covarianceOf(inputs), false) {
			t.Fatal("no eigenvalues")
		}
		floor := varianceFloor * mat.Norm(covarianceOf(values), 2)
		got := after.Values(nil)
		for i, variance := range before.Values(nil) {
			if want := variance / (variance + floor); math.Abs(got[i]-want) > 1e-3 {
				t.Fatalf("variance %d is %g, want %g", i, got[i], want)
			}
		}
		var mean float64
		for i := range inputs.Rows {
			mean += float64(inputs.At(i, inputs.Cols/2)) / float64(inputs.Rows)
		}
		if math.Abs(mean) > 1e-3 {
			t.Errorf("the middle input's mean is %g", mean)
		}
	})
}

func TestAGridCoversTheInkAndTellsWhatItLoses(t *testing.T) {
	coarse, _ := onGrid(t, checks(100, 40, 34, 12, 5), 12)
	fine, _ := onGrid(t, checks(100, 40, 34, 1, 5), 12)
	across, down := coarse.Grid.across, coarse.Grid.down
	if got := fmt.Sprint(across.start, across.pitch, down.start, down.pitch); got != "5 2.5 5 2" {
		t.Errorf("the starts and pitches are %s", got)
	}
	if coarse.Grid.Kept() < 0.7 || coarse.Grid.Kept() > 1.1 || fine.Grid.Kept() > 0.15 {
		t.Errorf("it keeps %.2f of large squares and %.2f of noise", coarse.Grid.Kept(), fine.Grid.Kept())
	}
}

func TestImagesThatAreAllAlikeGiveZeros(t *testing.T) {
	for _, level := range []byte{0, 77} {
		_, inputs := onGrid(t, Scaled{Images{Width: 9, Height: 9, Pixels: slices.Repeat([]byte{level}, 81*50)}, 255}, 4)
		if !(max(slices.Max(inputs.Data), -slices.Min(inputs.Data)) < 0.01) {
			t.Errorf("images of %d give %v", level, inputs.Row(0))
		}
	}
	for _, side := range []int{0, LargestGrid + 1} {
		if _, err := NewGrid(checks(1, 9, 9, 1, 0), side); err == nil {
			t.Errorf("a side of %d was taken", side)
		}
	}
}
