package kernels

import (
	"runtime"
	"testing"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/kerneltest"
	"github.com/quern/quern/kernels/internal/mem"
)

// allocations counts them on all threads, which testing.AllocsPerRun would not start.
func allocations(calls int, f func()) (count, bytes uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range calls {
		f()
	}
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs, after.TotalAlloc - before.TotalAlloc
}

func TestNoAllocationOnceWarm(t *testing.T) {
	if mem.RaceEnabled || testing.Short() {
		t.Skip("needs many calls, and the race detector empties pools at random")
	}
	defer pool.Pretend(3)()
	for _, s := range variedShapes()[:40] {
		a, b, c := operands(kerneltest.NewRand(), dense[float32], s)
		p := NewParameter(c, AdamW)
		z := new(Nonzeros)
		var e Engine[float32]
		calls := func() {
			e.Forward(c, 1, a, b, nil, Logistic)
			e.Update(p, 1, a, b, Step{Number: 1})
			Softmax(Sparse(c, z).Data, c.Data)
			e.Dot(a.Data, a.Data)
		}
		if keepsAllocating(calls) {
			t.Errorf("%v keeps allocating", s)
		}
	}
}

func TestInferenceAllocatesNothing(t *testing.T) {
	if mem.RaceEnabled || testing.Short() {
		t.Skip("needs many calls, and the race detector empties pools at random")
	}
	defer pool.Pretend(3)()
	a, b, c := operands(kerneltest.NewRand(), dense[float32], shape{300, 500, 101, true, true})
	row := make([]float32, c.Cols)
	for _, precision := range []Precision{Int16, Int8} {
		e := Engine[float32]{Precision: precision}
		weights := e.Pack(b)
		calls := func() {
			e.Gemm(1, a, b, 0, c)
			e.ForwardPacked(c, 1, a, weights, row, GELU)
			e.Activate(c, c, SiLU)
			e.SoftmaxRows(c, c)
			e.LayerNorm(c, c, c, row, row, 1e-5)
		}
		if keepsAllocating(calls) {
			t.Errorf("%v keeps allocating", precision)
		}
	}
}

// keepsAllocating asks that some round be clean, not the first, since a thread may still take its first scratch memory.
func keepsAllocating(calls func()) bool {
	for range 10 {
		if count, _ := allocations(20, calls); count == 0 {
			return false
		}
	}
	return true
}

func TestScratchIsBoundedByTheBlocks(t *testing.T) {
	if mem.RaceEnabled || testing.Short() {
		t.Skip("needs large products, and the race detector empties pools at random")
	}
	const huge, bound = 8192, 8 << 20
	for _, s := range allTransposes(sizes{{huge, 800, 130}, {130, huge, 600}, {130, 800, huge}}) {
		a, b, c := dense[float32](s.m, s.k), dense[float32](s.k, s.n), dense[float32](s.m, s.n)
		if s.transA {
			a = View(s.k, s.m, a.Data).T()
		}
		if s.transB {
			b = View(s.n, s.k, b.Data).T()
		}
		p := product[float32]{routines: chosen.single, a: a, b: b, c: c}
		p.choosePlan(Full)
		if held := 4 * p.depth * (p.blockCols() + tallestTask); held > bound {
			t.Errorf("%v plans blocks of %d bytes", s, held)
		}
		if _, bytes := allocations(1, func() { Engine[float32]{Threads: 1}.Gemm(1, a, b, 0, c) }); bytes > bound {
			t.Errorf("%v took %d bytes of scratch memory", s, bytes)
		}
	}
}

func TestTrainingReachesTheGenericLoss(t *testing.T) {
	train := func(set *instructionSet) (first, last float64) {
		const batch, inputs, hidden, classes = 24, 70, 66, 5
		e := Engine[float32]{set: set}
		rng := kerneltest.NewRand()
		allocate := allocator[float32](dense[float32])
		x := thinOut(set.single, rng, allocate.random(rng, batch, inputs, false), new(Nonzeros))
		lower := NewParameter(allocate.random(rng, inputs, hidden, false), Momentum)
		upper := NewParameter(allocate(hidden, classes), SGD)
		h, delta := allocate(batch, hidden), allocate(batch, hidden)
		logits := allocate(batch, classes)
		labels := make([]int, batch)
		for i := range labels {
			labels[i] = i % classes
		}
		for step := range 40 {
			e.Forward(h, 1, x, lower.Values, nil, HyperbolicTangent)
			e.Forward(logits, 1, h, upper.Values, nil, Linear)
			last, _ = SoftmaxLoss(logits, labels, 0)
			if step == 0 {
				first = last
			}
			e.Backward(delta, logits, upper.Values.T(), h, HyperbolicTangent)
			e.Update(upper, 1.0/batch, h.T(), logits, Step{Rate: 0.2, Decay: 0.01})
			e.Update(lower, 1.0/batch, x.T(), delta, Step{Rate: 0.2, Momentum: 0.5})
		}
		return first, last
	}
	first, want := train(&instructionSets[cpu.Generic])
	eachSet(t, func(t *testing.T, set *instructionSet) {
		if _, got := train(set); want > first/2 || !kerneltest.Near(got, want, 1e-5*want) {
			t.Errorf("from %g the loss fell to %g, and on the generic kernels to %g", first, got, want)
		}
	})
}

func TestLargeProductsHaveTasksToSpare(t *testing.T) {
	eachSet(t, func(t *testing.T, set *instructionSet) {
		tasks := func(s shape, team int) int {
			p := product[float32]{routines: set.single}
			p.a = Matrix[float32]{Rows: s.m, Cols: s.k, transposed: s.transA}
			p.b = Matrix[float32]{Rows: s.k, Cols: s.n, transposed: s.transB}
			p.c = Matrix[float32]{Rows: s.m, Cols: s.n}
			p.choosePlan(Full)
			g := p.cut(team)
			return p.parts * g.tasks()
		}
		for _, s := range allTransposes(sizes{{3000, 3000, 3000}, {100, 20000, 1000}, {50000, 64, 500}}) {
			for _, team := range []int{2, 8} {
				if got := tasks(s, team); got < 4*team {
					t.Errorf("%v has %d tasks for %d threads", s, got, team)
				}
			}
		}
		if got := tasks(shape{m: 128, n: 128, k: 4000}, 16); got < 16 {
			t.Errorf("a small result with a long k has %d tasks for 16 threads", got)
		}
	})
}
