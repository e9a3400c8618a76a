package torch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

// Mark is the key of the metadata that only an imported model has: the names of its layers.
const Mark = "imported_layers"

// Facts are what a state_dict leaves out.
type Facts struct {
	Activations []kernels.Activation // one for all the hidden layers, or one for each
	Kind        mlp.Kind             // by default a classifier, or an autoencoder if it gives back an image
	Labels      []string             // a classifier's, in the order of its outputs
	Set         *mnist.Set           // what the network was trained on, if that is known
	Normalisation
}

// Convert returns the layers as a model on the data's own inputs. It fills in a missing PixelScale.
func (f *Facts) Convert(linears []Linear) (m trained.Model, err error) {
	m.PixelScale = 255
	if m.Format, err = f.format(linears[0].inputs()); err != nil {
		return m, err
	}
	kind := f.kind(m.Format, linears)
	layers, err := activated(linears, f.Activations, kind)
	if err != nil {
		return m, err
	}
	if layers[0], err = f.foldInto(layers[0], m.Scale); err != nil {
		return m, err
	}
	top := &layers[len(layers)-1]
	switch kind {
	case mlp.Autoencoder:
		if f.Kind == "" && !givesLogits(layers, m.Width, m.Height) {
			return m, errors.New("it gives back its inputs, but does not seem to end in a sigmoid: " +
				"give --kind autoencoder if it does, and otherwise --kind regressor")
		}
		top.Activation = kernels.Logistic
		m.Scale.Clip = true
	case mlp.Classifier:
		*top = withTwoClassesAtLeast(*top)
		if m.Classes, m.ClassNames, err = f.classes(len(top.Bias)); err != nil {
			return m, err
		}
	}
	if m.Network, err = mlp.FromLayers(kind, layers); err != nil {
		return m, err
	}
	m.Data = trained.TestData(cmp.Or(f.Set, new(mnist.Set)).Name)
	m.Network.Meta = m.Metadata()
	delete(m.Network.Meta, "trained_on") // which rows those were is not known
	var names []string
	for _, l := range linears {
		names = append(names, l.Name)
	}
	m.Network.Meta[Mark] = cmp.Or(strings.Join(names, ", "), "one Linear")
	return m, nil
}

// activated leaves the last layer linear.
func activated(linears []Linear, activations []kernels.Activation, kind mlp.Kind) (layers []mlp.Layer, err error) {
	hidden := len(linears) - 1
	isInParts := linears[0].family() != linears[hidden].family()
	switch {
	case hidden > 0 && len(activations) == 0:
		return nil, errors.New("the file does not say what comes between its layers: give --activation, such as relu")
	case len(activations) == 1 && hidden > 1 && kind == mlp.Autoencoder && isInParts:
		return nil, fmt.Errorf("the file does not say whether the code is linear: "+
			"give --activation an entry for all but the last of %s, such as relu,linear,relu", describe(linears))
	case len(activations) == 1:
		activations = slices.Repeat(activations, hidden)
		for l, touches := range touching(linears) {
			if touches {
				activations[l] = kernels.Linear
			}
		}
	case len(activations) != hidden:
		return nil, fmt.Errorf("--activation has %d entries; give one, or %d for all but the last of %s",
			len(activations), hidden, describe(linears))
	}
	for l, f := range append(activations, kernels.Linear) {
		layers = append(layers, mlp.Layer{Weights: linears[l].Weights, Bias: linears[l].Bias, Activation: f})
	}
	return layers, nil
}

func (f *Facts) kind(format mnist.Format, linears []Linear) mlp.Kind {
	if !format.Table && linears[0].inputs() == linears[len(linears)-1].outputs() {
		return cmp.Or(f.Kind, mlp.Autoencoder)
	}
	return cmp.Or(f.Kind, mlp.Classifier)
}

// givesLogits reports whether the answer for a plain upright stroke lies far outside where pixels do, even normalised.
func givesLogits(layers []mlp.Layer, width, height int) bool {
	const far = 4
	stroke := make([]float32, width*height)
	for y := height / 5; y < height*4/5; y++ {
		for x := width * 9 / 20; x <= width*11/20; x++ {
			stroke[y*width+x] = 1
		}
	}
	n := mlp.Network{Kind: mlp.Encoder, Layers: layers}
	answer, err := n.PredictAll(mlp.Rows(kernels.View(1, len(stroke), stroke)))
	return err == nil && slices.Min(answer.Row(0)) < -far
}

// withTwoClassesAtLeast puts a logit of 0 before a lone one, whose sigmoid is then the second class's softmax.
func withTwoClassesAtLeast(top mlp.Layer) mlp.Layer {
	if len(top.Bias) > 1 {
		return top
	}
	weights := kernels.NewMatrix[float32](top.Weights.Rows, 2)
	kernels.Copy(weights.Block(0, 1, weights.Rows, 1), top.Weights)
	return mlp.Layer{Weights: weights, Bias: []float32{0, top.Bias[0]}}
}

// classes returns the labels of so many outputs. Labels that are all numbers of outputs stand for those.
func (f *Facts) classes(outputs int) (labels, names []string, err error) {
	if f.Labels != nil {
		different := len(slices.Compact(slices.Sorted(slices.Values(f.Labels))))
		if len(f.Labels) != outputs || different != outputs {
			return nil, nil, fmt.Errorf("--labels needs %d different labels, one for each class", outputs)
		}
		return f.Labels, nil, nil
	}
	for class := range outputs {
		labels = append(labels, fmt.Sprint(class))
	}
	isNoOutput := func(label string) bool { return !slices.Contains(labels, label) }
	switch {
	case f.Set == nil:
	case len(f.Set.Classes) == outputs:
		return f.Set.Classes, f.Set.ClassNames, nil
	case slices.ContainsFunc(f.Set.Classes, isNoOutput):
		return nil, nil, fmt.Errorf("%s has %d classes, and the network %d: say with --labels what each output means",
			f.Set.Name, len(f.Set.Classes), outputs)
	}
	return labels, nil, nil
}
