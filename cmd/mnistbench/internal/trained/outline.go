package trained

import (
	"fmt"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/rbm"
)

const stackKind = "rbm"

// An Outline is all of a model's file but the weights.
type Outline struct {
	Kind        string            `json:"kind"`
	Widths      []int             `json:"widths"`
	Activations []string          `json:"activations"`
	Meta        map[string]string `json:"meta"`
}

// Outline describes the model as it was loaded.
func (m Model) Outline() Outline {
	o := Outline{Kind: string(m.Network.Kind), Widths: widthsOf(m.Network), Meta: m.fileMeta}
	layers := m.Network.Layers
	if m.Stack != nil {
		o.Kind = stackKind
		layers = layers[:len(m.Stack.Layers)]
		o.Widths = o.Widths[:len(layers)+1]
	}
	for _, layer := range layers {
		o.Activations = append(o.Activations, layer.Activation.String())
	}
	return o
}

// Blank returns a model of this outline, for a checkpoint to fill.
func (o Outline) Blank() (m Model, err error) {
	activations := make([]kernels.Activation, len(o.Activations))
	for l, name := range o.Activations {
		if activations[l], err = kernels.ParseActivation(name); err != nil {
			return Model{}, err
		}
	}
	if o.Kind == stackKind && len(activations) > 0 {
		if m.Stack, err = rbm.NewStack(o.Widths, activations[len(activations)-1] == kernels.Linear, 0); err == nil {
			m.Network, err = m.Stack.Autoencoder()
		}
	} else {
		m.Network, err = mlp.New(mlp.Kind(o.Kind), o.Widths, activations)
	}
	if err != nil {
		return Model{}, fmt.Errorf("its outline makes no model: %w", err)
	}
	return m, m.parseMeta(o.Meta)
}
