// Package torch makes a model of the Linear layers in a safetensors file that PyTorch wrote.
package torch

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/quern/quern/internal/tensorfile"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// A Linear is one of PyTorch's modules of that name.
type Linear struct {
	Name      string
	mlp.Layer // whose activation the file does not tell
}

func (l Linear) inputs() int  { return l.Weights.Rows }
func (l Linear) outputs() int { return l.Weights.Cols }

// String gives the layer's name and widths.
func (l Linear) String() string {
	return fmt.Sprintf("%.60s (%d→%d)", l.Name, l.inputs(), l.outputs())
}

// Read returns the file's layers in the order that they run: that of names, or without any,
// the only one that their names and widths allow. Any other kind of module with tensors is an error.
func Read(path string, names []string) ([]Linear, error) {
	tensors, isOwn, err := tensorfile.ReadForeign(path)
	if err != nil {
		return nil, err
	}
	if isOwn {
		return nil, fmt.Errorf("%s is Quern's already, and needs no import", path)
	}
	layers, err := linears(tensors)
	switch {
	case err != nil:
	case names != nil:
		layers, err = inGivenOrder(layers, names)
	default:
		layers, err = inOnlyOrder(layers)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return layers, nil
}

// split takes the name of a tensor apart. A lone Linear's have no module.
func split(name string) (module, role string) {
	dot := strings.LastIndex(name, ".")
	return name[:max(0, dot)], name[dot+1:]
}

func join(module, role string) string { return strings.TrimPrefix(module+"."+role, ".") }

func linears(tensors map[string]tensorfile.Tensor) (layers []Linear, err error) {
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		module, role := split(name)
		if err := checkTensor(name, tensors); err != nil {
			return nil, fmt.Errorf("the tensor %.80q %w", name, err)
		}
		if role != "weight" {
			continue
		}
		weight := tensors[name]
		outputs, inputs := int(weight.Shape[0]), int(weight.Shape[1])
		layer := mlp.Layer{Weights: kernels.View(outputs, inputs, weight.Values).T(), Bias: make([]float32, outputs)}
		copy(layer.Bias, tensors[join(module, "bias")].Values)
		layers = append(layers, Linear{module, layer})
	}
	if layers == nil {
		return nil, errors.New("it has no tensors")
	}
	return layers, nil
}

func checkTensor(name string, tensors map[string]tensorfile.Tensor) error {
	const only = "; only Linear layers can be imported"
	t := tensors[name]
	module, role := split(name)
	weight, hasWeight := tensors[join(module, "weight")]
	_, isBatchNorm := tensors[join(module, "running_mean")]
	switch {
	case isBatchNorm:
		return errors.New("is a BatchNorm's" + only + ", so fuse it into the one before it")
	case role != "weight" && role != "bias" || !hasWeight:
		return errors.New("is neither the weight nor the bias of a layer" + only)
	case len(weight.Shape) > 2:
		return errors.New("is a convolution's" + only)
	case len(weight.Shape) < 2:
		return errors.New("is that of a LayerNorm, a PReLU or the like" + only)
	case t.Values == nil:
		return fmt.Errorf("holds %s, not float16, bfloat16, float32 or float64", t.Type)
	case len(t.Values) == 0:
		return errors.New("is empty")
	case role == "bias" && !slices.Equal(t.Shape, weight.Shape[:1]):
		return fmt.Errorf("has the shape %v, which does not fit its weight's %v", t.Shape, weight.Shape)
	case kernels.FirstOutside(t.Values, -math.MaxFloat32, math.MaxFloat32) >= 0:
		return errors.New("has a value that is NaN, infinite or beyond float32")
	}
	return nil
}
