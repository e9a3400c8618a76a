package recipes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// StartFrom takes the settings that a model decides from it. One that the user has given must agree.
func (c *Config) StartFrom(m trained.Model, given func(flag string) bool) error {
	outline := m.Outline()
	switch {
	case c.Recipe == "rbm" && m.Stack == nil:
		return fmt.Errorf("--from: the recipe rbm goes on from RBMs, not from this %s", outline.Kind)
	case c.Recipe == "autoencoder" && m.Network.Kind != mlp.Autoencoder:
		return fmt.Errorf("--from: an autoencoder starts from RBMs or an autoencoder, not from this %s", outline.Kind)
	case c.Tuning != nil && m.Stack == nil && given("pretrain-epochs") && c.PretrainEpochs > 0:
		return fmt.Errorf("--pretrain-epochs needs RBMs, and --from names this %s", outline.Kind)
	}
	layers := m.CodeLayers()
	hidden := outline.Widths[1 : layers+1]
	var contradictions []error
	take := func(flag, value string, agrees bool) {
		if given(flag) && !agrees {
			contradictions = append(contradictions,
				fmt.Errorf("--%s contradicts the model in --from, which has %s", flag, value))
		}
	}
	take("hidden", WidthsText(hidden), slices.Equal(c.Hidden, hidden))
	c.Hidden = hidden
	take("pixel-scale", fmt.Sprint(m.PixelScale), float32(c.PixelScale) == m.PixelScale)
	c.PixelScale = float64(m.PixelScale)
	if c.Descent != nil && layers > 0 {
		take("activation", outline.Activations[0], c.Activation == outline.Activations[0])
		c.Activation = outline.Activations[0]
	}
	if c.Pretraining != nil && layers > 0 {
		top := m.Network.Layers[layers-1].Activation
		take("linear-top", top.String(), c.LinearTop == (top == kernels.Linear))
		c.LinearTop = top == kernels.Linear
	}
	if c.Tuning != nil && !given("pretrain-epochs") {
		c.PretrainEpochs = 0
	}
	if c.Tuning != nil && !given("frozen-epochs") && m.Network.Kind == mlp.Classifier {
		c.FrozenEpochs = 0 // they are for a top layer that knows nothing yet
	}
	return cmp.Or(contradictions...)
}

// startingNetwork returns the network of the model in --from, as the recipe's kind.
func (r *run) startingNetwork() (n *mlp.Network, err error) {
	n = r.Origin.Network
	if r.Recipe != "autoencoder" {
		hidden := n.Layers[:r.Origin.CodeLayers()]
		n, err = mlp.FromLayers(mlp.Classifier, append(slices.Clone(hidden), r.startingTop()))
	}
	return n, err
}

// startingTop has a classifier's own weights for each class that it knows, and otherwise zeros.
func (r *run) startingTop() mlp.Layer {
	widths := r.widths()
	inputs, classes := widths[len(widths)-1], len(r.model.Classes)
	top := mlp.Layer{Weights: kernels.NewMatrix[float32](inputs, classes), Bias: make([]float32, classes)}
	if r.Origin.Network.Kind != mlp.Classifier {
		return top
	}
	old := r.Origin.Network.Layers[r.Origin.CodeLayers()]
	known := len(old.Bias)
	if classes < known || !slices.Equal(r.model.Classes[:known], r.Origin.Classes) {
		r.Notice("the data has none of the model's classes, so the last layer starts anew")
		return top
	}
	kernels.Copy(top.Weights.Block(0, 0, inputs, known), old.Weights)
	copy(top.Bias, old.Bias)
	return top
}
