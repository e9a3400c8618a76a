package kernels_test

import (
	"fmt"

	"github.com/quern/quern/kernels"
)

func ExampleMul() {
	a := kernels.View(2, 3, []float32{1, 2, 3, 4, 5, 6})
	c := kernels.NewMatrix[float32](2, 2)
	kernels.Mul(c, a, a.T())
	fmt.Println(c.Row(0), c.Row(1))
	// Output: [14 32] [32 77]
}

func ExampleEngine_GemmPacked() {
	engine := kernels.Engine[float64]{Threads: 1}
	weights := engine.Pack(kernels.View(2, 2, []float64{1, 2, 3, 4}))
	y := kernels.NewMatrix[float64](1, 2)
	for _, x := range [][]float64{{1, 0}, {1, 1}} {
		engine.GemmPacked(1, kernels.View(1, 2, x), weights, 0, y)
		fmt.Println(y.Row(0))
	}
	// Output:
	// [1 2]
	// [4 6]
}

func ExampleEngine_GemmBatch() {
	// Three points, each turned a quarter by the same matrix.
	points := kernels.Batch[float64]{First: kernels.View(1, 2, []float64{1, 2, 3, 4, 5, 6}), Step: 2}
	quarter := kernels.Batch[float64]{First: kernels.View(2, 2, []float64{0, 1, -1, 0})}
	turned := kernels.Batch[float64]{First: kernels.View(1, 2, make([]float64, 6)), Step: 2}
	kernels.Engine[float64]{}.GemmBatch(3, 1, points, quarter, 0, turned)
	fmt.Println(turned.First.Data)
	// Output: [-2 1 -4 3 -6 5]
}

func ExampleScript() {
	// Softmax regression on two examples.
	var engine kernels.Engine[float32]
	x, labels := kernels.View(2, 2, []float32{1, 0, 0, 1}), []int{1, 0}
	w, logits := kernels.NewMatrix[float32](2, 2), kernels.NewMatrix[float32](2, 2)
	panels := kernels.NewPanels(engine, w, kernels.SGD, x.Rows)
	step := kernels.NewScript(&engine, func(s *kernels.Script) {
		s.Forward(logits, x, panels, nil, kernels.Linear)
		s.SoftmaxLoss(logits, labels, 0)
		s.Update(panels, &kernels.Step{Rate: 1}, kernels.Term{Alpha: 1, A: x.T(), B: logits})
	})
	for range 2 {
		loss, mistakes := step.Run(0)
		fmt.Printf("loss %.3f, mistakes %d\n", loss, mistakes)
	}
	panels.Store()
	fmt.Printf("%.3f\n", w.Row(0))
	// Output:
	// loss 1.386, mistakes 1
	// loss 0.627, mistakes 0
	// [-0.769 0.769]
}

func ExampleEngine_ForwardPacked() {
	// A layer whose weights are kept in 8 bits, followed by a residual connection and a normalisation.
	const width = 256
	weights, x := kernels.NewMatrix[float32](width, width), kernels.NewMatrix[float32](1, width)
	gain, bias := make([]float32, width), make([]float32, width)
	for i := range width {
		weights.Row(i)[i] = 1
		x.Row(0)[i] = float32(i % 2)
		gain[i] = 1
	}
	engine := kernels.Engine[float32]{Precision: kernels.Int8}
	packed := engine.Pack(weights)

	y := kernels.NewMatrix[float32](1, width)
	engine.ForwardPacked(y, 1, x, packed, bias, kernels.GELU)
	fmt.Printf("%.2f\n", y.Row(0)[:2])
	engine.LayerNorm(y, y, x, gain, bias, 1e-5)
	fmt.Printf("%.2f\n", y.Row(0)[:2])
	// Output:
	// [0.00 0.84]
	// [-1.00 1.00]
}

func ExampleSoftmax() {
	row := []float32{1000, 1000, 1001}
	kernels.Softmax(row, row)
	fmt.Printf("%.3f\n", row)
	// Output: [0.212 0.212 0.576]
}
