package kernels

import (
	"math"
	"slices"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
)

var exactActivations = map[Activation]struct{ of, slope func(float64) float64 }{
	Linear:            {func(x float64) float64 { return x }, func(float64) float64 { return 1 }},
	Logistic:          {kerneltest.Sigmoid, func(y float64) float64 { return y * (1 - y) }},
	HyperbolicTangent: {math.Tanh, func(y float64) float64 { return 1 - y*y }},
	ReLU:              {func(x float64) float64 { return max(x, 0) }, reluSlope},
	GELU:              {kerneltest.GELU, kerneltest.GELUSlope},
	SiLU:              {kerneltest.SiLU, kerneltest.SiLUSlope},
}

func reluSlope(y float64) float64 { return float64(oneIf(y > 0)) }

// loopBackend stands in for another library's GEMM.
func loopBackend[T Float](transA, transB bool, m, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	left := Matrix[T]{Rows: m, Cols: k, Stride: lda, Data: a, transposed: transA}
	right := Matrix[T]{Rows: k, Cols: n, Stride: ldb, Data: b, transposed: transB}
	result := Matrix[T]{Rows: m, Cols: n, Stride: ldc, Data: c}
	want := expectProduct(alpha, left, right, beta, result)
	for i, row := range want.value {
		for j, x := range row {
			result.Row(i)[j] = T(x)
		}
	}
}

// eachFusedCase offers operands of every shape; some go to another library's GEMM.
func eachFusedCase[T Float](e Engine[T], test func(e Engine[T], what string, a, b, c Matrix[T])) {
	rng := kerneltest.NewRand()
	for i, s := range variedShapes() {
		e.Backend = nil
		if i%7 == 6 {
			e.Backend = loopBackend[T]
		}
		if s.m*s.n*s.k < 10_000_000 {
			a, b, c := operands(rng, ragged[T](rng), s)
			test(e, s.String(), a, b, c)
		}
	}
}

func TestForward(t *testing.T) { eachEngine(t, testForward, testForward) }

func testForward[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	eachFusedCase(e, func(e Engine[T], what string, a, b, c Matrix[T]) {
		f := Activation(rng.IntN(len(activationNames)))
		bias := kerneltest.Randomize(rng, make([]T, c.Cols))
		want := expectProduct(1, a, b, 0, c).then(func(_, j int, x float64) float64 {
			return exactActivations[f].of(x + float64(bias[j]))
		})
		packed := ragged[T](rng).clone(c)
		e.ForwardPacked(packed, 1, a, e.Pack(b), bias, f)
		compare(t, what+" packed "+f.String(), packed, want)
		e.Forward(c, 1, a, b, bias, f)
		compare(t, what+" "+f.String(), c, want)
		checkGaps(t, what, c)
	})
}

func TestBackwardFlushes(t *testing.T) { eachEngine(t, testBackwardFlushes, testBackwardFlushes) }

func testBackwardFlushes[T Float](t *testing.T, e Engine[T]) {
	for f, exact := range exactActivations {
		c := NewMatrix[T](1, 2)
		backwardFor(e, f)(c, View(1, 1, []T{1}), View(1, 2, []T{0x1p-61, 0x1p-50}), View(1, 2, []T{0.5, 0.5}), f)
		want, tolerance := 0x1p-50*exact.slope(0.5), 0.0
		if f.NeedsInputs() { // the others' slopes are exact here
			tolerance = 8 * kerneltest.Epsilon[T]() * want
		}
		if c.At(0, 0) != 0 || !kerneltest.Near(float64(c.At(0, 1)), want, tolerance) {
			t.Errorf("%v gives %g, want only the first flushed", f, c.Row(0))
		}
	}
}

func TestBackward(t *testing.T) { eachEngine(t, testBackward, testBackward) }

func testBackward[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	eachFusedCase(e, func(e Engine[T], what string, a, b, c Matrix[T]) {
		f := Activation(rng.IntN(len(activationNames)))
		y := ragged[T](rng).random(rng, c.Rows, c.Cols, false)
		want := expectProduct(1, a, b, 0, c).then(func(i, j int, x float64) float64 {
			return x * exactActivations[f].slope(float64(y.At(i, j)))
		})
		backwardFor(e, f)(c, a, b, y, f)
		compare(t, what+" "+f.String(), c, want)
		checkGaps(t, what, c)
	})
}

func backwardFor[T Float](e Engine[T], f Activation) func(c, a, b, saved Matrix[T], f Activation) {
	if f.NeedsInputs() {
		return e.BackwardFromInputs
	}
	return e.Backward
}

func TestJoinedRowsGiveTheSameBits(t *testing.T) { eachEngine(t, testJoinedRows, testJoinedRows) }

func testJoinedRows[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	gapless := func(rows, cols int) Matrix[T] {
		return View(rows, cols, kerneltest.Randomize(rng, make([]T, rows*cols)))
	}
	spaced := func(m Matrix[T]) Matrix[T] {
		wider := NewMatrix[T](m.Rows, m.Cols+1).Block(0, 0, m.Rows, m.Cols)
		Copy(wider, m)
		return wider
	}
	for _, cols := range []int{1, 3, 10, 17, narrowCols - 1} {
		const rows, depth = 701, 5
		a, b, bias := gapless(rows, depth), gapless(depth, cols), gapless(1, cols).Data
		for name, job := range map[string]func(c, saved Matrix[T]){
			"forward":        func(c, _ Matrix[T]) { e.Forward(c, 1, a, b, bias, HyperbolicTangent) },
			"without a bias": func(c, _ Matrix[T]) { e.Forward(c, 1, a, b, nil, ReLU) },
			"backward":       func(c, y Matrix[T]) { e.Backward(c, a, b, y, Logistic) },
			"a step of AdamW": func(c, _ Matrix[T]) {
				e.Update(NewParameter(c, AdamW), 1, a, b, Step{Rate: 0.1, Number: 1})
			},
		} {
			got, saved := gapless(rows, cols), gapless(rows, cols)
			want := spaced(got)
			job(want, spaced(saved))
			job(got, saved)
			for i := range rows {
				if !slices.Equal(got.Row(i), want.Row(i)) {
					t.Fatalf("%s on %d columns: row %d is %v, want %v", name, cols, i, got.Row(i), want.Row(i))
				}
			}
		}
	}
}
