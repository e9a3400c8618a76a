package mlp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/quern/quern/kernels"
)

// maxParameters keeps a mistyped width from exhausting memory.
const maxParameters = 1 << 28

func parametersOf(inputs, outputs int) float64 { return (float64(inputs) + 1) * float64(outputs) }

// checkWidths comes before a network's memory is allocated.
func checkWidths(widths []int, layers int) error {
	if len(widths) < 2 || layers != len(widths)-1 || slices.Min(widths) < 1 {
		return fmt.Errorf("widths %v and %d activations make no network: it takes two or more positive widths, "+
			"and an activation for each but the first", widths, layers)
	}
	var parameters float64
	for l := range layers {
		parameters += parametersOf(widths[l], widths[l+1])
	}
	if parameters > maxParameters {
		return fmt.Errorf("widths %v make %.0f parameters, more than the limit of %d",
			widths, parameters, maxParameters)
	}
	return nil
}

// check says why n's fields make no network. It looks at no weight, and so is quick enough for every call.
func (n *Network) check() error {
	if len(n.Layers) == 0 {
		return errors.New("the network has no layers")
	}
	inputs := n.Inputs()
	var parameters float64
	for l := range n.Layers {
		layer := &n.Layers[l]
		if err := layer.check(inputs); err != nil {
			return fmt.Errorf("layer %d: %w", l+1, err)
		}
		parameters += parametersOf(inputs, len(layer.Bias))
		inputs = len(layer.Bias)
	}
	last := n.Layers[len(n.Layers)-1].Activation
	switch {
	case parameters > maxParameters:
		return fmt.Errorf("the layers have %.0f parameters, more than the limit of %d", parameters, maxParameters)
	case !slices.Contains(kinds, n.Kind):
		return fmt.Errorf("%q is no kind of network", n.Kind)
	case (n.Kind == Classifier || n.Kind == Regressor) && last != kernels.Linear:
		return fmt.Errorf("a %s's last layer is linear, not %v", n.Kind, last)
	case n.Kind == Autoencoder && (last != kernels.Logistic || n.Inputs() != n.Outputs()):
		return fmt.Errorf("an autoencoder's last layer is sigmoid and as wide as its %d inputs", n.Inputs())
	}
	return nil
}

// checkWithValues is check, and also refuses weights that are not finite.
func (n *Network) checkWithValues() error {
	if err := n.check(); err != nil {
		return err
	}
	return n.matrices().CheckFinite()
}

func (l *Layer) check(inputs int) error {
	w := &l.Weights
	switch {
	case w.Rows < 1 || w.Cols < 1 || w.Rows != inputs || w.Cols != len(l.Bias):
		return fmt.Errorf("with %d×%d weights and %d biases, it is empty or does not fit the one below",
			w.Rows, w.Cols, len(l.Bias))
	case l.Activation > kernels.SiLU:
		return fmt.Errorf("%d is no activation", uint8(l.Activation))
	}
	return w.Check()
}
