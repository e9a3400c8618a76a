package vec

import (
	"math"

	"github.com/quern/quern/kernels/internal/mem"
)

// SumMagnitudes returns the sum of |x[i]|.
func (k *Kernels[T]) SumMagnitudes(x []T) T {
	var sum float64
	for start, end := range pieces(len(x), SumBlock) {
		sum += float64(k.sumMagnitudes(x[start:end]))
	}
	return T(sum)
}

// AddMagnitudes adds |x[i]| to sums[i], and returns what it has added in all.
func (k *Kernels[T]) AddMagnitudes(sums, x []T) (total T) {
	for start, end := range Sweeps(len(sums)) {
		total += k.addMagnitudes(sums[start:end], x[start:])
	}
	return total
}

// LargestMagnitude returns the largest |x[i]|, or NaN unless all are finite.
func (k *Kernels[T]) LargestMagnitude(x []T) (top T) {
	for start, end := range Sweeps(len(x)) {
		top = max(top, k.largestMagnitude(x[start:end]))
	}
	return top
}

// searchedBlock is how many elements ArgLargest goes through one by one, once it knows that they hold the largest.
const searchedBlock = 256

// ArgLargest returns the position of the first element of the largest magnitude. Only a NaN in front counts.
func (k *Kernels[T]) ArgLargest(x []T) int {
	var top T
	best := 0
	for start, end := range pieces(len(x), searchedBlock) {
		size := k.largestMagnitude(x[start:end])
		if size != size {
			return argLargestOfAny(x)
		}
		if size > top {
			top, best = size, start
		}
	}
	for Abs(x[best]) != top {
		best++
	}
	return best
}

func argLargestOfAny[T mem.Float](x []T) (best int) {
	for i, v := range x {
		if Abs(v) > Abs(x[best]) {
			best = i
		}
	}
	return best
}

// Abs returns |x|.
func Abs[T mem.Float](x T) T { return T(math.Abs(float64(x))) }

func sumMagnitudesGeneric[T mem.Float](x []T) (sum T) {
	for _, v := range x {
		sum += Abs(v)
	}
	return sum
}

func addMagnitudesGeneric[T mem.Float](sums, x []T) (total T) {
	for i, v := range x[:len(sums)] {
		sums[i] += Abs(v)
		total += Abs(v)
	}
	return total
}

func largestMagnitudeGeneric[T mem.Float](x []T) (top T) {
	for _, v := range x {
		if size := Abs(v); !(size <= top) {
			if size*0 != 0 {
				return T(math.NaN())
			}
			top = size
		}
	}
	return top
}
