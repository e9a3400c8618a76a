package vec

import (
	"math"
	"slices"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
	"github.com/quern/quern/kernels/internal/mem"
)

// A gated is GELU or SiLU with its references.
type gated[T mem.Float] struct {
	name string
	Curve[T]
	exact, exactSlope func(float64) float64
	growth            float64 // of the error in ULP, for each x² below zero
}

func gates[T mem.Float](k *Kernels[T]) []gated[T] {
	return []gated[T]{
		{"gelu", k.GELU(), kerneltest.GELU, kerneltest.GELUSlope, 1},
		{"silu", k.SiLU(), kerneltest.SiLU, kerneltest.SiLUSlope, 0},
	}
}

// shareOfBound returns the largest error as a share of the stated bound, and its input.
func (g gated[T]) shareOfBound(inputs []T) (worst float64, at T) {
	outputs := make([]T, len(inputs))
	for start, end := range Sweeps(len(inputs)) {
		g.Function(outputs[start:end], inputs[start:])
	}
	for i, input := range inputs {
		x, got := float64(input), float64(outputs[i])
		want := g.exact(x)
		binade := math.Float64frombits(math.Float64bits(want) & (0x7ff << 52))
		ulp := max(binade, kerneltest.SmallestNormal[T]()) * kerneltest.Epsilon[T]()
		share := math.Abs(got-want) / ulp / (8 + g.growth*min(x, 0)*min(x, 0))
		switch {
		case got == want, math.IsNaN(got) && math.IsNaN(x), got == 0 && math.Abs(want) < 1e-35:
			share = 0
		case math.IsNaN(share):
			share = math.Inf(1)
		}
		if share > worst {
			worst, at = share, input
		}
	}
	return worst, at
}

func TestGatesWithinTheirBounds(t *testing.T) { eachTable(t, testGates, testGates) }

func testGates[T mem.Float](t *testing.T, k *Kernels[T]) {
	rng := kerneltest.NewRand()
	inputs := []T{0, kerneltest.NaN[T](), T(math.Inf(1)), math.MaxFloat32, math.SmallestNonzeroFloat32}
	samples := 50_000
	if testing.Short() {
		samples = 500
	}
	for range samples {
		inputs = append(inputs, T(math.Float32frombits(rng.Uint32())))
		inputs = append(inputs, T(rng.Float64()*3), T(rng.Float64()*40), T(rng.Float64()*800))
	}
	for _, x := range inputs {
		inputs = append(inputs, -x)
	}
	for _, g := range gates(k) {
		if worst, at := g.shareOfBound(inputs); worst > 1 {
			t.Errorf("%s(%g) is off by %g times its bound", g.name, at, worst)
		}
	}
}

func TestGatesOnEveryFloat32(t *testing.T) {
	eachExhaustively(t, func(t *testing.T, k *Kernels[float32]) {
		for _, g := range gates(k) {
			worst, at := worstOfAll(g.shareOfBound)
			t.Logf("%s: at most %.2f of its bound", g.name, worst)
			if worst > 1 {
				t.Errorf("%s(%g) is off by %g times its bound", g.name, at, worst)
			}
		}
	})
}

func TestGateSlopes(t *testing.T) { eachTable(t, testGateSlopes, testGateSlopes) }

func testGateSlopes[T mem.Float](t *testing.T, k *Kernels[T]) {
	for _, g := range gates(k) {
		kerneltest.EachLength(t, 2, func(x [][]T) {
			delta, inputs := x[0], x[1]
			k.Scale(inputs, T(len(inputs))/10)
			want := make([]float64, len(delta))
			for i := range want {
				want[i] = float64(delta[i]) * g.exactSlope(float64(inputs[i]))
			}
			g.Slope(delta, inputs)
			if !allNear(delta, want, 8*kerneltest.Epsilon[T]()) {
				t.Fatalf("%s: the slopes of %d elements are %g, want %g", g.name, len(want), delta, want)
			}
		})
		inf := T(math.Inf(1))
		delta := []T{1, 1, 1, 1}
		g.Slope(delta, []T{-inf, 0, inf, kerneltest.NaN[T]()})
		if !allNear(delta[:3], []T{0, 0.5, 1}, 4*kerneltest.Epsilon[T]()) || !math.IsNaN(float64(delta[3])) {
			t.Errorf("%s: the slopes at −Inf, 0, Inf and NaN are %g", g.name, delta)
		}
	}
}

func TestGatesIgnorePosition(t *testing.T) { eachTable(t, testGatePositions, testGatePositions) }

func testGatePositions[T mem.Float](t *testing.T, k *Kernels[T]) {
	for _, g := range gates(k) {
		inputs := kerneltest.Randomize(kerneltest.NewRand(), make([]T, 150))
		together := make([]T, len(inputs))
		g.Function(together, inputs)
		for i := range inputs {
			g.Function(inputs[i:i+1], inputs[i:i+1])
		}
		if !slices.Equal(together, inputs) {
			t.Errorf("%s differs from one element at a time, in place", g.name)
		}
	}
}
