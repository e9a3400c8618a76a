package recipes

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
	"github.com/quern/quern/rbm"
)

// A Model is a trained network with what it takes to feed it images and name its answers.
type Model struct {
	Network *mlp.Network // for RBMs, their stack unrolled into an autoencoder
	Stack   *rbm.Stack   // nil unless the file holds RBMs
	Format
}

// A Format is the part of a model's metadata that describes its data.
type Format struct {
	PixelScale    float32
	Width, Height int
	Classes       []string
	Strokes       bool   // the images are handwriting
	Data          string // the published set to test it on
}

func (f Format) meta() (map[string]string, error) {
	labels, err := json.Marshal(append([]string{}, f.Classes...))
	return map[string]string{
		"pixel_scale": fmt.Sprint(f.PixelScale), "image_width": strconv.Itoa(f.Width), "image_height": strconv.Itoa(f.Height),
		"labels": string(labels), "handwriting": strconv.FormatBool(f.Strokes), "test_data": f.Data,
	}, err
}

// parseFormat assumes MNIST's ways for what is missing, as it is in a network that the library saved.
func parseFormat(n *mlp.Network) (Format, error) {
	side := int(math.Sqrt(float64(n.Inputs())))
	f := Format{PixelScale: 255, Width: n.Inputs(), Height: 1, Strokes: n.Meta["handwriting"] != "false", Data: "mnist"}
	if side*side == n.Inputs() {
		f.Width, f.Height = side, side
	}
	if n.Meta["test_data"] == "fashion" {
		f.Data = "fashion"
	}
	err := errors.Join(decodeMeta(n, "pixel_scale", &f.PixelScale), decodeMeta(n, "image_width", &f.Width),
		decodeMeta(n, "image_height", &f.Height), decodeMeta(n, "labels", &f.Classes))
	for class := 0; n.Kind == mlp.Classifier && n.Meta["labels"] == "" && class < n.Outputs(); class++ {
		f.Classes = append(f.Classes, strconv.Itoa(class))
	}
	fits := f.PixelScale > 0 && f.Width > 0 && n.Inputs()%f.Width == 0 && n.Inputs()/f.Width == f.Height
	if err == nil && (!fits || n.Kind == mlp.Classifier && len(f.Classes) != n.Outputs()) {
		err = errors.New("its pixel scale, image size or labels do not fit its weights")
	}
	return f, err
}

func decodeMeta[V float32 | int | []string](n *mlp.Network, key string, value *V) error {
	if text, ok := n.Meta[key]; ok && json.Unmarshal([]byte(text), value) != nil {
		return fmt.Errorf("its metadata has %q for %s", text, key)
	}
	return nil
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
	if m.Network, err = mlp.Load(path); errors.Is(err, mlp.ErrNotNetwork) {
		if m.Stack, err = rbm.Load(path); err == nil {
			m.Network, err = m.Stack.Autoencoder()
		}
	}
	if err != nil {
		return Model{}, err
	}
	if m.Format, err = parseFormat(m.Network); err != nil {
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

// Inputs returns images as the model takes them.
func (f Format) Inputs(images mnist.Images) (mnist.Scaled, error) {
	flat := f.Height == 1 || images.Height == 1
	if images.Width*images.Height != f.Width*f.Height || !flat && images.Width != f.Width {
		return mnist.Scaled{}, fmt.Errorf("the images are %d×%d, but the model takes %d×%d", images.Width, images.Height, f.Width, f.Height)
	}
	return mnist.Scaled{Images: images, Divisor: f.PixelScale}, nil
}

// Prepare brings a picture to the form of the model's training images.
func (f Format) Prepare(picture image.Image) (mnist.Images, error) {
	prepare := mnist.Thumbnail
	if f.Strokes {
		prepare = mnist.Digit
	}
	grey, err := prepare(picture, f.Width, f.Height)
	if err != nil {
		return mnist.Images{}, err
	}
	return mnist.Images{Width: f.Width, Height: f.Height, Pixels: grey.Pix}, nil
}

// TestPart returns the set's test images, or all if it has only one part.
func TestPart(set *mnist.Set) mnist.Images {
	if set.Test.Len() > 0 {
		return set.Test
	}
	return set.Train
}

// Evaluate scores the model on a set's [TestPart], matching classes by their labels.
func (m Model) Evaluate(set *mnist.Set) (Event, error) {
	images := TestPart(set)
	inputs, err := m.Inputs(images)
	data := mlp.Data{Inputs: inputs}
	if err == nil && m.Network.Kind == mlp.Classifier {
		data.Labels, err = m.renumber(images.Labels, set.Classes)
	}
	if err != nil {
		return Event{}, fmt.Errorf("%s: %w", set.Name, err)
	}
	e := Event{Event: "done", Data: set.Name, TestExamples: images.Len()}
	err = scoreTest(&e, m.Network, data)
	return e, err
}

func (m Model) renumber(labels []int, classes []string) ([]int, error) {
	if labels == nil {
		return nil, errNoLabels
	}
	renumbered := make([]int, len(labels))
	for i, label := range labels {
		if renumbered[i] = slices.Index(m.Classes, classes[label]); renumbered[i] < 0 {
			return nil, fmt.Errorf("image %d has the label %q, which the model does not know", i, classes[label])
		}
	}
	return renumbered, nil
}

var errNoLabels = errors.New("it has no labels (in a CSV file they come first, or under the heading label), so it can only be given to predict")

func scoreTest(e *Event, n *mlp.Network, test mlp.Data) error {
	score, err := n.Score(test)
	if e.TestLoss = &score.Loss; n.Kind == mlp.Classifier {
		e.TestErrors = &score.Errors
	} else {
		e.ReconError = &score.SquaredError
	}
	return err
}
