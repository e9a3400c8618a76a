package kernels

import (
	"fmt"
	"math/bits"
)

// A Stream names an endless table of random numbers, by row and column. A number depends on nothing
// but its stream and its place, so results repeat on any number of threads and after a restart.
// A seed is a Stream.
type Stream uint64

// Sub returns the i-th of the independent streams that s gives rise to.
func (s Stream) Sub(i int) Stream {
	// This is the i-th output of Steele, Lea and Flood's SplitMix64.
	x := uint64(s.from(i + 1))
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return Stream(x ^ x>>31)
}

// from returns the stream whose Sub(i) is s.Sub(first + i).
func (s Stream) from(first int) Stream { return s + Stream(first)*0x9e3779b97f4a7c15 }

// Permute fills order with 0, 1, 2, … in random order.
func (s Stream) Permute(order []int) {
	for i := range order {
		j, _ := bits.Mul64(uint64(s.Sub(i)), uint64(i+1))
		order[i] = order[j]
		order[j] = i
	}
}

// Bernoulli sets each element of dst to 1 with the probability in p, and otherwise to 0. dst may be p.
func (s Stream) Bernoulli(dst, p Matrix[float32]) {
	for i := range rowsToDraw(&dst, &p) {
		chosen.single.vec.Bernoulli(dst.Row(i), p.Row(i), uint64(s.Sub(i)))
	}
}

// AddNormal sets dst to mean plus Gaussian noise, whose tails end beyond five deviations. dst may be mean.
func (s Stream) AddNormal(dst, mean Matrix[float32], deviation float32) {
	if !(deviation >= 0) {
		panic(fmt.Sprintf("kernels: deviation is %g, not at least 0", deviation))
	}
	for i := range rowsToDraw(&dst, &mean) {
		chosen.single.vec.AddNormal(dst.Row(i), mean.Row(i), deviation, uint64(s.Sub(i)))
	}
}

// Dropout copies src to dst, but zeroes each element with the given probability and scales the
// others to keep the mean. One stream always zeroes the same places. dst may be src.
func (s Stream) Dropout(dst, src Matrix[float32], probability float32) {
	checkShare("probability", probability)
	kept := 1 - probability
	for i := range rowsToDraw(&dst, &src) {
		chosen.single.vec.KeepSome(dst.Row(i), src.Row(i), kept, 1/kept, uint64(s.Sub(i)))
	}
}

// rowsToDraw checks the operands, and returns how many rows have elements.
func rowsToDraw(dst, src *Matrix[float32]) int {
	src.checkPlain("src", src.Rows, src.Cols)
	checkElementwise(dst, src)
	if dst.Cols == 0 {
		return 0
	}
	return dst.Rows
}
