package rbm

import (
	"fmt"
	"strings"

	"github.com/quern/quern/internal/tensorfile"
	"github.com/quern/quern/kernels"
)

const fileKind = "rbm"

// tensorNames are those of the stack's encoder as an nn.Sequential, and one more for the way down.
func tensorNames(layer int) (weights, hiddenBias, visibleBias string) {
	return fmt.Sprint(2*layer, ".weight"), fmt.Sprint(2*layer, ".bias"), fmt.Sprint(2*layer, ".visible_bias")
}

// Save writes the stack as a safetensors file, which is replaced atomically. A single RBM is a stack of one.
// A stack that would not load, as with NaN among its weights, is refused.
func (s *Stack) Save(path string) error {
	if err := s.checkWeights(); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	file := tensorfile.New(fileKind, s.Meta)
	var activations []string
	for l, m := range s.Layers {
		weights, hiddenBias, visibleBias := tensorNames(l)
		file.Matrices[weights] = m.Weights.T()
		file.Vectors[hiddenBias] = m.HiddenBias
		file.Vectors[visibleBias] = m.VisibleBias
		activations = append(activations, m.hiddenActivation().String())
	}
	file.Meta[tensorfile.ActivationsKey] = strings.Join(activations, ",")
	return file.Write(path)
}

// Load reads a file that [Stack.Save] wrote.
func Load(path string) (*Stack, error) {
	file, err := tensorfile.Read(path)
	if err != nil {
		return nil, err
	}
	s, err := fromFile(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func fromFile(file tensorfile.File) (*Stack, error) {
	if file.Kind != fileKind {
		return nil, fmt.Errorf("its kind is %q, not a model that can be used here", file.Kind)
	}
	s := &Stack{}
	for l, activation := range strings.Split(file.Take(tensorfile.ActivationsKey), ",") {
		weights, hiddenBias, visibleBias := tensorNames(l)
		saved := &RBM{
			Weights:     file.Matrices[weights].T(),
			HiddenBias:  file.Vectors[hiddenBias],
			VisibleBias: file.Vectors[visibleBias],
		}
		if saved.check() != nil {
			return nil, fmt.Errorf("tensors %s, %s and %s are missing or do not fit together",
				weights, hiddenBias, visibleBias)
		}
		m := zeros(saved.Weights.Rows, saved.Weights.Cols, activation == kernels.Linear.String())
		if activation != m.hiddenActivation().String() {
			return nil, fmt.Errorf("hidden units are sigmoid or linear, not %q", activation)
		}
		m.copyFrom(saved)
		s.Layers = append(s.Layers, m)
	}
	if len(file.Matrices) != len(s.Layers) {
		return nil, fmt.Errorf("there are %d weight matrices but %d activations", len(file.Matrices), len(s.Layers))
	}
	s.Meta = file.Notes()
	return s, s.checkWeights()
}
