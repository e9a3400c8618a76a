package kernels

import (
	"slices"

	"github.com/quern/quern/internal/pool"
)

const (
	// dotBlock is how many products are summed in T before the sum goes into a float64.
	dotBlock = 2048
	// vectorTasks is the most stretches that long vectors are cut into.
	vectorTasks = 32
)

// Dot returns the sum of x[i]·y[i], accumulated block by block in float64.
func (e Engine[T]) Dot(x, y []T) float64 {
	checkLength("y", len(y), len(x))
	noteRead(x)
	noteRead(y)
	if len(x) <= dotBlock {
		return float64(e.routines().dot(x, y))
	}
	return e.overVectors(vectorJob[T]{x: x, y: y})
}

// AddScaled sets dst = y + alpha·x. Each of x and y is dst or does not overlap it.
func (e Engine[T]) AddScaled(dst, y []T, alpha T, x []T) {
	checkLength("x", len(x), len(dst))
	checkLength("y", len(y), len(dst))
	checkUnshifted(dst, "x", x)
	checkUnshifted(dst, "y", y)
	noteRead(x)
	noteRead(y)
	noteWrite(dst)
	if len(x) <= longestSweep {
		e.routines().addScaled(dst, y, x, alpha)
	} else {
		e.overVectors(vectorJob[T]{dst: dst, x: x, y: y, alpha: alpha})
	}
}

// Scale multiplies x by alpha.
func Scale[T Float](alpha T, x []T) {
	noteWrite(x)
	routinesOf[T](chosen).scaleAll(x, alpha)
}

// SquaredDistance returns the sum of (x[i] − y[i])², accumulated block by block in float64.
func SquaredDistance(x, y []float32) (sum float64) {
	checkLength("y", len(y), len(x))
	noteRead(x)
	noteRead(y)
	for at := 0; at < len(x); at += dotBlock {
		sum += float64(chosen.single.squaredDistance(x[at:min(at+dotBlock, len(x))], y[at:]))
	}
	return sum
}

// FirstOutside returns the position of the first element that is NaN or not from low to high, or −1.
func FirstOutside(x []float32, low, high float32) int {
	return chosen.single.firstOutside(x, low, high)
}

func (r *routines[T]) firstOutside(x []T, low, high T) int {
	noteRead(x)
	for at := 0; at < len(x); at += longestSweep {
		if r.excess(piece(x, at), low, high) != 0 {
			return slices.IndexFunc(x, func(v T) bool { return !(v >= low && v <= high) })
		}
	}
	return -1
}

// A vectorJob is AddScaled, or Dot if it has no dst.
type vectorJob[T Float] struct {
	*routines[T]
	dst, x, y []T
	alpha     T
}

type sharedVectors[T Float] struct {
	vectorJob[T]
	stretches split
	sums      [vectorTasks]float64
}

func (e Engine[T]) overVectors(v vectorJob[T]) (sum float64) {
	w := borrow[T]()
	job := &w.vectors
	v.routines = e.routines()
	job.vectorJob, job.stretches = v, split{len(v.x), dotBlock, min(vectorTasks, ceilDiv(len(v.x), longestSweep))}
	pool.Run(job, job.stretches.pieces, teamFor(float64(len(v.x)/v.lanes), e.Threads))
	for _, part := range job.sums[:job.stretches.pieces] {
		sum += part
	}
	job.vectorJob = vectorJob[T]{}
	w.giveBack()
	return sum
}

// Do works on one stretch.
func (v *sharedVectors[T]) Do(task int) {
	start, size := v.stretches.piece(task)
	var sum float64
	for at := start; at < start+size; at += dotBlock {
		end := min(at+dotBlock, start+size)
		if v.dst != nil {
			v.addScaled(v.dst[at:end], v.y[at:], v.x[at:], v.alpha)
		} else {
			sum += float64(v.dot(v.x[at:end], v.y[at:]))
		}
	}
	v.sums[task] = sum
}
