package onnx

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// schema has the field numbers of onnx.proto, apart from the encoder's.
var schema = map[string]protowire.Number{
	"Model.ir_version": 1, "Model.graph": 7, "Model.opset_import": 8, "Model.metadata_props": 14,
	"OperatorSetId.version": 2, "Entry.key": 1, "Entry.value": 2,
	"Graph.node": 1, "Graph.name": 2, "Graph.initializer": 5, "Graph.input": 11, "Graph.output": 12,
	"Node.input": 1, "Node.output": 2, "Node.op_type": 4,
	"Tensor.dims": 1, "Tensor.data_type": 2, "Tensor.name": 8, "Tensor.raw_data": 9,
	"ValueInfo.name": 1, "ValueInfo.type": 2, "Type.tensor_type": 1, "TensorType.elem_type": 1, "TensorType.shape": 2,
	"Shape.dim": 1, "Dimension.dim_value": 1, "Dimension.dim_param": 2,
}

// A field is a decoded number, text or message.
type field struct {
	t      *testing.T
	number int
	bytes  []byte
}

func (f field) all(name string) (found []field) {
	for rest := f.bytes; len(rest) > 0; {
		number, kind, tagLength := protowire.ConsumeTag(rest)
		value := field{t: f.t}
		length := -1
		if tagLength > 0 && kind == protowire.BytesType {
			value.bytes, length = protowire.ConsumeBytes(rest[tagLength:])
		} else if tagLength > 0 && kind == protowire.VarintType {
			var x uint64
			x, length = protowire.ConsumeVarint(rest[tagLength:])
			value.number = int(x)
		}
		if length < 0 {
			f.t.Fatalf("the message with %s is malformed", name)
		}
		if number == schema[name] {
			found = append(found, value)
		}
		rest = rest[tagLength+length:]
	}
	return found
}

// one follows a path of fields that each occur once.
func (f field) one(path ...string) field {
	for _, name := range path {
		found := f.all(name)
		if len(found) != 1 {
			f.t.Fatalf("%s occurs %d times", name, len(found))
		}
		f = found[0]
	}
	return f
}

func (f field) text() string { return string(f.bytes) }

// A value is a tensor's rows.
type value [][]float64

func (f field) tensor() value {
	dims := f.all("Tensor.dims")
	raw := f.one("Tensor.raw_data").bytes
	rows, cols := 1, 1
	if len(dims) == 2 {
		rows, cols = dims[0].number, dims[1].number
	}
	if len(dims) == 1 || len(dims) > 2 || f.one("Tensor.data_type").number != 1 || len(raw) != 4*rows*cols {
		f.t.Fatalf("%s is no float32 matrix or scalar", f.one("Tensor.name").text())
	}
	var elements []float64
	for word := range slices.Chunk(raw, 4) {
		elements = append(elements, float64(math.Float32frombits(binary.LittleEndian.Uint32(word))))
	}
	return slices.Collect(slices.Chunk(elements, cols))
}

// port returns the name and the width of an input or output, which must be float32 with any number of rows.
func (f field) port() (name string, width int) {
	tensorType := f.one("ValueInfo.type", "Type.tensor_type")
	dims := tensorType.one("TensorType.shape").all("Shape.dim")
	isFloat32 := tensorType.one("TensorType.elem_type").number == 1
	if !isFloat32 || len(dims) != 2 || dims[0].one("Dimension.dim_param").text() == "" {
		f.t.Fatal("an input or output has another type")
	}
	return f.one("ValueInfo.name").text(), dims[1].one("Dimension.dim_value").number
}

// operate applies an operator to one row, as ONNX defines it.
func operate(operator string, x []float64, constants []value) (y []float64) {
	if operator == "Gemm" {
		y = slices.Clone(constants[1][0])
		for i, row := range constants[0] {
			for j, w := range row {
				y[j] += x[i] * w
			}
		}
		return y
	}
	if len(constants) == 1 {
		for i, v := range x {
			c := constants[0][0][i%len(constants[0][0])] // a single one is broadcast
			y = append(y, map[string]float64{
				"Add": v + c, "Sub": v - c, "Mul": v * c, "Div": v / c, "Max": max(v, c), "Min": min(v, c),
			}[operator])
		}
		return y
	}
	var sum float64
	for _, v := range x {
		sum += math.Exp(v)
	}
	f := map[string]func(float64) float64{
		"Sigmoid": func(v float64) float64 { return 1 / (1 + math.Exp(-v)) },
		"Tanh":    math.Tanh,
		"Erf":     math.Erf,
		"Relu":    func(v float64) float64 { return max(v, 0) },
		"Softmax": func(v float64) float64 { return math.Exp(v) / sum },
	}[operator]
	for _, v := range x {
		y = append(y, f(v))
	}
	return y
}

// run returns the name and the value of one of the graph's outputs for one row of pixels.
func run(graph, port field, pixels []float64) (string, []float64) {
	input, inputs := graph.one("Graph.input").port()
	output, outputs := port.port()
	values := map[string]value{input: {pixels}}
	for _, tensor := range graph.all("Graph.initializer") {
		values[tensor.one("Tensor.name").text()] = tensor.tensor()
	}
	for _, node := range graph.all("Graph.node") {
		var operands []value
		for _, name := range node.all("Node.input") {
			operands = append(operands, values[name.text()])
		}
		result := operate(node.one("Node.op_type").text(), operands[0][0], operands[1:])
		values[node.one("Node.output").text()] = value{result}
	}
	title := graph.one("Graph.name").text()
	if input != "pixels" || inputs != len(pixels) || outputs != len(values[output][0]) || title == "" {
		graph.t.Errorf("the graph has no name, or goes from %d %s to %d %s", inputs, input, outputs, output)
	}
	return output, values[output][0]
}

func TestTheGraphGivesTheNetworksAnswers(t *testing.T) {
	pixels := []float64{0, 64, 255}
	for kind, c := range map[mlp.Kind]struct {
		last   kernels.Activation
		output string
		Scaling
		scaled []float32
	}{
		mlp.Classifier: {
			last:    kernels.Linear,
			output:  "probabilities",
			Scaling: Scaling{Subtract: []float32{1, 60, 0}, Divide: []float32{2, -8, 255}},
			scaled:  []float32{-0.5, -0.5, 1},
		},
		mlp.Autoencoder: {
			last:    kernels.Logistic,
			output:  "reconstruction",
			Scaling: Scaling{Subtract: []float32{32}, Divide: []float32{64}, Clip: true},
			scaled:  []float32{0, 0.5, 1},
		},
		mlp.Encoder: {
			last:    kernels.HyperbolicTangent,
			output:  "code",
			Scaling: Scaling{Subtract: []float32{0}, Divide: []float32{256}},
			scaled:  []float32{0, 0.25, 255.0 / 256},
		},
	} {
		activations := []kernels.Activation{
			kernels.HyperbolicTangent, kernels.GELU, kernels.ReLU, kernels.SiLU, kernels.GELU, kernels.Linear, c.last,
		}
		n, err := mlp.New(kind, []int{3, 5, 6, 4, 5, 3, 2, 3}, activations)
		if err != nil {
			t.Fatal(err)
		}
		for l, layer := range n.Layers {
			bias := kernels.View(1, len(layer.Bias), layer.Bias)
			kernels.Stream(l).AddNormal(layer.Weights, layer.Weights, 1)
			kernels.Stream(9+l).AddNormal(bias, bias, 1)
		}
		n.Meta["note"] = "caf\xe9"
		want, err := n.PredictAll(mlp.Rows(kernels.View(1, 3, c.scaled)))
		model := field{t: t, bytes: Encode(n, c.Scaling, 0)}
		output, got := run(model.one("Model.graph"), model.one("Model.graph", "Graph.output"), pixels)
		near := func(a float64, b float32) bool { return math.Abs(a-float64(b)) < 1e-5 }
		agree := slices.EqualFunc(got, want.Row(0), near)
		if err != nil || output != c.output || !agree {
			t.Errorf("%s: the graph gives %s %g, and the network %g with the error %v",
				kind, output, got, want.Row(0), err)
		}
		for layers := 1; layers < len(n.Layers) && kind == mlp.Autoencoder; layers++ {
			encoder, _ := n.Lower(layers)
			want, err := encoder.PredictAll(mlp.Rows(kernels.View(1, 3, c.scaled)))
			graph := field{t: t, bytes: Encode(n, c.Scaling, layers)}.one("Model.graph")
			first, _ := run(graph, graph.all("Graph.output")[0], pixels)
			second, code := run(graph, graph.all("Graph.output")[1], pixels)
			if err != nil || first != c.output || second != "code" || !slices.EqualFunc(code, want.Row(0), near) {
				t.Errorf("after %s comes %s %g, and %d layers give %g", first, second, code, layers, want.Row(0))
			}
		}
		note := model.one("Model.metadata_props")
		if note.one("Entry.key").text() != "note" || !utf8.Valid(note.one("Entry.value").bytes) {
			t.Errorf("%s: the metadata is %q", kind, note.bytes)
		}
		formatVersion := model.one("Model.ir_version").number
		operatorsVersion := model.one("Model.opset_import", "OperatorSetId.version").number
		if formatVersion != 7 || operatorsVersion != 13 {
			t.Errorf("%s: the versions are not 7 and 13", kind)
		}
	}
}
