package trained

import (
	"math"
	"slices"
	"testing"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/rbm"
)

func TestAnAutoencodersCodeIsItsMiddleOrItsNarrowest(t *testing.T) {
	for want, widths := range [][]int{{9, 9}, {9, 2, 7, 9}, {9, 3, 8, 3, 9}, {9, 8, 7, 2, 9}} {
		n, err := mlp.New(mlp.Autoencoder, widths, slices.Repeat([]kernels.Activation{kernels.Logistic}, len(widths)-1))
		if got := (Model{Network: n}).CodeLayers(); err != nil || got != want {
			t.Errorf("%v: the code comes after %d layers, want %d (%v)", widths, got, want, err)
		}
	}
}

// With layers that change nothing, the samples are the drawn codes themselves.
func TestDreamsHaveTheMeanAndCovarianceOfTheCodes(t *testing.T) {
	const count = 20_000
	same := mlp.Layer{Weights: kernels.View(2, 2, []float32{1, 0, 0, 1}), Bias: []float32{0, 0}}
	m := Model{Network: &mlp.Network{Kind: mlp.Autoencoder, Layers: []mlp.Layer{same, same}}}
	dreams, err := m.Dream(mlp.Rows(kernels.View(4, 2, []float32{8, 1, 12, 3, 10, 1, 10, 3})), count, 1)
	if err != nil {
		t.Fatal(err)
	}
	var got [5]float64
	for i := range count {
		x, y := float64(dreams.At(i, 0))-10, float64(dreams.At(i, 1))-2
		for j, moment := range []float64{x, y, x * x, x * y, y * y} {
			got[j] += moment / count
		}
	}
	for j, want := range []float64{0, 0, 2, 1, 1} {
		if math.Abs(got[j]-want) > 0.06 {
			t.Errorf("the moments are %.3f, and number %d is not %g", got, j, want)
		}
	}
}

func TestChainsWanderUntilTheyFade(t *testing.T) {
	const copies, units = 50, 20
	starts := kernels.View(copies, units, slices.Repeat([]float32{1}, copies*units))
	// Each unit has a hidden twin, and in a step one of the two flips about twice in exp(strength).
	for strength, want := range map[float32]int{20: 1000, 5: 30} {
		m := &rbm.RBM{Weights: kernels.NewMatrix[float32](units, units)}
		m.VisibleBias = slices.Repeat([]float32{-strength}, units)
		m.HiddenBias = m.VisibleBias
		for unit := range units {
			m.Weights.Row(unit)[unit] = 2 * strength
		}
		_, steps, err := Model{Stack: &rbm.Stack{Layers: []*rbm.RBM{m}}}.Wander(starts, 1000, 1)
		if err != nil || steps > want || steps < want/3 {
			t.Errorf("strength %g: %d steps, want about %d (%v)", strength, steps, want, err)
		}
	}
}
