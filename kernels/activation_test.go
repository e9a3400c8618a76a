package kernels

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/quern/quern/internal/guard"
	"github.com/quern/quern/internal/pool"
)

var exhaustive = flag.Bool("exhaustive", false, "check sigmoid and tanh on every float32")

func exactSigmoid(x float64) float64 {
	if x < 0 {
		return math.Exp(x) / (1 + math.Exp(x))
	}
	return 1 / (1 + math.Exp(-x))
}

// A curve is an activation kernel with its reference and its range.
type curve[T Float] struct {
	name   string
	kernel func(dst, src []T)
	exact  func(float64) float64
	lowest float64
}

func curves[T Float](r *routines[T]) []curve[T] {
	return []curve[T]{{"sigmoid", r.sigmoid, exactSigmoid, 0}, {"tanh", r.tanh, math.Tanh, -1}}
}

// worstError returns the largest error in ULP and its input. A broken promise counts as infinite.
func (c curve[T]) worstError(inputs []T) (worst float64, at T) {
	smallestNormal := map[int]float64{4: 0x1p-126, 8: 0x1p-1022}[sizeOf[T]()]
	outputs := make([]T, len(inputs))
	sweep(c.kernel, outputs, inputs)
	for i, x := range inputs {
		got, want := float64(outputs[i]), c.exact(float64(x))
		binade := math.Float64frombits(math.Float64bits(want) & (0x7ff << 52))
		ulps := math.Abs(got-want) / (max(binade, smallestNormal) * epsilon[T]())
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

func TestCurvesWithinFourULP(t *testing.T) { eachEngine(t, testCurves, testCurves) }

func testCurves[T Float](t *testing.T, e Engine[T]) {
	rng := newRand()
	inputs := []T{0, nan[T](), T(math.Inf(1)), math.MaxFloat32, math.SmallestNonzeroFloat32, 87.3, 88.5, 104, 708, 709.5, 750}
	for range 10_000 {
		inputs = append(inputs, T(math.Float32frombits(rng.Uint32())), T(rng.Float64()), T(rng.Float64()*20), T(rng.Float64()*800))
	}
	for _, x := range inputs {
		inputs = append(inputs, -x)
	}
	for _, c := range curves(e.routines()) {
		if worst, at := c.worstError(inputs); worst > 4 {
			t.Errorf("%s(%g) is %g ULP off", c.name, at, worst)
		}
	}
}

func TestCurvesOnEveryFloat32(t *testing.T) {
	if !*exhaustive {
		t.Skip("takes minutes; run make exhaustive")
	}
	eachSet(t, func(t *testing.T, set *instructionSet) {
		for _, c := range curves(set.single) {
			worst := make([]float64, 1<<16)
			pool.Run(pool.Func(func(high int) {
				inputs := make([]float32, 1<<16)
				for low := range inputs {
					inputs[low] = math.Float32frombits(uint32(high)<<16 | uint32(low))
				}
				worst[high], _ = c.worstError(inputs)
			}), len(worst), pool.Threads(0))
			t.Logf("%s: at most %.2f ULP", c.name, slices.Max(worst))
			if high := slices.IndexFunc(worst, func(ulps float64) bool { return ulps > 4 }); high >= 0 {
				t.Errorf("%s is %g ULP off near %g", c.name, worst[high], math.Float32frombits(uint32(high)<<16))
			}
		}
	})
}

// eachLength offers vectors of every short length, against each edge of a guarded page.
func eachLength[T Float](t *testing.T, vectors int, test func(x [][]T)) {
	const longest = 150
	rng := newRand()
	for _, edge := range []guard.Edge{guard.Start, guard.End} {
		pages := guarded[T](t, edge)(vectors, longest)
		for n := 1; n <= longest; n++ {
			x := make([][]T, vectors)
			for i := range x {
				if x[i] = pages.Row(i)[:n]; edge == guard.End {
					x[i] = pages.Row(i)[longest-n:]
				}
				randomize(rng, x[i])
			}
			test(x)
		}
	}
}

func TestCurvesIgnorePosition(t *testing.T) { eachEngine(t, testCurvePositions, testCurvePositions) }

func testCurvePositions[T Float](t *testing.T, e Engine[T]) {
	for _, c := range curves(e.routines()) {
		eachLength(t, 2, func(x [][]T) {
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

func TestSoftmax(t *testing.T) { eachEngine(t, testSoftmax, testSoftmax) }

func testSoftmax[T Float](t *testing.T, e Engine[T]) {
	r, rng, minusInf := e.routines(), newRand(), T(math.Inf(-1))
	check := func(dst, src []T) {
		t.Helper()
		want, sum, top := make([]float64, len(src)), 0.0, float64(slices.Max(src))
		for i, x := range src {
			want[i] = math.Exp(float64(x) - top)
			sum += want[i]
		}
		r.softmaxRow(dst, src)
		for i, got := range dst {
			p := want[i] / sum
			if math.IsNaN(p) != math.IsNaN(float64(got)) || math.Abs(float64(got)-p) > 64*epsilon[T]()*p {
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
		for _, special := range []T{minusInf, math.MaxFloat32, -math.MaxFloat32, nan[T]()} {
			src[rng.IntN(len(src))] = special
			check(dst, src)
		}
		check(dst, slices.Repeat([]T{minusInf}, len(dst)))
	}
	eachLength(t, 2, cases)
	cases([][]T{make([]T, longestSweep+37), randomize(rng, make([]T, longestSweep+37))})
	r.softmaxRow(nil, nil)
}
