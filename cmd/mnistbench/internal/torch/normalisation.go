package torch

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

// A Normalisation gave the network (v / PixelScale − Mean) / Std for each value v of the data's files.
type Normalisation struct {
	// PixelScale is by default 255 for images from 0 to 255, as in ToTensor, and 1 for those up to 1 and for a table.
	PixelScale float64
	Mean, Std  []float64 // one for all the inputs, or one for each
}

// Formula writes the normalisation out.
func (n Normalisation) Formula() string {
	term := func(values []float64, name string) string {
		if len(values) > 1 {
			return name
		}
		return fmt.Sprint(values[0])
	}
	return fmt.Sprintf("(value / %g − %s) / %s", n.PixelScale, term(n.Mean, "mean"), term(n.Std, "std"))
}

func at[V float32 | float64](values []V, input int) float64 {
	return float64(values[min(input, len(values)-1)])
}

func (n Normalisation) check(inputs int) error {
	isUnusable := func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat32) }
	for _, values := range [][]float64{n.Mean, n.Std} {
		if len(values) != 1 && len(values) != inputs || slices.ContainsFunc(values, isUnusable) {
			return fmt.Errorf("--mean and --std each take one finite number, or one for each of the %d inputs", inputs)
		}
	}
	if slices.Min(n.Std) <= 0 || n.PixelScale < 0 || isUnusable(n.PixelScale) {
		return errors.New("--std and --pixel-scale must be positive")
	}
	return nil
}

// format describes the network's data, and fills in the PixelScale.
// Without a set, a square of 8×8 or more with one mean is taken for images like MNIST's, and all else for a table.
func (f *Facts) format(inputs int) (format mnist.Format, err error) {
	if err := f.check(inputs); err != nil {
		return format, err
	}
	side := int(math.Sqrt(float64(inputs)))
	switch {
	case f.Set != nil:
		format = f.Set.Format()
		if width := format.Width * format.Height; width != inputs {
			return format, fmt.Errorf("%s has %d values an example, but the network takes %d",
				f.Set.Name, width, inputs)
		}
	case side*side == inputs && side >= 8 && len(f.Mean) == 1 && len(f.Std) == 1:
		likeMNIST := map[string]string{
			"input_span": "[255]", "input_min": "[0]", "input_max": "[255]", "polarity": "light on dark",
		}
		format, err = mnist.ParseFormat(likeMNIST, inputs, 0)
	default:
		format, err = mnist.ParseFormat(map[string]string{"input_kind": "table", "input_span": "[1]"}, inputs, 0)
		format.Scale = f.asScale(inputs)
	}
	if err != nil || f.PixelScale > 0 {
		return format, err
	}
	f.PixelScale = 1
	offsets, spans := format.Scale.Steps(255)
	brightest := max(offsets[0], offsets[0]+spans[0])
	if format.Table || brightest < 2 {
		return format, nil
	}
	if brightest < 128 || brightest > 256 {
		return format, fmt.Errorf("the images go up to %.4g, neither 1 nor 255: "+
			"give --pixel-scale, which is 1 if the network took them as they are", brightest)
	}
	f.PixelScale = 255
	if slices.Max(f.Mean) > 1 || slices.Max(f.Std) > 1 {
		return format, errors.New("--mean and --std are too large for pixels from 0 to 1, as ToTensor gives them; " +
			"if they are for pixels from 0 to 255, add --pixel-scale 1")
	}
	return format, nil
}

// asScale leaves nothing to fold in, which for a column far from 0 would cancel away float32's digits.
func (n Normalisation) asScale(inputs int) (s mnist.Scale) {
	divisor := n.PixelScale
	if divisor == 0 {
		divisor = 1
	}
	for i := range inputs {
		s.Offset = append(s.Offset, float32(at(n.Mean, i)*divisor))
		s.Span = append(s.Span, float32(at(n.Std, i)*divisor))
	}
	return s
}

// foldInto returns the layer that gives the same for values under the scale as first does for normalised ones.
// So the paper stays 0, which pictures, distortions and the sparse products all count on.
func (n Normalisation) foldInto(first mlp.Layer, scale mnist.Scale) (mlp.Layer, error) {
	offsets, spans := scale.Steps(255)
	weights := kernels.NewMatrix[float32](first.Weights.Rows, first.Weights.Cols)
	kernels.Copy(weights, first.Weights)
	shifts := make([]float64, weights.Cols)
	for i := range weights.Rows {
		// The value is offset + span·x, and so the normalised one is shift + gain·x.
		gain := at(spans, i) / n.PixelScale / at(n.Std, i)
		shift := (at(offsets, i)/n.PixelScale - at(n.Mean, i)) / at(n.Std, i)
		row := weights.Row(i)
		for j, w := range row {
			shifts[j] += shift * float64(w)
			row[j] = float32(gain * float64(w))
		}
		if kernels.FirstOutside(row, -math.MaxFloat32, math.MaxFloat32) >= 0 {
			return first, errors.New("--std or --pixel-scale is so small that the weights overflow")
		}
	}
	bias := make([]float32, weights.Cols)
	for j := range bias {
		bias[j] = float32(float64(first.Bias[j]) + shifts[j])
	}
	return mlp.Layer{Weights: weights, Bias: bias, Activation: first.Activation}, nil
}
