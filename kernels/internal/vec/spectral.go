package vec

import "github.com/quern/quern/kernels/internal/mem"

// This file has the inner loops of the eigenproblems, for float64. Each takes one row of a square matrix at most.

// Reflect applies I − tau·v·vᵀ, where v = (1, v1, v2), to each (x[i], y[i], z[i]). x is not empty.
func (k *Kernels[T]) Reflect(x, y, z []T, v1, v2, tau T) {
	k.reflect(x, &y[0], &z[0], v1, v2, -tau, -tau*v1, -tau*v2)
}

// stripVectors are enough independent chains of arithmetic to hide the latency of a Givens rotation.
const stripVectors = 4

// StripWidth returns how many elements each row of a strip has.
func (k *Kernels[T]) StripWidth() int { return stripVectors * k.lanes }

// RotateStrip applies Givens rotations, given as a cosine and a sine each, to a strip whose rows lie end to end.
// The first is Rotate on the given row and the one that is step, 1 or −1, further on. Each later one moves on by a row.
func (k *Kernels[T]) RotateStrip(strip []T, row, step int, rotations []T) {
	k.rotateStrip(rotations, &strip[row*k.StripWidth()], step*k.StripWidth())
}

// Distance returns how far the pole of d lies beyond the point.
func (p *Point[T]) Distance(d T) T { return (d-p.Origin)*(p.Slope*d+p.Offset) - p.Shift }

// PoleSums returns Σ z[i]²/distance(d[i]), and its derivative by the point's shift. d is not empty.
func (k *Kernels[T]) PoleSums(d, z []T, at Point[T]) (value, derivative T) {
	return k.poleSums(d, &z[0], at)
}

// PoleQuotients sets dst[i] = z[i]/distance(d[i]), and returns the sum of their squares. dst is not empty.
func (k *Kernels[T]) PoleQuotients(dst, d, z []T, at Point[T]) T {
	return k.poleQuotients(dst, &d[0], &z[0], at)
}

// PoleRatios multiplies products[i] by d[i]'s distance from a root over that from a pole, whose shift is 0.
func (k *Kernels[T]) PoleRatios(products, d []T, root, pole Point[T]) {
	if len(products) > 0 {
		k.poleRatios(products, &d[0], root, pole.Origin, pole.Offset)
	}
}

func reflectGeneric[T mem.Float](x []T, second, third *T, v1, v2, t0, t1, t2 T) {
	y, z := mem.At(second, 0, len(x)), mem.At(third, 0, len(x))
	for i := range x {
		dot := x[i] + v1*y[i] + v2*z[i]
		x[i] += t0 * dot
		y[i] += t1 * dot
		z[i] += t2 * dot
	}
}

func rotateStripGeneric[T mem.Float](rotations []T, row *T, stride int) {
	x := (*[stripVectors]T)(mem.At(row, 0, stripVectors))
	x0, x1, x2, x3 := x[0], x[1], x[2], x[3]
	for ; len(rotations) >= 2; rotations = rotations[2:] {
		cos, sin := rotations[0], rotations[1]
		y := (*[stripVectors]T)(mem.At(&x[0], stride, stripVectors))
		x[0], x0 = cos*x0+sin*y[0], cos*y[0]-sin*x0
		x[1], x1 = cos*x1+sin*y[1], cos*y[1]-sin*x1
		x[2], x2 = cos*x2+sin*y[2], cos*y[2]-sin*x2
		x[3], x3 = cos*x3+sin*y[3], cos*y[3]-sin*x3
		x = y
	}
	x[0], x[1], x[2], x[3] = x0, x1, x2, x3
}

func poleSumsGeneric[T mem.Float](d []T, z *T, at Point[T]) (value, derivative T) {
	for i, weight := range mem.At(z, 0, len(d)) {
		quotient := weight / at.Distance(d[i])
		value += quotient * weight
		derivative += quotient * quotient
	}
	return value, derivative
}

func poleQuotientsGeneric[T mem.Float](dst []T, d, z *T, at Point[T]) (squares T) {
	weights := mem.At(z, 0, len(dst))
	for i, pole := range mem.At(d, 0, len(dst)) {
		dst[i] = weights[i] / at.Distance(pole)
		squares += dst[i] * dst[i]
	}
	return squares
}

func poleRatiosGeneric[T mem.Float](products []T, d *T, at Point[T], pole, poleOffset T) {
	from := Point[T]{Origin: pole, Slope: at.Slope, Offset: poleOffset}
	for i, x := range mem.At(d, 0, len(products)) {
		products[i] *= at.Distance(x) / from.Distance(x)
	}
}
