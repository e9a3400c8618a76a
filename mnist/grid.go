package mnist

import (
	"fmt"
	"math"
	"slices"

	"github.com/quern/quern/internal/inputs"
	"github.com/quern/quern/kernels"
)

const (
	// LargestGrid is the most points that a [Grid] may have along a side.
	LargestGrid = 32
	// fittedImages are enough for a grid's place and its whitening.
	fittedImages = 2048
	// strayInk is the share that may lie outside a grid, on each side.
	strayInk = 0.003
)

// oneThread is for products too small to share.
var oneThread = kernels.Engine[float32]{Threads: 1}

// A Grid turns images into fewer inputs, which a network learns from sooner. It blurs them, reads them at points
// spread over where they have ink, and whitens those values. All of that is linear, so [Grid.Fold] can make
// the trained first layer into one that takes the pixels.
type Grid struct {
	side         int
	across, down axis
	blur         blur
	whitening    whitening
	kept         float64
}

// An axis is where a grid's points lie along the width or the height.
type axis struct {
	start, pitch float64                 // in pixels, from the image's edge
	weights      kernels.Matrix[float32] // points × pixels
}

// NewGrid fits a grid of side×side points to images.
func NewGrid(images Scaled, side int) (*Grid, error) {
	if side < 1 || side > LargestGrid {
		return nil, fmt.Errorf("a grid has 1 to %d points a side, not %d", LargestGrid, side)
	}
	if images.Len() == 0 {
		return nil, fmt.Errorf("there are no images to fit a grid of %d×%d to", side, side)
	}
	examples := slices.Collect(images.sampled(fittedImages))
	ink := measureInk(images, examples)
	g := &Grid{side: side, across: placeAxis(ink.columns, side), down: placeAxis(ink.rows, side)}
	g.blur = blurFor(max(g.across.pitch, g.down.pitch))
	g.across.weigh(g.blur)
	g.down.weigh(g.blur)

	values := kernels.NewMatrix[float32](len(examples), side*side)
	g.read(values, images, examples)
	g.whitening = fitWhitening(values)
	if ink.variance > 0 {
		g.kept = g.whitening.variance * g.across.pitch * g.down.pitch / ink.variance
	}
	return g, nil
}

// An inkMeasure is how much ink some images have in each column and row, and the sum of their pixels' variances.
type inkMeasure struct {
	columns, rows []float64
	variance      float64
}

func measureInk(images Scaled, examples []int) inkMeasure {
	image := kernels.NewMatrix[float32](1, images.inputs())
	mean := make([]float32, images.inputs())
	share := 1 / float32(len(examples))
	ink := inkMeasure{columns: make([]float64, images.Width), rows: make([]float64, images.Height)}
	for i := range examples {
		images.Fill(image, examples[i:i+1])
		oneThread.AddScaled(mean, mean, share, image.Row(0))
		ink.variance += float64(share) * oneThread.Dot(image.Row(0), image.Row(0))
	}
	ink.variance -= oneThread.Dot(mean, mean)
	for pixel, level := range mean {
		ink.columns[pixel%images.Width] += math.Abs(float64(level))
		ink.rows[pixel/images.Width] += math.Abs(float64(level))
	}
	return ink
}

// placeAxis spreads points over the pixels that have all but the stray ink.
func placeAxis(ink []float64, points int) axis {
	var total float64
	for _, amount := range ink {
		total += amount
	}
	first, last := 0, len(ink)-1
	for outside := ink[first]; outside < strayInk*total; outside += ink[first] {
		first++
	}
	for outside := ink[last]; outside < strayInk*total; outside += ink[last] {
		last--
	}
	return axis{
		start:   float64(first),
		pitch:   float64(last+1-first) / float64(points),
		weights: kernels.NewMatrix[float32](points, len(ink)),
	}
}

// place returns where a point is, with the first pixel's centre at 0.
func (a *axis) place(point int) float64 { return a.start + a.pitch*(float64(point)+0.5) - 0.5 }

// weigh works out what each pixel gives to each point, by blurring and then linear interpolation.
func (a *axis) weigh(b blur) {
	for point := range a.weights.Rows {
		row := a.weights.Row(point)
		for pixel := range row {
			row[pixel] = float32(max(0, 1-math.Abs(float64(pixel)-a.place(point))))
		}
		copy(row, b.transposed(row))
	}
}

// read sets the rows of dst to the listed images' values at the points.
func (g *Grid) read(dst kernels.Matrix[float32], images Scaled, examples []int) {
	flat := kernels.NewMatrix[float32](1, images.inputs())
	image := kernels.View(images.Height, images.Width, flat.Row(0))
	rows := kernels.NewMatrix[float32](g.side, images.Width)
	for i := range examples {
		images.Fill(flat, examples[i:i+1])
		oneThread.Gemm(1, g.down.weights, image, 0, rows)
		oneThread.Gemm(1, rows, g.across.weights.T(), 0, kernels.View(g.side, g.side, dst.Row(i)))
	}
}

// Kept returns about what share of the variance between the images is left at the points.
// It is low if their detail is too fine for the grid.
func (g *Grid) Kept() float64 { return g.kept }

// Fold returns the weights and bias of a layer on the pixels that does what the given one does on the grid.
func (g *Grid) Fold(weights kernels.Matrix[float32], bias []float32) (kernels.Matrix[float32], []float32) {
	units := weights.Cols
	foldedBias := kernels.NewMatrix[float32](1, units)
	oneThread.Forward(foldedBias, 1, kernels.View(1, g.side*g.side, g.whitening.shift), weights, bias, kernels.Linear)
	onPoints := kernels.NewMatrix[float32](units, g.side*g.side)
	oneThread.Gemm(1, weights.T(), g.whitening.matrix.T(), 0, onPoints)

	width, height := g.across.weights.Cols, g.down.weights.Cols
	onPixels := kernels.NewMatrix[float32](units, width*height)
	rows := kernels.NewMatrix[float32](g.side, width)
	for unit := range units {
		oneThread.Gemm(1, kernels.View(g.side, g.side, onPoints.Row(unit)), g.across.weights, 0, rows)
		oneThread.Gemm(1, g.down.weights.T(), rows, 0, kernels.View(height, width, onPixels.Row(unit)))
	}
	folded := kernels.NewMatrix[float32](width*height, units)
	kernels.Copy(folded, onPixels.T())
	return folded, foldedBias.Row(0)
}

// Gridded gives images to a network as a grid sees them. They must have the size of those that it was fitted to.
type Gridded struct {
	Grid   *Grid
	Images Scaled
}

func init() { inputs.Share[Gridded]() }

// Size returns the number of images and of the grid's points.
func (g Gridded) Size() (examples, width int) { return g.Images.Len(), g.Grid.side * g.Grid.side }

// Fill writes the listed images' inputs into the rows of dst.
func (g Gridded) Fill(dst kernels.Matrix[float32], examples []int) {
	g.checkSize()
	_, points := g.Size()
	values := kernels.NewMatrix[float32](len(examples), points)
	g.Grid.read(values, g.Images, examples)
	g.Grid.whitening.apply(dst.RowRange(0, len(examples)), values)
}

// NewDistorter prepares to distort the images before the grid sees them. It keeps a blurred copy of them.
// threads is the limit for making that, and the Distorter's own.
func (g Gridded) NewDistorter(seed uint64, threads int) *Distorter {
	g.checkSize()
	blurred := Scaled{g.Grid.blur.images(g.Images.Images, threads), g.Images.Divisor}
	side := g.Grid.side
	d := newDistorter(blurred, seed, side*side, func(point int) (x, y float64) {
		return g.Grid.across.place(point % side), g.Grid.down.place(point / side)
	})
	d.Threads = threads
	d.whitening = &g.Grid.whitening
	return d
}

func (g Gridded) checkSize() {
	width, height := g.Grid.across.weights.Cols, g.Grid.down.weights.Cols
	if g.Images.Width != width || g.Images.Height != height {
		panic(fmt.Sprintf("mnist: the grid is for images of %d×%d, not %d×%d",
			width, height, g.Images.Width, g.Images.Height))
	}
}
