// Package onnx writes a network in the ONNX format.
package onnx

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// These are old enough for every current runtime. From opset 13, Softmax works on the last axis.
const irVersion, opset = 7, 13

const float32Type = 1

var (
	operators   = map[kernels.Activation]string{kernels.Logistic: "Sigmoid", kernels.HyperbolicTangent: "Tanh", kernels.ReLU: "Relu"}
	outputNames = map[mlp.Kind]string{mlp.Classifier: "probabilities", mlp.Autoencoder: "reconstruction", mlp.Encoder: "code"}
)

// A message is encoded protobuf. The field numbers below are those of onnx.proto.
type message []byte

func (m message) number(field protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) nested(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.nested(field, []byte(strings.ToValidUTF8(value, "\uFFFD")))
}

// A Scaling is what raw values go through before the first layer.
// It is not folded into that layer's weights, where a large offset would cancel away float32's digits.
type Scaling struct {
	Subtract, Divide []float32 // one for all the inputs, or one for each
	Clip             bool      // to [0, 1]
}

// A step is an operator on the result so far and on some named constants.
type step struct {
	operator  string
	constants []string
}

func (s Scaling) steps() (steps []step, constants []message) {
	row := func(name string, values []float32) message { return tensor(name, kernels.View(1, len(values), values)) }
	if slices.ContainsFunc(s.Subtract, func(offset float32) bool { return offset != 0 }) {
		steps, constants = append(steps, step{"Sub", []string{"offset"}}), append(constants, row("offset", s.Subtract))
	}
	steps, constants = append(steps, step{"Div", []string{"pixel_scale"}}), append(constants, row("pixel_scale", s.Divide))
	if s.Clip {
		steps = append(steps, step{"Max", []string{"zero"}}, step{"Min", []string{"one"}})
		constants = append(constants, row("zero", []float32{0}), row("one", []float32{1}))
	}
	return steps, constants
}

// Encode returns a model that takes float32 "pixels" of shape [N, inputs], scales them, and runs n.
func Encode(n *mlp.Network, scaling Scaling) []byte {
	const graphNode, graphName, graphInitializer, graphInput, graphOutput = 1, 2, 5, 11, 12
	graph := message{}.text(graphName, "quern")
	steps, constants := scaling.steps()
	for _, constant := range constants {
		graph = graph.nested(graphInitializer, constant)
	}
	for l, layer := range n.Layers {
		weights, bias := fmt.Sprint("weights", l), fmt.Sprint("bias", l)
		graph = graph.nested(graphInitializer, tensor(weights, layer.Weights)).nested(graphInitializer, tensor(bias, kernels.View(1, len(layer.Bias), layer.Bias)))
		if steps = append(steps, step{"Gemm", []string{weights, bias}}); layer.Activation != kernels.Linear {
			steps = append(steps, step{operator: operators[layer.Activation]})
		}
	}
	if n.Kind == mlp.Classifier {
		steps = append(steps, step{operator: "Softmax"})
	}
	input := "pixels"
	for i, s := range steps {
		output := fmt.Sprint(s.operator, i)
		if i == len(steps)-1 {
			output = outputNames[n.Kind]
		}
		graph, input = graph.nested(graphNode, node(s.operator, append([]string{input}, s.constants...), output)), output
	}
	graph = graph.nested(graphInput, rows("pixels", n.Inputs())).nested(graphOutput, rows(input, n.Outputs()))

	const modelIRVersion, modelProducer, modelGraph, modelOpset, modelMetadata, opsetVersion, entryKey, entryValue = 1, 2, 7, 8, 14, 2, 1, 2
	model := message{}.number(modelIRVersion, irVersion).text(modelProducer, "quern").nested(modelGraph, graph).
		nested(modelOpset, message{}.number(opsetVersion, opset))
	for _, key := range slices.Sorted(maps.Keys(n.Meta)) {
		model = model.nested(modelMetadata, message{}.text(entryKey, key).text(entryValue, n.Meta[key]))
	}
	return model
}

func node(operator string, inputs []string, output string) (m message) {
	const nodeInput, nodeOutput, nodeName, nodeOperator = 1, 2, 3, 4
	for _, input := range inputs {
		m = m.text(nodeInput, input)
	}
	return m.text(nodeOutput, output).text(nodeName, output).text(nodeOperator, operator)
}

func tensor(name string, values mlp.Matrix) message {
	const tensorDims, tensorType, tensorName, tensorRawData = 1, 2, 8, 9
	raw := make([]byte, 0, 4*values.Rows*values.Cols)
	for i := range values.Rows {
		for j := range values.Cols {
			raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(values.At(i, j)))
		}
	}
	return message{}.number(tensorDims, values.Rows).number(tensorDims, values.Cols).number(tensorType, float32Type).
		text(tensorName, name).nested(tensorRawData, raw)
}

// rows describes an input or output of any number of rows.
func rows(name string, width int) message {
	const infoName, infoType, typeTensor, tensorElement, tensorShape, shapeDim, dimValue, dimName = 1, 2, 1, 1, 2, 1, 1, 2
	shape := message{}.nested(shapeDim, message{}.text(dimName, "N")).nested(shapeDim, message{}.number(dimValue, width))
	tensorType := message{}.number(tensorElement, float32Type).nested(tensorShape, shape)
	return message{}.text(infoName, name).nested(infoType, message{}.nested(typeTensor, tensorType))
}
