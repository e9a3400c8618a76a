package rbm

import (
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// This file tests RBMs whose fields the caller has assigned.

func twoEpochs() Settings {
	s := Published()
	s.Epochs = 2
	s.Batch = 10
	return s
}

// turned returns m's values as a transposed view.
func turned(m mlp.Matrix) mlp.Matrix {
	stored := kernels.NewMatrix[float32](m.Cols, m.Rows)
	kernels.Copy(stored, m.T())
	return stored.T()
}

func TestAssignedWeightsAreTrained(t *testing.T) {
	data := mlp.Rows(speckles(30, tinyVisible, 0.5))
	train := func(start *RBM, assign func(*Stack)) string {
		s := &Stack{Layers: []*RBM{start}}
		trainer := must(NewStackTrainer(s, data, twoEpochs()))
		assign(s)
		must(0, trainer.Run(t.Context(), nil))
		return saved(t, s)
	}
	want := train(tiny(false), func(*Stack) {})
	for name, assign := range map[string]func(*Stack){
		"an RBM": func(s *Stack) { s.Layers[0] = tiny(false) },
		"its fields": func(s *Stack) {
			m := s.Layers[0]
			source := tiny(false)
			m.Weights = turned(source.Weights)
			m.VisibleBias = source.VisibleBias
			m.HiddenBias = source.HiddenBias
		},
	} {
		if train(must(New(tinyVisible, tinyHidden, false, 1)), assign) != want {
			t.Errorf("assigning %s trains other weights", name)
		}
	}
}

func TestPanelsTakeUpAssignedWeights(t *testing.T) {
	const hidden = 200
	data := mlp.Rows(speckles(30, tinyVisible, 0.5))
	train := func(seed uint64) string {
		s := &Stack{Layers: []*RBM{must(New(tinyVisible, hidden, false, seed))}}
		trainer := must(NewStackTrainer(s, data, twoEpochs()))
		s.Layers[0] = must(New(tinyVisible, hidden, false, 1))
		must(0, trainer.Run(t.Context(), nil))
		return saved(t, s)
	}
	if train(2) != train(1) {
		t.Error("other weights were trained than those assigned")
	}
}

func TestHiddenUnitsOfZerosComeApart(t *testing.T) {
	m := zeros(tinyVisible, tinyHidden, false)
	must(0, must(NewTrainer(m, mlp.Rows(speckles(30, tinyVisible, 0.5)), twoEpochs())).Run(t.Context(), nil))
	if w := m.Weights.Row(0); math.Abs(float64(w[0]-w[1])) < 1e-3 {
		t.Errorf("the weights from one visible unit are %g", w)
	}
}

func TestFaultyRBMsAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stack")
	for want, spoil := range map[string]func(m *RBM){
		"0 hidden biases":  func(m *RBM) { m.HiddenBias = nil },
		"3 visible":        func(m *RBM) { m.VisibleBias = m.VisibleBias[1:] },
		"has 0 elements":   func(m *RBM) { m.Weights.Data = nil },
		"weights are NaN ": func(m *RBM) { m.HiddenBias[1] = float32(math.NaN()) },
	} {
		m := tiny(false)
		v := states(1, 6)
		spoil(m)
		_, transformErr := m.Transform(v)
		_, reconstructErr := m.Reconstruct(v)
		_, gibbsErr := m.Gibbs(v, 1, 1)
		_, energyErr := m.FreeEnergy(v)
		_, trainErr := NewTrainer(m, mlp.Rows(v), Published())
		saveErr := (&Stack{Layers: []*RBM{m}}).Save(path)
		for i, err := range []error{transformErr, reconstructErr, gibbsErr, energyErr, trainErr, saveErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("call %d gave the error %v, want one with %q", i, err, want)
			}
		}
	}
}

func TestDataMayBeTransposed(t *testing.T) {
	m := tiny(false)
	v := states(1, 6, 15)
	view := turned(v)
	if !slices.Equal(must(m.FreeEnergy(view)), must(m.FreeEnergy(v))) {
		t.Error("the free energies differ")
	}
	got := must(m.Gibbs(view, 3, 1))
	want := must(m.Gibbs(v, 3, 1))
	if !slices.Equal(got.Data, want.Data) || !slices.Equal(view.Data, turned(v).Data) {
		t.Error("the chains differ")
	}
}

func TestAnyMetaComesBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stack")
	meta := map[string]string{"crc32": "1", "activations": "\xff"}
	must(0, (&Stack{Layers: []*RBM{tiny(false)}, Meta: maps.Clone(meta)}).Save(path))
	if loaded, err := Load(path); err != nil || !maps.Equal(loaded.Meta, meta) {
		t.Errorf("loading gave the error %v, or other metadata", err)
	}
}

func TestRunawayWeightsAreFinal(t *testing.T) {
	for _, rate := range []float64{1e5, 1e13, 1e20} {
		m := tiny(false)
		s := Published()
		s.Epochs = 1
		s.Rate = rate
		s.WeightCost = 0
		trainer := must(NewTrainer(m, mlp.Rows(speckles(30, tinyVisible, 0.5)), s))
		for run := range 2 {
			if err := trainer.Run(t.Context(), nil); !errors.Is(err, mlp.ErrDiverged) {
				t.Errorf("run %d at the rate %g gave %v, and weights such as %g", run+1, rate, err, m.Weights.At(0, 0))
			}
		}
	}
}
