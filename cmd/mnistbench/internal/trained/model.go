// Package trained is the models that the command saves and loads, and what can be asked of them.
package trained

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

// File is the model's name in a run's folder.
const File = "model.safetensors"

// A Model is a trained network with what it takes to feed it data and name its answers.
type Model struct {
	Network *mlp.Network // for RBMs, their stack unrolled into an autoencoder
	Stack   *rbm.Stack   // nil unless the file holds RBMs
	mnist.Format
	PixelScale float32
	Data       string // the published set to test it on

	fileMeta  map[string]string // what the Format was read from
	packed    *mlp.Packed       // set by RunIn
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

// Precision returns what [Model.RunIn] was last given.
func (m Model) Precision() kernels.Precision { return m.precision }

// Runner returns what answers for the model.
func (m Model) Runner() Runner {
	if m.precision != kernels.Full {
		return m.packed
	}
	return m.Network
}

// Metadata returns what the model's file should say of its data.
func (m Model) Metadata() map[string]string {
	meta := m.Meta()
	meta["pixel_scale"] = fmt.Sprint(m.PixelScale)
	meta["test_data"] = m.Data
	return meta
}

// parseMeta assumes MNIST's ways for what is missing, as it may be in a network that the library saved.
func (m *Model) parseMeta(meta map[string]string) (err error) {
	m.fileMeta = meta
	n := m.Network
	classes := 0
	if n.Kind == mlp.Classifier {
		classes = n.Outputs()
	}
	m.Data = TestData(meta["test_data"])
	m.PixelScale = 255
	if text, ok := meta["pixel_scale"]; ok {
		scale, err := strconv.ParseFloat(text, 32)
		if err != nil || !(scale > 0 && scale <= math.MaxFloat32) {
			return fmt.Errorf("its metadata has %q for pixel_scale", text)
		}
		m.PixelScale = float32(scale)
	}
	m.Format, err = mnist.ParseFormat(meta, n.Inputs(), classes)
	return err
}

// IsPublished reports whether --data knows a set by this name.
func IsPublished(name string) bool { return name == "mnist" || name == "fashion" }

// TestData returns the [Model]'s Data for one that is trained on this set.
func TestData(name string) string {
	if IsPublished(name) {
		return name
	}
	return "mnist"
}

// Path returns path, or the model in it if it is a run's folder.
func Path(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, File)
	}
	return path
}

// Load reads a network or a stack of RBMs.
func Load(path string) (m Model, err error) {
	path = Path(path)
	m.Network, err = mlp.Load(path)
	if errors.Is(err, mlp.ErrNotNetwork) {
		if m.Stack, err = rbm.Load(path); err == nil {
			m.Network, err = m.Stack.Autoencoder()
		}
	}
	if errors.Is(err, tensorfile.ErrForeign) {
		return Model{}, fmt.Errorf("%s was not written by Quern; if it is PyTorch's, convert it first with: "+
			"mnistbench import %[1]s OUT.safetensors --activation relu", path)
	}
	if err != nil {
		return Model{}, err
	}
	if err := m.parseMeta(withVersion1Ways(m.Network.Meta, path)); err != nil {
		return Model{}, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// withVersion1Ways notes that the library of format version 1 gave networks bytes, though it wrote nothing down.
func withVersion1Ways(meta map[string]string, path string) map[string]string {
	if meta["handwriting"] != "" {
		return meta
	}
	if file, err := tensorfile.Read(path); err == nil && file.Version == "1" {
		meta = maps.Clone(meta)
		meta["handwriting"] = "true"
	}
	return meta
}

// Save writes the RBMs if the model has them, and otherwise its network.
func (m Model) Save(path string) error {
	if m.Stack != nil {
		return m.Stack.Save(path)
	}
	return m.Network.Save(path)
}

// Inputs returns images that are in the model's format as its network takes them.
func (m Model) Inputs(images mnist.Images) mnist.Scaled {
	return mnist.Scaled{Images: images, Divisor: m.PixelScale}
}

// ONNX returns the model with its scaling. For RBMs that is their encoder, and an autoencoder gives its code as well.
func (m Model) ONNX() (file []byte, err error) {
	if m.Stack != nil {
		if m.Network, err = m.Stack.Encoder(); err != nil {
			return nil, err
		}
	}
	codeLayers := 0
	if m.Network.Kind == mlp.Autoencoder {
		codeLayers = m.CodeLayers()
	}
	subtract, divide := m.Scale.Steps(m.PixelScale)
	return onnx.Encode(m.Network, onnx.Scaling{Subtract: subtract, Divide: divide, Clip: m.Scale.Clip}, codeLayers), nil
}

// Example returns the word for what the model takes.
func (m Model) Example() string {
	if m.Table {
		return "row"
	}
	return "image"
}
