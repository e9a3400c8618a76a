package trained

import (
	"errors"
	"slices"

	"github.com/quern/quern/mlp"
)

// widthsOf returns the network's inputs, and then each layer's outputs.
func widthsOf(n *mlp.Network) []int {
	widths := []int{n.Inputs()}
	for _, layer := range n.Layers {
		widths = append(widths, layer.Weights.Cols)
	}
	return widths
}

// CodeLayers returns how many layers give the model's code: an autoencoder's middle, or its narrowest hidden layer
// if it is no mirror image, and a classifier's or regressor's last hidden layer. It is 0 if there is none.
func (m Model) CodeLayers() int {
	layers := len(m.Network.Layers)
	if m.Network.Kind == mlp.Encoder {
		return layers
	}
	if m.Network.Kind != mlp.Autoencoder || layers == 1 {
		return layers - 1
	}
	hidden := widthsOf(m.Network)[1:layers]
	mirrored := slices.Clone(hidden)
	slices.Reverse(mirrored)
	if layers%2 == 0 && slices.Equal(hidden, mirrored) {
		return layers / 2
	}
	return 1 + slices.Index(hidden, slices.Min(hidden))
}

// Encoder returns the layers that give the code.
func (m Model) Encoder() (*mlp.Network, error) {
	if m.CodeLayers() == 0 {
		return nil, errors.New("the model has no hidden layer, and so no code")
	}
	return m.Network.Lower(m.CodeLayers())
}

// Codes returns the code of each example.
func (m Model) Codes(x mlp.Inputs) (mlp.Matrix, error) {
	encoder, err := m.Encoder()
	if err != nil {
		return mlp.Matrix{}, err
	}
	return encoder.PredictAll(x)
}
