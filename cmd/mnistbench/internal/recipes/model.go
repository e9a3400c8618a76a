package recipes

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/quern/quern/cmd/mnistbench/internal/onnx"
	"github.com/quern/quern/internal/tensorfile"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
	"github.com/quern/quern/rbm"
)

// A Model is a trained network with what it takes to feed it data and name its answers.
type Model struct {
	Network *mlp.Network // for RBMs, their stack unrolled into an autoencoder
	Stack   *rbm.Stack   // nil unless the file holds RBMs
	mnist.Format
	PixelScale float32
	Data       string // the published set to test it on

	packed    *mlp.Packed // set by RunIn
	precision kernels.Precision
}

// A Runner is a network, or one that has been packed for a precision.
type Runner interface {
	PredictAll(x mlp.Inputs) (mlp.Matrix, error)
	Score(d mlp.Data) (mlp.Score, error)
}

// RunIn makes the model answer in a precision from now on.
func (m *Model) RunIn(p kernels.Precision) (err error) {
	m.precision = p
	if p != kernels.Full {
		m.packed, err = m.Network.Pack(p)
	}
	return err
}

// Runner returns what answers for the model.
func (m Model) Runner() Runner {
	if m.precision != kernels.Full {
		return m.packed
	}
	return m.Network
}

func (m Model) meta() map[string]string {
	meta := m.Meta()
	meta["pixel_scale"] = fmt.Sprint(m.PixelScale)
	meta["test_data"] = m.Data
	return meta
}

// parseMeta assumes MNIST's ways for what is missing, as it may be in a network that the library saved.
func (m *Model) parseMeta(path string) (err error) {
	n := m.Network
	classes := 0
	if n.Kind == mlp.Classifier {
		classes = n.Outputs()
	}
	m.Data = testData(n.Meta["test_data"])
	m.PixelScale = 255
	if text, ok := n.Meta["pixel_scale"]; ok {
		scale, err := strconv.ParseFloat(text, 32)
		if err != nil || !(scale > 0 && scale <= math.MaxFloat32) {
			return fmt.Errorf("its metadata has %q for pixel_scale", text)
		}
		m.PixelScale = float32(scale)
	}
	meta := n.Meta
	if meta["handwriting"] == "" {
		// The library of format version 1 gave networks bytes too, though it wrote nothing down.
		if file, err := tensorfile.Read(path); err == nil && file.Version == "1" {
			meta = map[string]string{"handwriting": "true"}
			maps.Copy(meta, n.Meta)
		}
	}
	m.Format, err = mnist.ParseFormat(meta, n.Inputs(), classes)
	return err
}

func testData(name string) string {
	if isPublished(name) {
		return name
	}
	return "mnist"
}

// ModelPath returns path, or the model in it if it is a run's folder.
func ModelPath(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, modelFile)
	}
	return path
}

// LoadModel reads a network or a stack of RBMs.
func LoadModel(path string) (m Model, err error) {
	path = ModelPath(path)
	m.Network, err = mlp.Load(path)
	if errors.Is(err, mlp.ErrNotNetwork) {
		if m.Stack, err = rbm.Load(path); err == nil {
			m.Network, err = m.Stack.Autoencoder()
		}
	}
	if err != nil {
		return Model{}, err
	}
	if err := m.parseMeta(path); err != nil {
		return Model{}, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func (m Model) save(path string) error {
	if m.Stack != nil {
		return m.Stack.Save(path)
	}
	return m.Network.Save(path)
}

// Inputs returns images that are in the model's format as its network takes them.
func (m Model) Inputs(images mnist.Images) mnist.Scaled {
	return mnist.Scaled{Images: images, Divisor: m.PixelScale}
}

// ONNX returns the model with its scaling. For RBMs that is their encoder.
func (m Model) ONNX() (file []byte, err error) {
	if m.Stack != nil {
		if m.Network, err = m.Stack.Encoder(); err != nil {
			return nil, err
		}
	}
	subtract, divide := m.Scale.Steps(m.PixelScale)
	return onnx.Encode(m.Network, onnx.Scaling{Subtract: subtract, Divide: divide, Clip: m.Scale.Clip}), nil
}

// Evaluate scores the model on a set that was loaded for it, apart from any rows that it was trained on.
func (m Model) Evaluate(set *mnist.Set, notify func(message string)) (e Event, err error) {
	images, remark := m.Unseen(set.Test)
	data := mlp.Data{Inputs: m.Inputs(images)}
	if m.Network.Kind == mlp.Classifier {
		if data.Labels, err = m.renumber(images.Labels, set.Classes); err != nil {
			return Event{}, fmt.Errorf("%s: %w", set.Name, err)
		}
	}
	if remark != "" {
		notify(remark)
	}
	e = Event{Event: "done", Data: set.Name, TestExamples: images.Len(), examples: m.examples()}
	e.Precision = "float32"
	if m.precision != kernels.Full {
		e.Precision = m.precision.String()
	}
	err = scoreTest(&e, m.Network.Kind, m.Runner(), data)
	return e, err
}

// examples is the word for what the model takes.
func (m Model) examples() string {
	if m.Table {
		return "rows"
	}
	return "images"
}

// renumber matches a set's classes with the model's by their labels.
func (m Model) renumber(labels []int, classes []string) ([]int, error) {
	if labels == nil {
		return nil, errNoLabels
	}
	own := make([]int, len(classes))
	for i, class := range classes {
		own[i] = m.Class(class)
	}
	renumbered := make([]int, len(labels))
	for i, label := range labels {
		renumbered[i] = own[label]
		if renumbered[i] < 0 {
			return nil, fmt.Errorf("example %d has the label %q, which the model does not know", i, classes[label])
		}
	}
	return renumbered, nil
}

var errNoLabels = errors.New("it has no labels, so it can only be given to predict; " +
	"if a CSV file has them, say where with --label")

func scoreTest(e *Event, kind mlp.Kind, n Runner, test mlp.Data) error {
	score, err := n.Score(test)
	e.TestLoss = &score.Loss
	if kind == mlp.Classifier {
		e.TestErrors = &score.Errors
	} else {
		e.ReconError = &score.SquaredError
	}
	return err
}
