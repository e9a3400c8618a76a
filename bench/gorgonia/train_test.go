// Package gorgonia_test trains a gorgonia network on Quern.
// It is a module of its own so that Quern does not depend on gorgonia.
package gorgonia_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/quern/quern/kernels/gonumblas"
)

// newStep returns a function that takes one SGD step of a 784-500-10 network on a batch of 100, and gives the loss.
func newStep(t testing.TB) func() float64 {
	rng := rand.New(rand.NewPCG(1, 2))
	g := gorgonia.NewGraph()
	random := func(name string, rows, cols int, scale float64) *gorgonia.Node {
		values := make([]float32, rows*cols)
		for i := range values {
			values[i] = float32(scale * rng.NormFloat64())
		}
		matrix := tensor.New(tensor.WithShape(rows, cols), tensor.WithBacking(values))
		return gorgonia.NodeFromAny(g, matrix, gorgonia.WithName(name))
	}
	x, y := random("x", 100, 784, 1), random("y", 100, 10, 1)
	w1, w2 := random("w1", 784, 500, 0.03), random("w2", 500, 10, 0.03)
	must := gorgonia.Must
	hidden := must(gorgonia.Tanh(must(gorgonia.Mul(x, w1))))
	output := must(gorgonia.Mul(hidden, w2))
	difference := must(gorgonia.Sub(output, y))
	loss := must(gorgonia.Mean(must(gorgonia.Square(difference))))
	var value gorgonia.Value
	gorgonia.Read(loss, &value)
	if _, err := gorgonia.Grad(loss, w1, w2); err != nil {
		t.Fatal(err)
	}
	machine := gorgonia.NewTapeMachine(g, gorgonia.BindDualValues(w1, w2))
	solver := gorgonia.NewVanillaSolver(gorgonia.WithLearnRate(0.1))
	return func() float64 {
		machine.Reset()
		if err := machine.RunAll(); err != nil {
			t.Fatal(err)
		}
		if err := solver.Step(gorgonia.NodesToValueGrads(gorgonia.Nodes{w1, w2})); err != nil {
			t.Fatal(err)
		}
		return float64(value.Data().(float32))
	}
}

// counting shows that gorgonia really calls the BLAS it was given.
type counting struct {
	gonumblas.Implementation
	calls *int
}

func (c counting) Sgemm(tA, tB blas.Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int,
	beta float32, out []float32, ldc int) {
	*c.calls++
	c.Implementation.Sgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, out, ldc)
}

func TestTrainsToTheSameLoss(t *testing.T) {
	train := func(library gorgonia.BLAS) (first, last float64) {
		gorgonia.Use(library)
		step := newStep(t)
		first = step()
		for range 30 {
			last = step()
		}
		return first, last
	}
	calls := 0
	first, want := train(gonum.Implementation{})
	_, got := train(counting{calls: &calls})
	if calls == 0 || want > first/2 || math.Abs(got-want) > 1e-4*want {
		t.Errorf("from %g the loss fell to %g on gonum, and to %g in %d calls of Quern", first, want, got, calls)
	}
}

func BenchmarkStep(b *testing.B) {
	libraries := map[string]gorgonia.BLAS{"gonum": gonum.Implementation{}, "quern": gonumblas.Implementation{}}
	for name, library := range libraries {
		b.Run(name, func(b *testing.B) {
			gorgonia.Use(library)
			step := newStep(b)
			for b.Loop() {
				step()
			}
		})
	}
}

func TestTensorTakesALineOfItsOwn(t *testing.T) {
	calls := 0
	ones := tensor.Ones(tensor.Float32, 3, 3)
	tensor.Use(counting{calls: &calls})
	defer tensor.Use(gonum.Implementation{})
	gonumblas.Use() // which must not undo that
	product, err := ones.MatMul(ones)
	if err != nil || calls != 1 || product.Float32s()[0] != 3 {
		t.Errorf("%d calls of Quern give %v, with the error %v", calls, product, err)
	}
}
