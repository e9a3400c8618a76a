package pca

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/quern/quern/internal/mnisttest"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

func squaredError(t *testing.T, train, test mlp.Inputs, components int) (sum float64) {
	t.Helper()
	n, err := Fit(kernels.Engine[float32]{}, train, components)
	if err != nil {
		t.Fatal(err)
	}
	for chunk := range chunks(test) {
		copies, err := n.PredictAll(mlp.Rows(chunk))
		if err != nil {
			t.Fatal(err)
		}
		for i := range chunk.Rows {
			sum += kernels.SquaredDistance(copies.Row(i), chunk.Row(i))
		}
	}
	count, _ := test.Size()
	return sum / float64(count)
}

// Hinton and Salakhutdinov (2006) have 13.87.
func TestThirtyComponentsOfMNISTLeaveThePublishedError(t *testing.T) {
	set := mnisttest.Set(t)
	train, test := mnist.Scaled{Images: set.Train, Divisor: 255}, mnist.Scaled{Images: set.Test, Divisor: 255}
	got := squaredError(t, train, test, 30)
	if math.Abs(got-13.87) > 0.005 {
		t.Errorf("the error is %g", got)
	}
}

func TestTheErrorIsTheVarianceLeftOut(t *testing.T) {
	for _, c := range []struct{ rows, cols, components int }{
		{900, 120, 7}, {600, 3, 2}, {5, 40, 2}, {50, 4, 9}, {9, 1, 1},
	} {
		x := kernels.NewMatrix[float32](c.rows, c.cols)
		kernels.Stream(1).AddNormal(x, x, 1)
		double := mat.NewDense(c.rows, c.cols, nil)
		for i := range c.rows {
			for j, v := range x.Row(i) {
				x.Row(i)[j] = 100 + v/float32(math.Sqrt(float64(1+j)))
				double.Set(i, j, float64(x.At(i, j)))
			}
		}
		var exact stat.PC
		exact.PrincipalComponents(double, nil)
		variances := exact.VarsTo(nil)
		want := floats.Sum(variances[min(c.components, len(variances)):]) * float64(c.rows-1) / float64(c.rows)
		if got := squaredError(t, mlp.Rows(x), mlp.Rows(x), c.components); math.Abs(got-want) > 1e-3*want+1e-6 {
			t.Errorf("%+v: the error is %g, want %g", c, got, want)
		}
	}
}
