package kernels

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
)

// panicOf returns the message that call panics with, or "" if it returns.
func panicOf(call func()) (message string) {
	defer func() {
		if cause := recover(); cause != nil {
			message = fmt.Sprint(cause)
		}
	}()
	call()
	return ""
}

func wantPanics(t *testing.T, calls map[string]func()) {
	t.Helper()
	for want, call := range calls {
		if got := panicOf(call); !strings.Contains(got, want) {
			t.Errorf("got the panic %q, want %q", got, want)
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	m := func(rows, cols, stride, length int) Matrix[float32] {
		return Matrix[float32]{Rows: rows, Cols: cols, Stride: stride, Data: make([]float32, length)}
	}
	ok := m(2, 2, 2, 4)
	var e Engine[float32]
	withMoment := &Parameter[float32]{Values: m(2, 2, 2, 4), Factor: 1, Moments: []Matrix[float32]{m(2, 2, 2, 4)}}
	wantPanics(t, map[string]func(){
		"a has a negative dimension":        func() { Mul(ok, m(-2, 2, 2, 4), ok) },
		"b has stride 1":                    func() { Mul(ok, ok, m(2, 2, 1, 4)) },
		"c has 3 elements":                  func() { Mul(m(2, 2, 2, 3), ok, ok) },
		"a has 4 elements":                  func() { Mul(ok, m(5, 2, math.MaxInt/2+1, 4), ok) },
		"b has 4 elements":                  func() { Mul(ok, ok, m(2, 2, math.MaxInt, 4).T()) },
		"a has 3 columns, but b has 2 rows": func() { Mul(ok, m(2, 3, 3, 6), ok) },
		"c is 2×3, not 2×2":                 func() { Mul(m(2, 3, 3, 6), ok, ok) },
		"c must not be a transposed view":   func() { Mul(ok.T(), ok, ok) },
		"bias has 1 elements":               func() { e.Forward(ok, 1, ok, ok, []float32{0}, ReLU) },
		"f is 9":                            func() { e.Forward(ok, 1, ok, ok, nil, 9) },
		"y is 1×2":                          func() { e.Backward(ok, ok, ok, m(1, 2, 2, 2), ReLU) },
		"dst has 4 elements":                func() { Sigmoid(ok.Data, ok.Data[:3]) },
		"outside a 2×2 matrix":              func() { ok.Block(1, 1, 2, 1) },
		"probability is -1":                 func() { Stream(0).Dropout(ok, ok, -1) },
		"probability is 1.5":                func() { Stream(0).Dropout(ok, ok, 1.5) },
		"probability is NaN":                func() { Stream(0).Dropout(ok, ok, kerneltest.NaN[float32]()) },
		"deviation is -1":                   func() { Stream(0).AddNormal(ok, ok, -1) },
		"smoothing is 2":                    func() { SoftmaxLoss(ok, []int{0, 0}, 2) },
		"p has 1 Moments":                   func() { e.Update(withMoment, 1, ok, ok, Step{}) },
	})
}

func TestBadInferenceIsNamed(t *testing.T) {
	x, y, row := NewMatrix[float32](2, 2), NewMatrix[float32](2, 2), make([]float32, 2)
	var none Matrix[float32]
	var e Engine[float32]
	large := NewMatrix[float32](64, 64)
	weights := Engine[float32]{Precision: Int8}.Pack(x)
	wantPanics(t, map[string]func(){
		"Precision is 9":                    func() { Engine[float32]{Precision: 9}.Pack(large) },
		"b was packed for int8":             func() { e.GemmPacked(1, x, weights, 0, y) },
		"but b has 64 rows":                 func() { e.ForwardPacked(y, 1, x, e.Pack(large), nil, GELU) },
		"f is gelu":                         func() { e.Backward(y, x, x, x, GELU) },
		"f is tanh":                         func() { e.BackwardFromInputs(y, x, x, x, HyperbolicTangent) },
		"c overlaps z":                      func() { e.BackwardFromInputs(y, x, x, y, SiLU) },
		"f is 9":                            func() { e.Activate(y, x, 9) },
		"src must not be a transposed view": func() { e.SoftmaxRows(y, x.T()) },
		"dst overlaps src":                  func() { e.Activate(large.RowRange(0, 2), large.RowRange(1, 3), ReLU) },
		"residual is 1×2":                   func() { e.LayerNorm(y, x, x.RowRange(0, 1), row, row, 0) },
		"gain has 0 elements":               func() { e.LayerNorm(y, x, none, nil, row, 0) },
		"dst overlaps bias":                 func() { e.LayerNorm(y, x, none, row, y.Row(1), 0) },
		"epsilon is -1":                     func() { e.LayerNorm(y, x, none, row, row, -1) },
	})
}

func TestBadBatchesAreNamed(t *testing.T) {
	batch := func(step int) Batch[float32] { return Batch[float32]{View(2, 2, make([]float32, 12)), step} }
	a, b, c := batch(4), batch(4), batch(4)
	later := Batch[float32]{View(2, 2, c.First.Data[4:]), 4}
	var e Engine[float32]
	wantPanics(t, map[string]func(){
		"count is -1":                        func() { e.GemmBatch(-1, 1, a, b, 0, c) },
		"c has 12 elements, which are not 4": func() { e.GemmBatch(4, 1, batch(0), batch(0), 0, c) },
		"a has 12 elements":                  func() { e.GemmBatch(3, 1, batch(math.MaxInt), b, 0, c) },
		"at steps of -4":                     func() { e.GemmBatch(2, 1, a, batch(-4), 0, c) },
		"c overlaps itself":                  func() { e.GemmBatch(2, 1, a, b, 0, batch(3)) },
		"overlaps itself":                    func() { e.GemmBatch(2, 1, a, b, 0, batch(0)) },
		"c overlaps b":                       func() { e.GemmBatch(2, 1, a, later, 0, c) },
	})
}

func TestBadScriptsAreNamed(t *testing.T) {
	var e Engine[float32]
	x, y := NewMatrix[float32](2, 3), NewMatrix[float32](2, 3)
	w := NewPanels(e, NewMatrix[float32](3, 3), AdamW, 2)
	run := func(write func(s *Script)) func() {
		s := NewScript(&e, write)
		return func() {
			panicOf(func() { s.Run(0) }) // a second run must not get further
			s.Run(0)
		}
	}
	wantPanics(t, map[string]func(){
		"a has 2 columns, but b has 3 rows": run(func(s *Script) { s.Forward(y, x.Block(0, 0, 2, 2), w, nil, ReLU) }),
		"c overlaps a":                      run(func(s *Script) { s.Forward(x, x, w, nil, ReLU) }),
		"z overlaps y":                      run(func(s *Script) { s.ForwardKeeping(y, y, x, w, nil, GELU) }),
		"src is 1×3":                        run(func(s *Script) { s.Dropout(y, x.RowRange(0, 1), 0.5, 0) }),
		"labels[1] is 3":                    run(func(s *Script) { s.SoftmaxLoss(y, []int{0, 3}, 0) }),
		"has no terms":                      run(func(s *Script) { s.Update(w, &Step{Number: 1}) }),
		"updates w twice": run(func(s *Script) {
			for range 2 {
				s.Update(w, &Step{Number: 1}, Term{1, x.T(), y})
			}
		}),
		"AdamW counts from 1": run(func(s *Script) { s.Update(w, &Step{}, Term{1, x.T(), y}) }),
	})
}

func TestAtAndRowStayInsideAView(t *testing.T) {
	whole := NewMatrix[float32](6, 6)
	view := whole.Block(1, 1, 2, 3)
	wantPanics(t, map[string]func(){
		"(0, 3) is outside a 2×3":  func() { view.At(0, 3) },
		"(2, 0) is outside a 2×3":  func() { view.At(2, 0) },
		"(1, -1) is outside a 2×3": func() { view.At(1, -1) },
		"(0, 2) is outside a 3×2":  func() { view.T().At(0, 2) },
		"row 2 is outside":         func() { view.Row(2) },
		"row -1 is outside":        func() { view.Row(-1) },
		"out of range":             func() { View(2, 3, whole.Data[:5]).Row(1) },
	})
}

func TestOverlapsAreNamed(t *testing.T) {
	const n = 100
	a, b, c := dense[float32](n, n), dense[float32](n, n), dense[float32](n, n)
	var e Engine[float32]
	upper, lower := a.RowRange(0, n-1), a.RowRange(1, n)
	early, late := a.Data[:n], a.Data[1:][:n]
	other := b.Row(0)
	moving := NewParameter(c, Momentum)
	for i, test := range []struct {
		want string
		call func()
	}{
		{"c overlaps a", func() { Mul(a, a, b) }},
		{"c overlaps b", func() { Mul(b, a, b.T()) }},
		{"c overlaps a", func() { e.GemmPacked(1, upper, e.Pack(b), 0, lower) }},
		{"c overlaps bias", func() { e.Forward(c, 1, a, b, c.Row(3), ReLU) }},
		{"c overlaps y", func() { e.Backward(c, a, b, c, ReLU) }},
		{"values overlaps b", func() { e.Update(moving, 1, a, c, Step{}) }},
		{"a moment overlaps a", func() { e.Update(moving, 1, moving.Moments[0], b, Step{}) }},
		{"dst overlaps src", func() { Copy(a, a.T()) }},
		{"dst overlaps src", func() { Copy(lower, upper) }},
		{"dst overlaps src", func() { Tanh(late, early) }},
		{"dst overlaps src", func() { Softmax(early, late) }},
		{"dst overlaps src", func() { Stream(0).Bernoulli(lower, upper) }},
		{"dst overlaps x", func() { e.AddScaled(late, late, 1, early) }},
		{"dst overlaps y", func() { e.AddScaled(late, early, 1, other) }},
		{"dst overlaps y", func() { new(Resampler).Resample(late, other, early, []byte{1}, 1, 1) }},
		{"logits overlaps targets", func() { LogisticLoss(lower, upper) }},
		{"outputs overlaps targets", func() { SquaredLoss(lower, upper) }},
	} {
		if got := panicOf(test.call); !strings.Contains(got, test.want) {
			t.Errorf("call %d panics with %q, want %q", i, got, test.want)
		}
	}
}

// Views of one slice, with any strides, are refused exactly when they have an element in common.
func TestOnlyCommonElementsOverlap(t *testing.T) {
	rng := kerneltest.NewRand()
	memory := make([]float64, 120)
	view := func(rows, cols int) (m Matrix[float64], places []int) {
		first := rng.IntN(40)
		m = Matrix[float64]{Rows: rows, Cols: cols, Stride: max(cols, 3+3*rng.IntN(4)), Data: memory[first:]}
		for i := range rows * cols {
			places = append(places, first+i/cols*m.Stride+i%cols)
		}
		return m, places
	}
	for range 5000 {
		m, n, k := 1+rng.IntN(5), 1+rng.IntN(5), 1+rng.IntN(5)
		c, written := view(m, n)
		a, read := view(k, m)
		common := slices.ContainsFunc(read, func(place int) bool { return slices.Contains(written, place) })
		if got := panicOf(func() { Mul(c, a.T(), dense[float64](k, n)) }); (got != "") != common {
			t.Fatalf("writing %v while reading %v: the panic is %q", written, read, got)
		}
	}
}
