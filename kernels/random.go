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
	x := uint64(s) + uint64(i+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return Stream(x ^ x>>31)
}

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
	s.draw(chosen.single.bernoulli, dst, p, randomArgs[float32]{})
}

// AddNormal sets dst to mean plus Gaussian noise, whose tails end beyond five deviations. dst may be mean.
func (s Stream) AddNormal(dst, mean Matrix[float32], deviation float32) {
	if !(deviation >= 0) {
		panic(fmt.Sprintf("kernels: deviation is %g, not at least 0", deviation))
	}
	s.draw(chosen.single.addNormal, dst, mean, randomArgs[float32]{gain: deviation})
}

// Dropout copies src to dst, but zeroes each element with the given probability and scales the
// others to keep the mean. One stream always zeroes the same places. dst may be src.
func (s Stream) Dropout(dst, src Matrix[float32], probability float32) {
	checkShare("probability", probability)
	s.draw(chosen.single.keepSome, dst, src, randomArgs[float32]{chance: 1 - probability, gain: 1 / (1 - probability)})
}

// positions counts from 0; a kernel gets at most this many elements.
var positions = func() (p [2048]uint32) {
	for i := range p {
		p[i] = uint32(i)
	}
	return p
}()

func (s Stream) draw(kernel func(randomArgs[float32]), dst, src Matrix[float32], args randomArgs[float32]) {
	src.checkPlain("src", src.Rows, src.Cols)
	dst.checkPlain("dst", src.Rows, src.Cols)
	checkSameOrApart("dst", &dst, "src", &src)
	noteRows(&src, noteRead)
	noteRows(&dst, noteWrite)
	args.positions = positions[:]
	for i := range dst.Rows {
		keys := s.Sub(i)
		for at := 0; at < dst.Cols; at += len(positions) {
			args.dst, args.src = dst.from(i, at)[:min(len(positions), dst.Cols-at)], src.from(i, at)
			args.key, args.salt = uint32(keys)+uint32(at), uint32(keys>>32)
			kernel(args)
		}
	}
}
