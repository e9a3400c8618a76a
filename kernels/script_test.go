package kernels

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/kerneltest"
)

// A lesson is a network with everything that a step of it touches.
type lesson struct {
	widths    []int
	batch     int
	optimizer Optimizer
	dropout   float32

	x               Matrix[float32]
	labels          []int
	weights, biases []Matrix[float32]
	step            Step
	laidOutFor      *Engine[float32] // if not for the script's
}

func (l lesson) String() string {
	return fmt.Sprintf("%v in batches of %d, optimizer %d, dropout %g", l.widths, l.batch, l.optimizer, l.dropout)
}

// drawn returns the lesson with its own copy of the same random numbers.
func (l lesson) drawn() *lesson {
	rng := kerneltest.NewRand()
	allocate := allocator[float32](NewMatrix[float32])
	l.x = fill(allocate(l.batch, l.widths[0]), func() float32 { return max(0, rng.Float32()-0.7) })
	for i := range l.batch {
		l.labels = append(l.labels, i%l.widths[len(l.widths)-1])
	}
	for i, outputs := range l.widths[1:] {
		spread := 2 / float32(math.Sqrt(float64(l.widths[i])))
		draw := func() float32 { return spread * (rng.Float32() - 0.5) }
		l.weights = append(l.weights, fill(allocate(l.widths[i], outputs), draw))
		l.biases = append(l.biases, fill(allocate(1, outputs), draw))
	}
	l.step = Step{Rate: 0.1, Decay: 0.1, Momentum: 0.5, L1: 1e-7}
	return &l
}

func (l *lesson) activation(layer int) Activation {
	if layer == len(l.weights)-1 {
		return Linear
	}
	return HyperbolicTangent
}

func (l *lesson) ones() Matrix[float32] {
	return fill(NewMatrix[float32](1, l.batch), func() float32 { return 1 })
}

// write writes a step down, and returns the panels.
func (l *lesson) write(s *Script) (panels []*Panels) {
	e := *cmp.Or(l.laidOutFor, s.engine)
	x := s.Sparse(l.x)
	var inputs, outputs []Matrix[float32]
	for i, w := range l.weights {
		panels = append(panels, NewPanels(e, w, l.optimizer, l.batch))
		y := NewMatrix[float32](l.batch, w.Cols)
		s.Forward(y, x, panels[i], l.biases[i].Row(0), l.activation(i))
		inputs, outputs, x = append(inputs, x), append(outputs, y), y
		if l.dropout > 0 && i < len(l.weights)-1 {
			kept := NewMatrix[float32](l.batch, w.Cols)
			s.Dropout(kept, y, l.dropout, i)
			x = s.Sparse(kept)
		}
	}
	panels[0].Stack.Lazy = true
	s.SoftmaxLoss(x, l.labels, 0.1)
	for i := len(l.weights) - 1; i >= 0; i-- {
		below := NewMatrix[float32](l.batch, l.widths[i])
		if i > 0 {
			s.Backward(below, x, panels[i], outputs[i-1], HyperbolicTangent)
		}
		mean := 1 / float32(l.batch)
		s.Update(NewPanels(e, l.biases[i], l.optimizer, l.batch), &l.step, Term{mean, l.ones(), x})
		s.Update(panels[i], &l.step, Term{3 * mean, inputs[i].T(), x}, Term{-2 * mean, inputs[i].T(), x})
		if l.dropout > 0 && i > 0 {
			s.Dropout(below, below, l.dropout, i-1)
		}
		x = below
	}
	return panels
}

const lessonSteps = 2

// scripted takes the steps, and returns the last one's loss.
func (l *lesson) scripted(e Engine[float32], run func(*Script, Stream) float64) (loss float64) {
	var panels []*Panels
	s := NewScript(&e, func(s *Script) { panels = l.write(s) })
	for step := range lessonSteps {
		l.step.Number++
		loss = run(s, Stream(step))
	}
	for _, p := range panels {
		p.Store()
	}
	return loss
}

func runTogether(s *Script, stream Stream) float64 {
	loss, _ := s.Run(stream)
	return loss
}

// byCalls takes the same steps with one dense call after another.
func (l *lesson) byCalls(e Engine[float32]) (loss float64) {
	var weights, biases []*Parameter[float32]
	for i := range l.weights {
		weights = append(weights, NewParameter(l.weights[i], l.optimizer))
		biases = append(biases, NewParameter(l.biases[i], l.optimizer))
	}
	for step := range lessonSteps {
		l.step.Number++
		x := l.x
		var inputs, outputs []Matrix[float32]
		for i, w := range l.weights {
			y := NewMatrix[float32](l.batch, w.Cols)
			e.Forward(y, 1, x, w, l.biases[i].Row(0), l.activation(i))
			inputs, outputs, x = append(inputs, x), append(outputs, y), y
			if i < len(l.weights)-1 {
				x = NewMatrix[float32](l.batch, w.Cols)
				Stream(step).Sub(i).Dropout(x, y, l.dropout)
			}
		}
		loss, _ = SoftmaxLoss(x, l.labels, 0.1)
		for i := len(l.weights) - 1; i >= 0; i-- {
			below := NewMatrix[float32](l.batch, l.widths[i])
			if i > 0 {
				e.Backward(below, x, l.weights[i].T(), outputs[i-1], HyperbolicTangent)
				Stream(step).Sub(i-1).Dropout(below, below, l.dropout)
			}
			e.Update(biases[i], 1/float32(l.batch), l.ones(), x, l.step)
			e.Update(weights[i], 1/float32(l.batch), inputs[i].T(), x, l.step)
			x = below
		}
	}
	return loss
}

// lessons reach every way that a script has to cut a product.
func lessons() []lesson {
	list := []lesson{
		{widths: []int{70, 150, 10}, batch: 9},
		{widths: []int{20, 135, 140, 3}, batch: 8, optimizer: Momentum, dropout: 0.6},
		{widths: []int{9, 140, 130, 3}, batch: 2},
	}
	if testing.Short() {
		return list
	}
	return append(list,
		lesson{widths: []int{300, 500, 10}, batch: 20, optimizer: Momentum},
		lesson{widths: []int{600, 40, 300, 200}, batch: copiedPanelRows + 3, dropout: 0.2},
		lesson{widths: []int{130, 1, 200, 65, 7}, batch: 33, optimizer: Momentum, dropout: 0.5},
		lesson{widths: []int{100, 260, 130, 10}, batch: mostStackedRows + 1, dropout: 0.6},
		lesson{widths: []int{100, 260, 130, 10}, batch: 128, optimizer: AdamW, dropout: 0.5},
	)
}

// The calls themselves are tested against float64 loops, and whole steps by finite differences in package mlp.
func TestScriptMakesItsCallsInOrder(t *testing.T) {
	defer pool.Pretend(3)()
	eachSet(t, func(t *testing.T, set *instructionSet) {
		e := Engine[float32]{set: set}
		for _, l := range lessons() {
			got, want := l.drawn(), l.drawn()
			loss, wantLoss := got.scripted(e, runTogether), want.byCalls(e)
			if !kerneltest.Near(loss, wantLoss, 1e-5*wantLoss) {
				t.Errorf("%v: the loss is %g, want %g", l, loss, wantLoss)
			}
			if l.optimizer != AdamW { // which blows up the rounding of a gradient near zero
				got.checkWeights(t, want, 2e-6)
			}
		}
	})
}

func TestScriptInIntegers(t *testing.T) {
	defer pool.Pretend(5)()
	list := []lesson{{widths: []int{72, 136, 130, 3}, batch: 20}}
	if !testing.Short() {
		list = append(list,
			lesson{widths: []int{600, 200, 530, 70}, batch: 100, optimizer: Momentum, dropout: 0.8},
			lesson{widths: []int{100, 260, 130, 10}, batch: mostStackedRows + 1})
	}
	eachMultiplier(t, func(t *testing.T, e Engine[float32], _ *multiplier[float32]) {
		for _, l := range list {
			alone, shuffled, floats := l.drawn(), l.drawn(), l.drawn()
			e.Threads = 1
			loss := alone.scripted(e, runTogether)
			e.Threads = 5
			shuffled.scripted(e, runShuffled(kerneltest.NewRand()))
			shuffled.checkWeights(t, alone, 0)
			if loss == floats.scripted(Engine[float32]{set: e.set}, runTogether) {
				t.Errorf("%v ran in floats", l)
			}
			alone.checkWeights(t, floats, map[Precision]float64{Int16: 5e-5, Int8: 1e-3}[e.Precision])
		}
	})
}

func TestScriptFollowsItsEnginesPrecision(t *testing.T) {
	l := lesson{widths: []int{128, 128}, batch: 128}.drawn()
	var e Engine[float32]
	got, want := dense[float32](128, 128), dense[float32](128, 128)
	s := NewScript(&e, func(s *Script) { s.Forward(got, l.x, InPlace(e, l.weights[0]), nil, Linear) })
	for _, e.Precision = range []Precision{Full, Int8, Int16} {
		s.Run(0)
		e.Gemm(1, l.x, l.weights[0], 0, want)
		if !sameBits(got, want) {
			t.Errorf("in %v the script differs from Gemm", e.Precision)
		}
	}
}

func (l *lesson) checkWeights(t *testing.T, want *lesson, tolerance float64) {
	t.Helper()
	wanted := slices.Concat(want.weights, want.biases)
	for n, m := range slices.Concat(l.weights, l.biases) {
		for i := range m.Rows {
			for j, x := range m.Row(i) {
				if y := wanted[n].At(i, j); !kerneltest.Near(float64(x), float64(y), tolerance) {
					t.Fatalf("%v: element (%d, %d) of matrix %d is %g, want %g", l, i, j, n, x, y)
				}
			}
		}
	}
}

// runShuffled performs each stage's tasks in a random order, so that a missing barrier shows for certain.
func runShuffled(rng *rand.Rand) func(*Script, Stream) float64 {
	return func(s *Script, stream Stream) float64 {
		s.begin(stream)
		for _, stage := range s.stages {
			for _, task := range rng.Perm(stage.tasks) {
				stage.do(task)
			}
			if stage.closing != nil {
				stage.closing()
			}
		}
		loss, _ := s.total()
		return loss
	}
}

func TestScriptsBitsIgnoreTheThreads(t *testing.T) {
	defer pool.Pretend(37)()
	for _, l := range lessons() {
		want := l.drawn()
		wantLoss := want.scripted(Engine[float32]{Threads: 1}, runTogether)
		for threads, run := range map[int]func(*Script, Stream) float64{
			2: runShuffled(kerneltest.NewRand()), 5: runTogether, 37: runShuffled(kerneltest.NewRand()),
		} {
			got := l.drawn()
			if loss := got.scripted(Engine[float32]{Threads: threads}, run); loss != wantLoss {
				t.Errorf("%v: the loss on %d threads is %g, and on one %g", l, threads, loss, wantLoss)
			}
			got.checkWeights(t, want, 0)
		}
	}
}

func TestHiddenUnitsStayWithTheirThread(t *testing.T) {
	defer pool.Pretend(2)()
	l := lesson{widths: []int{784, 500, 10}, batch: 20}.drawn()
	s := NewScript(new(Engine[float32]), func(s *Script) { l.write(s) })
	s.begin(0)
	if len(s.stages) != 4 {
		t.Errorf("there are %d stages, want the inputs, the way up, the loss and the way down", len(s.stages))
	}
}

func TestScriptUsesABackend(t *testing.T) {
	calls := 0
	backend := func(transA, transB bool, m, n, k int, alpha float32, a []float32, lda int,
		b []float32, ldb int, beta float32, c []float32, ldc int) {
		calls++
		view := func(transposed bool, rows, cols, stride int, data []float32) Matrix[float32] {
			return Matrix[float32]{Rows: rows, Cols: cols, Stride: stride, Data: data, transposed: transposed}
		}
		Gemm(alpha, view(transA, m, k, lda, a), view(transB, k, n, ldb, b), beta, view(false, m, n, ldc, c))
	}
	for _, l := range lessons()[:3] {
		want := l.drawn()
		want.byCalls(Engine[float32]{})
		for _, laidOutFor := range []Engine[float32]{{}, {Backend: backend}} {
			got := l.drawn()
			got.laidOutFor = &laidOutFor
			calls = 0
			got.scripted(Engine[float32]{Backend: backend}, runTogether)
			got.checkWeights(t, want, 2e-6)
			if calls == 0 {
				t.Errorf("%v: the backend was not called", l)
			}
		}
	}
}

func TestScriptsPanicReachesTheCaller(t *testing.T) {
	defer pool.Pretend(4)()
	m := NewMatrix[float32](1000, 1000)
	fails := true
	s := NewScript(new(Engine[float32]), func(s *Script) {
		s.ByRows(func(_, end int) {
			if fails && end == m.Rows {
				panic("the last rows")
			}
		}, m)
		s.LogisticLoss(m, m)
	})
	func() {
		defer func() {
			if got := recover(); got != "the last rows" {
				t.Errorf("recovered %v", got)
			}
		}()
		s.Run(0)
	}()
	fails = false
	clear(m.Data)
	if loss, _ := s.Run(0); !kerneltest.Near(loss, 1e6*math.Ln2, 1) {
		t.Errorf("the next run's loss is %g", loss)
	}
}

// Nothing but the columns' masks calls for a barrier here.
func TestUpdateWaitsForTheMasksOfColumns(t *testing.T) {
	defer pool.Pretend(8)()
	var e Engine[float32]
	l := lesson{widths: []int{500, 512}, batch: 16}.drawn()
	delta := allocator[float32](dense[float32]).random(kerneltest.NewRand(), 16, 512, false)
	want := expectProduct(-1, l.x.T(), delta, 1, l.weights[0])
	w := NewPanels(e, l.weights[0], SGD, l.batch)
	s := NewScript(&e, func(s *Script) { s.Update(w, &Step{Rate: 1}, Term{1, s.Sparse(l.x).T(), delta}) })
	runShuffled(kerneltest.NewRand())(s, 0)
	w.Store()
	compare(t, "the weights", l.weights[0], want)
}

// Nothing but the kept inputs calls for a barrier here.
func TestKeptInputsAreWaitedFor(t *testing.T) {
	defer pool.Pretend(8)()
	var e Engine[float32]
	for _, outputs := range []int{512, 5} {
		l := lesson{widths: []int{500, outputs}, batch: 32}.drawn()
		y, z, seen := dense[float32](32, outputs), dense[float32](32, outputs), dense[float32](32, outputs)
		s := NewScript(&e, func(s *Script) {
			s.ForwardKeeping(y, z, l.x, NewPanels(e, l.weights[0], SGD, l.batch), nil, GELU)
			s.Dropout(seen, z, 0, 0)
		})
		runShuffled(kerneltest.NewRand())(s, 0)
		want := expectProduct(1, l.x, l.weights[0], 0, z)
		compare(t, "the inputs", seen, want)
		compare(t, "the outputs", y, want.then(func(_, _ int, x float64) float64 { return kerneltest.GELU(x) }))
	}
}
