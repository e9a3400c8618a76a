package vec

import (
	"slices"

	"github.com/quern/quern/kernels/internal/mem"
)

// Scale multiplies x by alpha.
func (k *Kernels[T]) Scale(x []T, alpha T) {
	for start, end := range Sweeps(len(x)) {
		k.scale(x[start:end], alpha)
	}
}

// AddScaled sets dst = y + alpha·x.
func (k *Kernels[T]) AddScaled(dst, y []T, alpha T, x []T) {
	for start, end := range Sweeps(len(dst)) {
		k.addScaled(dst[start:end], y[start:], x[start:], alpha)
	}
}

// AddScaledPiece is AddScaled for one piece.
func (k *Kernels[T]) AddScaledPiece(dst, y []T, alpha T, x []T) { k.addScaled(dst, y, x, alpha) }

// Swap exchanges x and y.
func (k *Kernels[T]) Swap(x, y []T) {
	for start, end := range Sweeps(len(x)) {
		k.swap(x[start:end], y[start:])
	}
}

// Rotate sets x = cos·x + sin·y and y = cos·y − sin·x.
func (k *Kernels[T]) Rotate(x, y []T, cos, sin T) {
	for start, end := range Sweeps(len(x)) {
		k.rotate(x[start:end], y[start:], cos, sin)
	}
}

// DotPiece is Dot for at most [SumBlock] elements.
func (k *Kernels[T]) DotPiece(x, y []T) T { return k.dot(x, y) }

// Dot returns the sum of x[i]·y[i].
func (k *Kernels[T]) Dot(x, y []T) float64 { return sumInBlocks(k.dot, x, y) }

// SquaredDistance returns the sum of (x[i] − y[i])².
func (k *Kernels[T]) SquaredDistance(x, y []T) float64 { return sumInBlocks(k.squaredDistance, x, y) }

func sumInBlocks[T mem.Float](kernel func(x, y []T) T, x, y []T) float64 {
	var sum float64
	for start, end := range pieces(len(x), SumBlock) {
		sum += float64(kernel(x[start:end], y[start:]))
	}
	return sum
}

// FirstOutside returns the position of the first element that is NaN or not from low to high, or −1.
func (k *Kernels[T]) FirstOutside(x []T, low, high T) int {
	for start, end := range Sweeps(len(x)) {
		if k.excess(x[start:end], low, high) != 0 {
			return slices.IndexFunc(x, func(v T) bool { return !(v >= low && v <= high) })
		}
	}
	return -1
}

// ArgMax returns the position of the first NaN, or else of the first of x's largest elements. It is −1 if x is empty.
func ArgMax[T mem.Float](x []T) int {
	if len(x) == 0 {
		return -1
	}
	best, top := 0, x[0]
	for i, v := range x {
		if v <= top {
			continue
		}
		if v != v {
			return i
		}
		best, top = i, v
	}
	return best
}

// WordBits is how many elements one word of masks stands for.
const WordBits = 64

// MarkNonzeros sets bit i of masks[w] if x[64w + i] is not zero, and perhaps if it is −0. masks just covers x.
func (k *Kernels[T]) MarkNonzeros(masks []uint64, x []T) {
	whole, rest := len(x)/WordBits, len(x)%WordBits
	if whole == 0 && rest > 0 {
		var word [WordBits]T
		copy(word[:], x)
		k.markNonzeros(masks, mem.OnStack(&word)[:])
		return
	}
	for start, end := range Sweeps(whole * WordBits) {
		k.markNonzeros(masks[start/WordBits:end/WordBits], x[start:])
	}
	if rest > 0 {
		// The last word is made whole with elements that have been marked already.
		k.markNonzeros(masks[whole:], x[len(x)-WordBits:])
		masks[whole] >>= WordBits - rest
	}
}
