package vec

import (
	"math"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/mem"
)

// The pure-Go kernels. They run wherever no assembly does, and they define what the assembly must do.

func init() { install(cpu.Generic, genericKernels[float32](), genericKernels[float64]()) }

func genericKernels[T mem.Float]() *Kernels[T] {
	return &Kernels[T]{
		lanes: 1,

		sigmoid: each[T](func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }),
		tanh:    each[T](math.Tanh),
		relu:    each[T](func(x float64) float64 { return max(x, 0) }),
		gelu:    each[T](normalGate.of),
		silu:    each[T](logisticGate.of),

		linearSlope:  eachSlope(func(delta, _ T) T { return delta }),
		sigmoidSlope: eachSlope(func(delta, y T) T { return y * (1 - y) * delta }),
		tanhSlope:    eachSlope(func(delta, y T) T { return (1 + y) * (1 - y) * delta }),
		reluSlope:    eachSlope(func(delta, y T) T { return keepIf(y > 0, delta) }),
		geluSlope:    eachSlope(func(delta, x T) T { return T(normalGate.slope(float64(x))) * delta }),
		siluSlope:    eachSlope(func(delta, x T) T { return T(logisticGate.slope(float64(x))) * delta }),

		softmax: softmaxGeneric[T],
		largest: largestGeneric[T],
		expSum:  expSumGeneric[T],

		deviations: deviationsGeneric[T],
		normalise:  normaliseGeneric[T],

		scale:           scaleGeneric[T],
		addScaled:       addScaledGeneric[T],
		swap:            swapGeneric[T],
		rotate:          rotateGeneric[T],
		dot:             DotGeneric[T],
		squaredDistance: squaredDistanceGeneric[T],
		excess:          excessGeneric[T],
		markNonzeros:    markNonzerosGeneric[T],

		sumMagnitudes:    sumMagnitudesGeneric[T],
		largestMagnitude: largestMagnitudeGeneric[T],
		addMagnitudes:    addMagnitudesGeneric[T],

		addRows: addRowsGeneric[T],
		dotRows: dotRowsGeneric[T],

		dotAndAddRows:    dotAndAddRowsGeneric[T],
		dotAndAddEarlier: dotAndAddEarlierGeneric[T],

		subtractSign: subtractSignGeneric[T],
		momentum:     momentumGeneric[T],
		adam:         adamGeneric[T],
		logisticLoss: logisticLossGeneric[T],
		squaredLoss:  squaredLossGeneric[T],

		bernoulli: bernoulliGeneric[T],
		addNormal: addNormalGeneric[T],
		keepSome:  keepSomeGeneric[T],
		widen:     widenGeneric[T],
		resample:  resampleGeneric[T],

		reflect:       reflectGeneric[T],
		rotateStrip:   rotateStripGeneric[T],
		poleSums:      poleSumsGeneric[T],
		poleQuotients: poleQuotientsGeneric[T],
		poleRatios:    poleRatiosGeneric[T],
	}
}

func each[T mem.Float](f func(float64) float64) func(dst, src []T) {
	return func(dst, src []T) {
		for i := range dst {
			dst[i] = T(f(float64(src[i])))
		}
	}
}

func eachSlope[T mem.Float](f func(delta, saved T) T) func(delta, saved []T) {
	return func(delta, saved []T) {
		for i := range delta {
			delta[i] = flushed(f(delta[i], saved[i]))
		}
	}
}

func keepIf[T mem.Float](keep bool, x T) T {
	if keep {
		return x
	}
	return 0
}

func softmaxGeneric[T mem.Float](dst, src []T) {
	scaleGeneric(dst, 1/expSumGeneric(dst, src, largestGeneric(src)))
}

func largestGeneric[T mem.Float](x []T) T {
	top := x[0]
	for _, v := range x {
		top = max(top, v)
	}
	return top
}

func expSumGeneric[T mem.Float](dst, src []T, top T) T {
	var sums partialSums
	for i := range dst {
		y := math.Exp(float64(src[i] - top))
		dst[i] = T(y)
		sums.add(i, y)
	}
	return T(sums.total())
}

// partialSums are as many as the narrowest assembly has, so that the same bound on rounding holds.
type partialSums [8]float64

func (s *partialSums) add(i int, term float64) { s[i%len(s)] += term }

func (s *partialSums) total() float64 {
	return (s[0] + s[1] + s[2] + s[3]) + (s[4] + s[5] + s[6] + s[7])
}

func scaleGeneric[T mem.Float](x []T, alpha T) {
	for i := range x {
		x[i] *= alpha
	}
}

func addScaledGeneric[T mem.Float](dst, y, x []T, alpha T) {
	for i := range dst {
		dst[i] = y[i] + alpha*x[i]
	}
}

func swapGeneric[T mem.Float](x, y []T) {
	for i := range x {
		x[i], y[i] = y[i], x[i]
	}
}

func rotateGeneric[T mem.Float](x, y []T, cos, sin T) {
	for i, u := range x {
		v := y[i]
		x[i] = cos*u + sin*v
		y[i] = cos*v - sin*u
	}
}

// DotGeneric returns the sum of x[i]·y[i], in pure Go and in T. Four sums hide the latency of an addition.
func DotGeneric[T mem.Float](x, y []T) T {
	var s0, s1, s2, s3 T
	for len(x) >= 4 && len(y) >= 4 {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
		x, y = x[4:], y[4:]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func squaredDistanceGeneric[T mem.Float](x, y []T) (sum T) {
	for i, v := range x {
		sum += (v - y[i]) * (v - y[i])
	}
	return sum
}

// excessGeneric returns how far the elements lie outside a range, in all. It is NaN if one of them is.
func excessGeneric[T mem.Float](x []T, low, high T) (sum T) {
	for _, v := range x {
		sum += max(v-high, low-v, 0)
	}
	return sum
}

// markNonzerosGeneric sets a bit for each element of x that is not zero. Assembly also marks −0.
func markNonzerosGeneric[T mem.Float](masks []uint64, x []T) {
	clear(masks)
	for i, v := range x[:min(len(x), len(masks)*WordBits)] {
		if v != 0 {
			masks[i/WordBits] |= 1 << (i % WordBits)
		}
	}
}

func subtractSignGeneric[T mem.Float](w []T, step T) {
	for i, x := range w {
		w[i] = x - keepIf(x > 0, step) + keepIf(x < 0, step)
	}
}

// negligible is so small that training cannot notice it, and so large that its square is a normal number.
const negligible = 0x1p-60

// flushed keeps denormals, which are slow, from building up in a long run.
func flushed[T mem.Float](x T) T { return keepIf(!(x > -negligible && x < negligible), x) }

func momentumGeneric[T mem.Float](w, velocity []T, decay T) {
	for i := range w {
		velocity[i] = flushed(velocity[i] - decay*w[i])
		w[i] += velocity[i]
	}
}

func adamGeneric[T mem.Float](a adamArgs[T]) {
	for i, w := range a.w {
		g := a.gradient[i]
		a.mean[i] = flushed(a.mean[i] + a.MeanShare*(g-a.mean[i]))
		a.square[i] = max(a.square[i]+a.SquareShare*(g*g-a.square[i]), negligible*negligible)
		root := T(math.Sqrt(float64(a.square[i])))
		a.w[i] = flushed(a.Keep*w - a.Rate*a.mean[i]/(root+a.Epsilon))
	}
}

// logisticLossGeneric returns the binary cross-entropy, and replaces the logits by its gradient.
func logisticLossGeneric[T mem.Float](logits, targets []T) T {
	var loss float64
	for i := range logits {
		z, target := float64(logits[i]), float64(targets[i])
		rightSide := target == keepIf(z > 0, 1.0) // where the linear part is 0, even for an infinite z
		loss += keepIf(!rightSide, max(z, 0)-z*target) + math.Log1p(math.Exp(-math.Abs(z)))
		logits[i] = T(flushed(1/(1+math.Exp(-z))) - target)
	}
	return T(loss)
}

// squaredLossGeneric returns the squared error, and replaces the outputs by its gradient.
func squaredLossGeneric[T mem.Float](outputs, targets []T) T {
	var loss float64
	for i := range outputs {
		miss := flushed(outputs[i] - targets[i])
		loss += float64(miss * miss)
		outputs[i] = miss + miss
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

func bernoulliGeneric[T mem.Float](r randomArgs[T]) {
	for i := range r.dst {
		r.dst[i] = keepIf[T](r.uniform(i) < r.src[i], 1)
	}
}

func keepSomeGeneric[T mem.Float](r randomArgs[T]) {
	for i := range r.dst {
		r.dst[i] = keepIf(r.uniform(i) < r.chance, r.gain*r.src[i])
	}
}

// addNormalGeneric is Box and Muller's transform, with the radius from the top 20 bits and the angle from the other 12.
func addNormalGeneric[T mem.Float](r randomArgs[T]) {
	for i := range r.dst {
		bits := r.randomBits(i)
		u := (float64(bits>>12) + 0.5) * 0x1p-20
		turn := (float64(bits&0xfff) + 0.5) * 0x1p-12
		r.dst[i] = r.src[i] + r.gain*T(math.Sqrt(-2*math.Log(u))*math.Sin(math.Pi*(turn-0.5)))
	}
}

func widenGeneric[T mem.Float](dst []T, src []byte, gain T) {
	for i := range dst {
		dst[i] = T(src[i]) * gain
	}
}

func resampleGeneric[T mem.Float](r resampleArgs[T]) {
	between := func(a, b, share T) T { return a + share*(b-a) }
	for i := range r.dst {
		x := min(keepIf(r.x[i] > 0, r.x[i]), r.right)
		y := min(keepIf(r.y[i] > 0, r.y[i]), r.bottom)
		at := int(y)*int(r.stride) + int(x)
		across, down := x-T(int(x)), y-T(int(y))
		upper := between(T(r.upper[at]), T(r.upper[at+1]), across)
		lower := between(T(r.lower[at]), T(r.lower[at+1]), across)
		r.dst[i] = r.gain * between(upper, lower, down)
	}
}
