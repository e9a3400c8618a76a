package kernels

import "math"

// The pure-Go kernels that work element by element.

func each[T Float](f func(float64) float64) func(dst, src []T) {
	return func(dst, src []T) {
		for i := range dst {
			dst[i] = T(f(float64(src[i])))
		}
	}
}

func eachSlope[T Float](f func(delta, y T) T) func(delta, y []T) {
	return func(delta, y []T) {
		for i := range delta {
			delta[i] = flushed(f(delta[i], y[i]))
		}
	}
}

func keepIf[T Float](keep bool, x T) T {
	if keep {
		return x
	}
	return 0
}

func softmaxGeneric[T Float](dst, src []T) {
	scaleGeneric(dst, 1/expSumGeneric(dst, src, largestGeneric(src)))
}

func largestGeneric[T Float](x []T) T {
	top := x[0]
	for _, v := range x {
		top = max(top, v)
	}
	return top
}

func expSumGeneric[T Float](dst, src []T, top T) T {
	var sum float64
	for i := range dst {
		y := math.Exp(float64(src[i] - top))
		dst[i], sum = T(y), sum+y
	}
	return T(sum)
}

func scaleGeneric[T Float](x []T, alpha T) {
	for i := range x {
		x[i] *= alpha
	}
}

func addScaledGeneric[T Float](dst, y, x []T, alpha T) {
	for i := range dst {
		dst[i] = y[i] + alpha*x[i]
	}
}

func squaredDistanceGeneric[T Float](x, y []T) (sum T) {
	for i, v := range x {
		sum += (v - y[i]) * (v - y[i])
	}
	return sum
}

// excessGeneric returns how far the elements lie outside a range, in all. It is NaN if one of them is.
func excessGeneric[T Float](x []T, low, high T) (sum T) {
	for _, v := range x {
		sum += max(v-high, low-v, 0)
	}
	return sum
}

func subtractSignGeneric[T Float](w []T, step T) {
	for i, x := range w {
		w[i] = x - keepIf(x > 0, step) + keepIf(x < 0, step)
	}
}

// negligible is so small that training cannot notice it, and so large that its square is a normal number.
const negligible = 0x1p-60

// flushed keeps denormals, which are slow, from building up in a long run.
func flushed[T Float](x T) T { return keepIf(!(x > -negligible && x < negligible), x) }

func momentumGeneric[T Float](w, velocity []T, decay T) {
	for i := range w {
		velocity[i] = flushed(velocity[i] - decay*w[i])
		w[i] += velocity[i]
	}
}

func adamGeneric[T Float](a adamArgs[T]) {
	for i, w := range a.w {
		g := a.gradient[i]
		a.mean[i] = flushed(a.mean[i] + a.meanShare*(g-a.mean[i]))
		a.square[i] = max(a.square[i]+a.squareShare*(g*g-a.square[i]), negligible*negligible)
		a.w[i] = flushed(a.keep*w - a.rate*a.mean[i]/(T(math.Sqrt(float64(a.square[i])))+a.epsilon))
	}
}

// logisticLossGeneric returns the binary cross-entropy, and replaces the logits by its gradient.
func logisticLossGeneric[T Float](logits, targets []T) T {
	var loss float64
	for i := range logits {
		z, target := float64(logits[i]), float64(targets[i])
		rightSide := target == keepIf(z > 0, 1.0) // where the linear part is 0, even for an infinite z
		loss += keepIf(!rightSide, max(z, 0)-z*target) + math.Log1p(math.Exp(-math.Abs(z)))
		logits[i] = T(flushed(1/(1+math.Exp(-z))) - target)
	}
	return T(loss)
}

// randomBits hashes the position of element i with the keys. The top bits are the best.
func (r *randomArgs[T]) randomBits(i int) uint32 {
	x := r.positions[i] + r.key
	x = (x^x>>16)*0x21f0aaad ^ r.salt
	x = (x ^ x>>15) * 0x735a2d97
	return (x ^ x>>15) * 0x9e3779b1
}

func (r *randomArgs[T]) uniform(i int) T { return T(r.randomBits(i)>>9) * 0x1p-23 }

func bernoulliGeneric[T Float](r randomArgs[T]) {
	for i := range r.dst {
		r.dst[i] = keepIf[T](r.uniform(i) < r.src[i], 1)
	}
}

func keepSomeGeneric[T Float](r randomArgs[T]) {
	for i := range r.dst {
		r.dst[i] = keepIf(r.uniform(i) < r.chance, r.gain*r.src[i])
	}
}

// addNormalGeneric is Box and Muller's transform, with the radius from the top 20 bits and the angle from the other 12.
func addNormalGeneric[T Float](r randomArgs[T]) {
	for i := range r.dst {
		bits := r.randomBits(i)
		u, turn := (float64(bits>>12)+0.5)*0x1p-20, (float64(bits&0xfff)+0.5)*0x1p-12
		r.dst[i] = r.src[i] + r.gain*T(math.Sqrt(-2*math.Log(u))*math.Sin(math.Pi*(turn-0.5)))
	}
}

func widenGeneric[T Float](dst []T, src []byte, gain T) {
	for i := range dst {
		dst[i] = T(src[i]) * gain
	}
}

func resampleGeneric[T Float](r resampleArgs[T]) {
	between := func(a, b, share T) T { return a + share*(b-a) }
	for i := range r.dst {
		x, y := min(keepIf(r.x[i] > 0, r.x[i]), r.right), min(keepIf(r.y[i] > 0, r.y[i]), r.bottom)
		at, across := int(y)*int(r.stride)+int(x), x-T(int(x))
		upper, lower := between(T(r.upper[at]), T(r.upper[at+1]), across), between(T(r.lower[at]), T(r.lower[at+1]), across)
		r.dst[i] = r.gain * between(upper, lower, y-T(int(y)))
	}
}
