package mnist

import (
	"math"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
)

// The standard deviations of a distortion of strength 1. Lengths are shares of the image's side.
const (
	rotation   = 0.1 // radians
	stretch    = 0.06
	shear      = 0.06
	shift      = 0.02
	elastic    = 0.035    // Simard's α = 30 with σ = 5 comes to this
	smoothness = 5.0 / 28 // Simard's σ
)

// Each pixel's displacement is a sum of fields with random weights: the three affine ones, and Gaussian
// bumps on a grid. The bumps stand in for blurred noise, and make a whole batch's fields one matrix product.
const (
	affineFields = 3
	bumpsAcross  = 6
	fields       = affineFields + bumpsAcross*bumpsAcross
	// imagesPerTask keeps a task's coordinates in L2.
	imagesPerTask = 16
)

// A Distorter gives images fresh affine and elastic distortions. It is for one goroutine at a time.
type Distorter struct {
	// Threads limits the threads, if it is positive. It never changes the result.
	Threads int

	images    Scaled
	seed      kernels.Stream
	basis     kernels.Matrix[float32] // fields × points, which are the pixels or a grid's
	whitening *whitening              // a grid's
	tasks     []*distortionTask

	// The batch under way.
	dst      kernels.Matrix[float32]
	examples []int
	stream   kernels.Stream
	strength float32
}

type distortionTask struct {
	weights     kernels.Matrix[float32] // a row for each image's x, then one for its y
	coordinates kernels.Matrix[float32] // likewise
	values      kernels.Matrix[float32] // a row for each image, if they are still to be whitened
	resampler   kernels.Resampler
	image       []byte // for images that are not stored as the resampler takes them
}

// NewDistorter prepares to distort images.
func NewDistorter(images Scaled, seed uint64) *Distorter {
	return newDistorter(images, seed, images.inputs(), func(pixel int) (x, y float64) {
		return float64(pixel % images.Width), float64(pixel / images.Width)
	})
}

// newDistorter prepares to read distorted images at some points.
func newDistorter(images Scaled, seed uint64, points int, place func(point int) (x, y float64)) *Distorter {
	width, height := float64(images.Width), float64(images.Height)
	basis := kernels.NewMatrix[float32](fields, points)
	for point := range points {
		x, y := place(point)
		x -= (width - 1) / 2
		y -= (height - 1) / 2
		basis.Row(0)[point] = 1
		basis.Row(1)[point] = float32(x)
		basis.Row(2)[point] = float32(y)
		var bumps [bumpsAcross * bumpsAcross]float64
		var squares float64
		for i := range bumps {
			centre := func(step int) float64 { return 1.1 * (float64(step)/(bumpsAcross-1) - 0.5) }
			distance := math.Hypot(x/width-centre(i%bumpsAcross), y/height-centre(i/bumpsAcross)) / smoothness
			bumps[i] = math.Exp(-distance * distance / 2)
			squares += bumps[i] * bumps[i]
		}
		for i, bump := range bumps {
			basis.Row(affineFields + i)[point] = float32(bump * elastic * math.Sqrt(width*height/squares))
		}
	}
	return &Distorter{images: images, seed: kernels.Stream(seed), basis: basis}
}

// Fill writes distorted copies of the listed images into the rows of dst. The distortions depend on
// nothing but the seed, the step and the row. A strength of 1 suits MNIST, and 0 leaves the images
// as [Images.Image] gives them.
func (d *Distorter) Fill(dst kernels.Matrix[float32], examples []int, step int, strength float64) {
	if dst.Rows != len(examples) || dst.Cols != d.basis.Cols {
		panic("mnist: dst must have a row for each example and a column for each input")
	}
	tasks := (len(examples) + imagesPerTask - 1) / imagesPerTask
	for len(d.tasks) < tasks {
		d.tasks = append(d.tasks, d.newTask())
	}
	d.dst = dst
	d.examples = examples
	d.stream = d.seed.Sub(step)
	d.strength = float32(strength)
	pool.Run((*distortionJob)(d), tasks, pool.Threads(d.Threads))
}

func (d *Distorter) newTask() *distortionTask {
	t := &distortionTask{
		weights:     kernels.NewMatrix[float32](2*imagesPerTask, fields),
		coordinates: kernels.NewMatrix[float32](2*imagesPerTask, d.basis.Cols),
		image:       make([]byte, d.images.inputs()),
	}
	if d.whitening != nil {
		t.values = kernels.NewMatrix[float32](imagesPerTask, d.basis.Cols)
	}
	return t
}

type distortionJob Distorter

// Do distorts one task's share of the batch.
func (d *distortionJob) Do(task int) {
	t := d.tasks[task]
	first := task * imagesPerTask
	end := min(first+imagesPerTask, len(d.examples))
	clear(t.weights.Data)
	d.stream.Sub(task).AddNormal(t.weights, t.weights, d.strength)
	for i := range imagesPerTask {
		d.makeAffine(t.weights.Row(2*i), t.weights.Row(2*i+1))
	}
	oneThread.Gemm(1, t.weights, d.basis, 0, t.coordinates)
	dst := d.dst.RowRange(first, end)
	if d.whitening == nil {
		d.resample(t, dst, d.examples[first:end])
		return
	}
	values := t.values.RowRange(0, dst.Rows)
	d.resample(t, values, d.examples[first:end])
	d.whitening.apply(dst, values)
}

func (d *distortionJob) resample(t *distortionTask, dst kernels.Matrix[float32], examples []int) {
	for i, example := range examples {
		x, y := t.coordinates.Row(2*i), t.coordinates.Row(2*i+1)
		image := d.images.levels(example, t.image)
		t.resampler.Resample(dst.Row(i), x, y, image, d.images.Width, 1/d.images.Divisor)
	}
}

// makeAffine turns the first three random weights of x and of y into a map near the identity.
func (d *distortionJob) makeAffine(x, y []float32) {
	width, height := float32(d.images.Width), float32(d.images.Height)
	sin, cos := math.Sincos(rotation * float64(y[1]))
	x[0] = (width+1)/2 + shift*width*x[0]
	x[1] = float32(cos) * (1 + stretch*x[1])
	x[2] = shear*x[2] - float32(sin)
	y[0] = (height+1)/2 + shift*height*y[0]
	y[1] = float32(sin)
	y[2] = float32(cos) * (1 + stretch*y[2])
}
