package kernels

import (
	"math"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
	"github.com/quern/quern/kernels/internal/vec"
)

func TestVectors(t *testing.T) { eachEngine(t, testVectors, testVectors) }

func testVectors[T Float](t *testing.T, e Engine[T]) {
	check := func(v [][]T) {
		x, y, dst := v[0], v[1], v[2]
		e.AddScaled(dst, y, 3, x)
		var dot, size float64
		for i := range x {
			product := float64(x[i]) * float64(y[i])
			dot += product
			size += math.Abs(product)
			if !kerneltest.Near(float64(dst[i]), float64(y[i])+3*float64(x[i]), 4*kerneltest.Epsilon[T]()) {
				t.Fatalf("AddScaled: element %d of %d is %g", i, len(x), dst[i])
			}
		}
		if got := e.Dot(x, y); !kerneltest.Near(got, dot, 4*kerneltest.Epsilon[T]()*size) {
			t.Fatalf("Dot of %d elements is %g, want %g", len(x), got, dot)
		}
	}
	kerneltest.EachLength(t, 3, check)
	const long = 150_001
	x := kerneltest.Randomize(kerneltest.NewRand(), make([]T, long))
	y := kerneltest.Randomize(kerneltest.NewRand(), make([]T, long+1))[1:]
	check([][]T{x, y, make([]T, long)})
	check(make([][]T, 3))
}

// The kernels themselves are tested in package vec.
func TestEachCallReachesItsKernel(t *testing.T) {
	x32, x64 := []float32{0.5, -1}, []float64{0.5, -1}
	single := func(f func(dst, src []float32)) float64 {
		dst := make([]float32, len(x32))
		f(dst, x32)
		return float64(dst[0])
	}
	double := func(f func(dst, src []float64)) float64 {
		dst := make([]float64, len(x64))
		f(dst, x64)
		return dst[0]
	}
	widen := func(dst, _ []float32) { Widen(dst, []byte{7, 9}, 0.5) }
	resample := func(dst, x []float32) { new(Resampler).Resample(dst, x, []float32{1, 1}, []byte{8}, 1, 3) }
	scale := func(dst, src []float32) {
		copy(dst, src)
		Scale(3, dst)
	}
	logisticLoss := LogisticLoss(View(1, 1, []float32{2}), View(1, 1, []float32{0}))
	for name, c := range map[string]struct{ got, want float64 }{
		"Sigmoid":         {single(Sigmoid), kerneltest.Sigmoid(0.5)},
		"Sigmoid64":       {double(Sigmoid64), kerneltest.Sigmoid(0.5)},
		"Tanh":            {single(Tanh), math.Tanh(0.5)},
		"Tanh64":          {double(Tanh64), math.Tanh(0.5)},
		"Softmax":         {single(Softmax), kerneltest.Sigmoid(1.5)},
		"Softmax64":       {double(Softmax64), kerneltest.Sigmoid(1.5)},
		"Scale":           {single(scale), 1.5},
		"Widen":           {single(widen), 3.5},
		"Resample":        {single(resample), 12},
		"SquaredDistance": {SquaredDistance(x32, []float32{0, 1}), 4.25},
		"FirstOutside":    {float64(FirstOutside(x32, 0, 1)), 1},
		"ArgMax":          {float64(ArgMax([]float32{1, 2, 2})), 1},
		"LogisticLoss":    {logisticLoss, math.Log1p(math.Exp(2))},
		"SquaredLoss":     {SquaredLoss(View(2, 1, []float32{2, 1}), View(2, 1, []float32{0, 4})), 13},
	} {
		if !kerneltest.Near(c.got, c.want, 1e-6) {
			t.Errorf("%s gives %g, want %g", name, c.got, c.want)
		}
	}
}

func TestArgMaxFindsNaNWhereverItStands(t *testing.T) {
	for at := range 4 {
		x := []float32{1, float32(math.Inf(1)), 2, 3, kerneltest.NaN[float32]()}
		x[at] = kerneltest.NaN[float32]()
		if got := ArgMax(x); got != at {
			t.Errorf("ArgMax(%v) is %d", x, got)
		}
	}
	if got := ArgMax(nil); got != -1 {
		t.Errorf("ArgMax(nil) is %d", got)
	}
}

func TestMatricesWithoutColumnsAreNoWork(t *testing.T) {
	empty := Matrix[float32]{Rows: 3, Stride: 4}
	Stream(1).Bernoulli(empty, empty)
	if loss := LogisticLoss(empty, empty); loss != 0 {
		t.Errorf("the loss is %g", loss)
	}
}

func TestLongActivationsLoseNoPiece(t *testing.T) {
	const long = vec.LongestSweep + 70
	x := kerneltest.Randomize(kerneltest.NewRand(), make([]float32, long))
	want := expectProduct(1, View(1, 1, []float32{1}), View(1, long, x), 0, dense[float32](1, long))
	want = want.then(func(_, _ int, x float64) float64 { return math.Tanh(x) })

	alone := dense[float32](1, long)
	Tanh(alone.Data, x)
	compare(t, "alone", alone, want)

	// After another library's GEMM the epilogue gets whole rows.
	fused := dense[float32](1, long)
	e := Engine[float32]{Backend: loopBackend[float32]}
	e.Forward(fused, 1, View(1, 1, []float32{0}), View(1, long, x), x, HyperbolicTangent)
	compare(t, "fused", fused, want)
}
