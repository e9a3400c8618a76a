// Package onnx writes a network in the ONNX format.
package onnx

import (
	"cmp"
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

const codeName = "code"

// sums stands among a step's operands for the result of the latest Gemm.
const sums = ""

var (
	// Opset 13 has neither GELU nor SiLU. These are the forms that runtimes know to fuse.
	activations = map[kernels.Activation][]step{
		kernels.Logistic:          {{operator: "Sigmoid"}},
		kernels.HyperbolicTangent: {{operator: "Tanh"}},
		kernels.ReLU:              {{operator: "Relu"}},
		kernels.SiLU:              {{operator: "Sigmoid"}, {"Mul", []string{sums}}},
		kernels.GELU: {
			{"Div", []string{"gelu_root2"}}, {operator: "Erf"}, {"Add", []string{"gelu_one"}},
			{"Mul", []string{sums}}, {"Mul", []string{"gelu_half"}},
		},
	}
	outputNames = map[mlp.Kind]string{
		mlp.Classifier:  "probabilities",
		mlp.Autoencoder: "reconstruction",
		mlp.Regressor:   "values",
		mlp.Encoder:     codeName,
	}
)

// These are the field numbers of onnx.proto.
const (
	modelIRVersion = 1
	modelProducer  = 2
	modelGraph     = 7
	modelOpset     = 8
	modelMetadata  = 14

	opsetVersion = 2

	entryKey   = 1
	entryValue = 2

	graphNode        = 1
	graphName        = 2
	graphInitializer = 5
	graphInput       = 11
	graphOutput      = 12

	nodeInput    = 1
	nodeOutput   = 2
	nodeName     = 3
	nodeOperator = 4

	tensorDims    = 1
	tensorType    = 2
	tensorName    = 8
	tensorRawData = 9

	infoName = 1
	infoType = 2

	typeTensor    = 1
	tensorElement = 1
	tensorShape   = 2

	shapeDim = 1
	dimValue = 1
	dimName  = 2
)

// A message is encoded protobuf.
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

// A step is an operator on the result so far and on some named others.
type step struct {
	operator string
	others   []string
}

func (s Scaling) steps() (steps []step, constants []message) {
	if slices.ContainsFunc(s.Subtract, func(offset float32) bool { return offset != 0 }) {
		steps = append(steps, step{"Sub", []string{"offset"}})
		constants = append(constants, rowTensor("offset", s.Subtract))
	}
	steps = append(steps, step{"Div", []string{"pixel_scale"}})
	constants = append(constants, rowTensor("pixel_scale", s.Divide))
	if s.Clip {
		steps = append(steps, step{"Max", []string{"zero"}}, step{"Min", []string{"one"}})
		constants = append(constants, rowTensor("zero", []float32{0}), rowTensor("one", []float32{1}))
	}
	return steps, constants
}

// Encode returns a model that takes float32 "pixels" of shape [N, inputs], scales them, and runs n.
// If codeLayers is positive, it has the result of so many layers as a second output.
func Encode(n *mlp.Network, scaling Scaling, codeLayers int) []byte {
	model := message{}.
		number(modelIRVersion, irVersion).
		text(modelProducer, "quern").
		nested(modelGraph, encodeGraph(n, scaling, codeLayers)).
		nested(modelOpset, message{}.number(opsetVersion, opset))
	for _, key := range slices.Sorted(maps.Keys(n.Meta)) {
		entry := message{}.text(entryKey, key).text(entryValue, n.Meta[key])
		model = model.nested(modelMetadata, entry)
	}
	return model
}

func encodeGraph(n *mlp.Network, scaling Scaling, codeLayers int) message {
	graph := message{}.text(graphName, "quern")
	steps, constants := scaling.steps()
	if slices.ContainsFunc(n.Layers, func(l mlp.Layer) bool { return l.Activation == kernels.GELU }) {
		constants = append(constants, scalar("gelu_root2", math.Sqrt2), scalar("gelu_one", 1), scalar("gelu_half", 0.5))
	}
	for _, constant := range constants {
		graph = graph.nested(graphInitializer, constant)
	}
	outputs := map[int]string{} // by step
	for l, layer := range n.Layers {
		weights, bias := fmt.Sprint("weights", l), fmt.Sprint("bias", l)
		graph = graph.nested(graphInitializer, tensor(weights, layer.Weights))
		graph = graph.nested(graphInitializer, rowTensor(bias, layer.Bias))
		steps = append(steps, step{"Gemm", []string{weights, bias}})
		steps = append(steps, activations[layer.Activation]...)
		if l+1 == codeLayers {
			outputs[len(steps)-1] = codeName
		}
	}
	if n.Kind == mlp.Classifier {
		steps = append(steps, step{operator: "Softmax"})
	}
	outputs[len(steps)-1] = outputNames[n.Kind]
	input, latestSums := "pixels", ""
	for i, s := range steps {
		output := cmp.Or(outputs[i], fmt.Sprint(s.operator, i))
		operands := []string{input}
		for _, other := range s.others {
			operands = append(operands, cmp.Or(other, latestSums))
		}
		if s.operator == "Gemm" {
			latestSums = output
		}
		graph = graph.nested(graphNode, node(s.operator, operands, output))
		input = output
	}
	graph = graph.nested(graphInput, rows("pixels", n.Inputs()))
	graph = graph.nested(graphOutput, rows(input, n.Outputs()))
	if codeLayers > 0 {
		graph = graph.nested(graphOutput, rows(codeName, n.Layers[codeLayers-1].Weights.Cols))
	}
	return graph
}

func node(operator string, inputs []string, output string) (m message) {
	for _, input := range inputs {
		m = m.text(nodeInput, input)
	}
	return m.text(nodeOutput, output).text(nodeName, output).text(nodeOperator, operator)
}

func tensor(name string, values mlp.Matrix) message {
	raw := make([]byte, 0, 4*values.Rows*values.Cols)
	for i := range values.Rows {
		for j := range values.Cols {
			raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(values.At(i, j)))
		}
	}
	return message{}.number(tensorDims, values.Rows).number(tensorDims, values.Cols).floats(name, raw)
}

// scalar returns a tensor without dimensions.
func scalar(name string, x float32) message {
	return message{}.floats(name, binary.LittleEndian.AppendUint32(nil, math.Float32bits(x)))
}

// floats completes a tensor.
func (m message) floats(name string, raw []byte) message {
	return m.
		number(tensorType, float32Type).
		text(tensorName, name).
		nested(tensorRawData, raw)
}

func rowTensor(name string, values []float32) message {
	return tensor(name, kernels.View(1, len(values), values))
}

// rows describes an input or output of any number of rows.
func rows(name string, width int) message {
	rowCount := message{}.text(dimName, "N")
	columnCount := message{}.number(dimValue, width)
	shape := message{}.nested(shapeDim, rowCount).nested(shapeDim, columnCount)
	matrixType := message{}.number(tensorElement, float32Type).nested(tensorShape, shape)
	return message{}.text(infoName, name).nested(infoType, message{}.nested(typeTensor, matrixType))
}
