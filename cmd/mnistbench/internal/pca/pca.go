// Package pca finds the first principal components of examples that need not fit into memory as floats.
package pca

import (
	"errors"
	"iter"

	"gonum.org/v1/gonum/mat"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/gonumblas"
	"github.com/quern/quern/mlp"
)

const (
	chunkRows = 512
	// Each pass shrinks a direction's error by the ratio of the first variance left out to its own.
	// So more are carried along than are wanted: as many again within these bounds, since an SVD costs their square.
	passes, fewestSpare, mostSpare = 4, 16, 128
)

// Fit returns a network of two linear layers. The first gives so many components, or all that x has,
// and the second the examples back from them.
//
// It is a subspace iteration, which never forms the covariance: that of large pictures would take gigabytes.
func Fit(engine kernels.Engine[float32], x mlp.Inputs, components int) (*mlp.Network, error) {
	gonumblas.Use()
	count, width := x.Size()
	mean := meanOf(engine, x)
	carried := min(components+min(components+fewestSpare, mostSpare), width, count)
	directions := kernels.NewMatrix[float32](width, carried)
	kernels.Stream(0).AddNormal(directions, directions, 1)
	codes := kernels.NewMatrix[float32](chunkRows, directions.Cols)
	for range passes {
		// stretched = Xᵀ·X·directions, for X less its mean
		stretched := kernels.NewMatrix[float32](width, directions.Cols)
		for chunk := range chunks(x) {
			for i := range chunk.Rows {
				engine.AddScaled(chunk.Row(i), chunk.Row(i), -1, mean)
			}
			some := codes.RowRange(0, chunk.Rows)
			engine.Gemm(1, chunk, directions, 0, some)
			engine.Gemm(1, chunk.T(), some, 1, stretched)
		}
		if err := mainAxes(directions, stretched); err != nil {
			return nil, err
		}
	}
	directions = directions.Block(0, 0, width, min(carried, components))
	shift := kernels.NewMatrix[float32](1, directions.Cols)
	engine.Gemm(-1, kernels.View(1, width, mean), directions, 0, shift)
	layers := []mlp.Layer{{Weights: directions, Bias: shift.Row(0)}, {Weights: directions.T(), Bias: mean}}
	return &mlp.Network{Kind: mlp.Encoder, Layers: layers, Engine: engine}, nil
}

// chunks yields copies of the examples, each good until the next.
func chunks(x mlp.Inputs) iter.Seq[mlp.Matrix] {
	return func(yield func(mlp.Matrix) bool) {
		count, width := x.Size()
		room := kernels.NewMatrix[float32](min(count, chunkRows), width)
		examples := make([]int, room.Rows)
		for first := 0; first < count; first += chunkRows {
			chunk := room.RowRange(0, min(chunkRows, count-first))
			for i := range chunk.Rows {
				examples[i] = first + i
			}
			x.Fill(chunk, examples[:chunk.Rows])
			if !yield(chunk) {
				return
			}
		}
	}
}

func meanOf(engine kernels.Engine[float32], x mlp.Inputs) []float32 {
	count, width := x.Size()
	mean, part := make([]float32, width), make([]float32, width)
	for chunk := range chunks(x) {
		clear(part) // one long sum would lose its digits
		for i := range chunk.Rows {
			engine.AddScaled(part, part, 1, chunk.Row(i))
		}
		engine.AddScaled(mean, mean, 1/float32(count), part)
	}
	return mean
}

// mainAxes sets dst to m's left singular vectors, the strongest first.
func mainAxes(dst, m mlp.Matrix) error {
	double := mat.NewDense(m.Rows, m.Cols, nil)
	double.Apply(func(i, j int, _ float64) float64 { return float64(m.At(i, j)) }, double)
	var svd mat.SVD
	if !svd.Factorize(double, mat.SVDThinU) {
		return errors.New("the values are too large for their principal components to be found")
	}
	svd.UTo(double)
	for i := range dst.Rows {
		for j, v := range double.RawRowView(i) {
			dst.Row(i)[j] = float32(v)
		}
	}
	return nil
}
