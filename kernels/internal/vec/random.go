package vec

import "github.com/quern/quern/kernels/internal/mem"

// The number that these draw for an element depends on nothing but its position and the keys.

// Bernoulli sets each element of dst to 1 with the probability in p, and otherwise to 0.
func (k *Kernels[T]) Bernoulli(dst, p []T, keys uint64) {
	draw(k.bernoulli, dst, p, 0, 0, keys)
}

// AddNormal sets dst to mean plus Gaussian noise.
func (k *Kernels[T]) AddNormal(dst, mean []T, deviation T, keys uint64) {
	draw(k.addNormal, dst, mean, 0, deviation, keys)
}

// KeepSome sets each element of dst to gain·src with the given chance, and otherwise to 0.
func (k *Kernels[T]) KeepSome(dst, src []T, chance, gain T, keys uint64) {
	draw(k.keepSome, dst, src, chance, gain, keys)
}

// positions counts from 0; a kernel gets at most this many elements.
var positions = func() (p [2048]uint32) {
	for i := range p {
		p[i] = uint32(i)
	}
	return p
}()

func draw[T mem.Float](kernel func(randomArgs[T]), dst, src []T, chance, gain T, keys uint64) {
	for start, end := range pieces(len(dst), len(positions)) {
		kernel(randomArgs[T]{
			dst:       dst[start:end],
			src:       src[start:],
			positions: positions[:],
			key:       uint32(keys) + uint32(start),
			salt:      uint32(keys >> 32),
			chance:    chance,
			gain:      gain,
		})
	}
}
