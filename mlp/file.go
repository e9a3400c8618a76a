package mlp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/quern/quern/internal/tensorfile"
	"github.com/quern/quern/kernels"
)

// tensorNames are those of an nn.Sequential in which an activation module follows each Linear.
func tensorNames(layer int) (weights, bias string) {
	return fmt.Sprint(2*layer, ".weight"), fmt.Sprint(2*layer, ".bias")
}

// Save writes the network as a safetensors file that PyTorch's nn.Sequential can load. The file is replaced atomically.
// A network that would not load, as with NaN among its weights, is refused.
func (n *Network) Save(path string) error {
	if err := n.checkWithValues(); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	file := tensorfile.New(string(n.Kind), n.Meta)
	var activations []string
	for l, layer := range n.Layers {
		weights, bias := tensorNames(l)
		file.Matrices[weights] = layer.Weights.T()
		file.Vectors[bias] = layer.Bias
		activations = append(activations, layer.Activation.String())
	}
	if n.Kind == Classifier {
		activations[len(activations)-1] = "softmax"
	}
	file.Meta[tensorfile.ActivationsKey] = strings.Join(activations, ",")
	return file.Write(path)
}

// ErrNotNetwork is wrapped by [Load] when a sound file holds something else, such as an RBM.
var ErrNotNetwork = errors.New("not a network")

// Load reads a file that [Network.Save] wrote.
func Load(path string) (*Network, error) {
	file, err := tensorfile.Read(path)
	if err != nil {
		return nil, err
	}
	n, err := fromFile(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return n, nil
}

func fromFile(file tensorfile.File) (*Network, error) {
	kind := Kind(file.Kind)
	if !slices.Contains(kinds, kind) {
		return nil, fmt.Errorf("its kind is %q, %w", kind, ErrNotNetwork)
	}
	names := strings.Split(file.Take(tensorfile.ActivationsKey), ",")
	if last := &names[len(names)-1]; kind == Classifier && *last == "softmax" {
		*last = kernels.Linear.String()
	}
	if len(file.Matrices) != len(names) {
		return nil, fmt.Errorf("there are %d weight matrices but %d activations", len(file.Matrices), len(names))
	}
	layers := make([]Layer, len(names))
	for l, name := range names {
		f, err := kernels.ParseActivation(name)
		if err != nil {
			return nil, err
		}
		weights, bias := tensorNames(l)
		layers[l] = Layer{file.Matrices[weights].T(), file.Vectors[bias], f}
	}
	n, err := FromLayers(kind, layers)
	if err != nil {
		return nil, err
	}
	n.Meta = file.Notes()
	return n, n.matrices().CheckFinite()
}
