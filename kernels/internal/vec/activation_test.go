package vec

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/kerneltest"
	"github.com/quern/quern/kernels/internal/mem"
)

var exhaustive = flag.Bool("exhaustive", false, "check the activations on every float32")

// A curve is an activation kernel with its reference and its range.
type curve[T mem.Float] struct {
	name   string
	kernel func(dst, src []T)
	exact  func(float64) float64
	lowest float64
}

func curves[T mem.Float](k *Kernels[T]) []curve[T] {
	return []curve[T]{
		{"sigmoid", k.Sigmoid().Function, kerneltest.Sigmoid, 0},
		{"tanh", k.Tanh().Function, math.Tanh, -1},
	}
}

// worstError returns the largest error in ULP and its input. A broken promise counts as infinite.
func (c curve[T]) worstError(inputs []T) (worst float64, at T) {
	smallestNormal := kerneltest.SmallestNormal[T]()
	outputs := make([]T, len(inputs))
	for start, end := range Sweeps(len(inputs)) {
		c.kernel(outputs[start:end], inputs[start:])
	}
	for i, x := range inputs {
		got, want := float64(outputs[i]), c.exact(float64(x))
		binade := math.Float64frombits(math.Float64bits(want) & (0x7ff << 52))
		ulps := math.Abs(got-want) / (max(binade, smallestNormal) * kerneltest.Epsilon[T]())
		switch {
		case math.IsNaN(want) && math.IsNaN(got), c.name == "sigmoid" && got == 0 && want < smallestNormal:
			ulps = 0
		case !(got >= c.lowest && got <= 1), math.Signbit(got) != math.Signbit(want), math.IsNaN(want):
			ulps = math.Inf(1)
		}
		if ulps > worst {
			worst, at = ulps, x
		}
	}
	return worst, at
}

func TestCurvesWithinFourULP(t *testing.T) { eachTable(t, testCurves, testCurves) }

func testCurves[T mem.Float](t *testing.T, k *Kernels[T]) {
	rng := kerneltest.NewRand()
	inputs := []T{0, kerneltest.NaN[T](), T(math.Inf(1)), math.MaxFloat32, math.SmallestNonzeroFloat32}
	inputs = append(inputs, 87.3, 88.5, 104, 708, 709.5, 750)
	for range 10_000 {
		inputs = append(inputs, T(math.Float32frombits(rng.Uint32())))
		inputs = append(inputs, T(rng.Float64()), T(rng.Float64()*20), T(rng.Float64()*800))
	}
	for _, x := range inputs {
		inputs = append(inputs, -x)
	}
	for _, c := range curves(k) {
		if worst, at := c.worstError(inputs); worst > 4 {
			t.Errorf("%s(%g) is %g ULP off", c.name, at, worst)
		}
	}
}

func eachExhaustively(t *testing.T, test func(*testing.T, *Kernels[float32])) {
	if !*exhaustive {
		t.Skip("takes minutes; run make exhaustive")
	}
	eachSingle(t, test)
}

// worstOfAll returns the largest error over every float32, and its input.
func worstOfAll(worstOf func(inputs []float32) (float64, float32)) (worst float64, at float32) {
	errors, places := make([]float64, 1<<16), make([]float32, 1<<16)
	pool.Run(pool.Func(func(high int) {
		inputs := make([]float32, 1<<16)
		for low := range inputs {
			inputs[low] = math.Float32frombits(uint32(high)<<16 | uint32(low))
		}
		errors[high], places[high] = worstOf(inputs)
	}), len(errors), pool.Threads(0))
	worst = slices.Max(errors)
	return worst, places[slices.Index(errors, worst)]
}

func TestCurvesOnEveryFloat32(t *testing.T) {
	eachExhaustively(t, func(t *testing.T, k *Kernels[float32]) {
		for _, c := range curves(k) {
			worst, at := worstOfAll(c.worstError)
			t.Logf("%s: at most %.2f ULP", c.name, worst)
			if worst > 4 {
				t.Errorf("%s(%g) is %g ULP off", c.name, at, worst)
			}
		}
	})
}

func TestCurvesIgnorePosition(t *testing.T) { eachTable(t, testCurvePositions, testCurvePositions) }

func testCurvePositions[T mem.Float](t *testing.T, k *Kernels[T]) {
	for _, c := range curves(k) {
		kerneltest.EachLength(t, 2, func(x [][]T) {
			dst, src := x[0], x[1]
			c.kernel(dst, src)
			for i := range src {
				c.kernel(src[i:i+1], src[i:i+1])
			}
			if !slices.Equal(dst, src) {
				t.Fatalf("%s of %d elements differs from one element at a time, in place", c.name, len(src))
			}
		})
	}
}

func TestSoftmax(t *testing.T) { eachTable(t, testSoftmax, testSoftmax) }

func testSoftmax[T mem.Float](t *testing.T, k *Kernels[T]) {
	rng := kerneltest.NewRand()
	minusInf := T(math.Inf(-1))
	check := func(dst, src []T) {
		t.Helper()
		want := make([]float64, len(src))
		top := float64(slices.Max(src))
		var sum float64
		for i, x := range src {
			want[i] = math.Exp(float64(x) - top)
			sum += want[i]
		}
		k.Softmax(dst, src)
		for i, got := range dst {
			p := want[i] / sum
			tolerance := 64 * kerneltest.Epsilon[T]() * p
			if math.IsNaN(p) != math.IsNaN(float64(got)) || math.Abs(float64(got)-p) > tolerance {
				t.Fatalf("element %d of %d is %g, want %g", i, len(src), got, p)
			}
		}
	}
	cases := func(x [][]T) {
		dst, src := x[0], x[1]
		check(dst, src)
		for _, offset := range []T{-3000, 1e30} {
			for i := range dst {
				dst[i] = 8*src[i] + offset
			}
			check(dst, dst)
		}
		for _, special := range []T{minusInf, math.MaxFloat32, -math.MaxFloat32, kerneltest.NaN[T]()} {
			src[rng.IntN(len(src))] = special
			check(dst, src)
		}
		check(dst, slices.Repeat([]T{minusInf}, len(dst)))
	}
	kerneltest.EachLength(t, 2, cases)
	const long = LongestSweep + 37
	cases([][]T{make([]T, long), kerneltest.Randomize(rng, make([]T, long))})
	k.Softmax(nil, nil)
}
