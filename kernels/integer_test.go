package kernels

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/internal/guard"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/kerneltest"
)

var needDots = flag.Bool("dots", false, "fail unless the CPU has VNNI or SDOT")

// eachMultiplier runs a test on an engine for each of the integer kernels, Go's too.
func eachMultiplier(t *testing.T, test func(*testing.T, Engine[float32], *multiplier[float32])) {
	eachSet(t, func(t *testing.T, set *instructionSet) {
		for i := range set.single.multipliers {
			m := &set.single.multipliers[i]
			t.Run(fmt.Sprintf("%v,dots=%t", m.precision(), m.needsDots), func(t *testing.T) {
				if m.needsDots && !cpu.HasDots {
					t.Skip("this CPU has neither VNNI nor SDOT")
				}
				forced := *set.single
				forced.integers[m.precision()] = m
				forced.atAnySize = true
				test(t, Engine[float32]{Precision: m.precision(), set: &instructionSet{single: &forced}}, m)
			})
		}
	})
}

func TestIntegerDispatch(t *testing.T) {
	if *needDots && !cpu.HasDots {
		t.Fatal("this CPU has neither VNNI nor SDOT")
	}
	for _, p := range []Precision{Int16, Int8} {
		isX86 := cpu.Chosen == cpu.AVX2 || cpu.Chosen == cpu.AVX512
		gains := isX86 || cpu.Chosen == cpu.NEON && cpu.HasDots && p == Int8
		m := chosen.single.multiplierFor(p, anyRows, 500, 500, false)
		if (m != nil) != gains {
			t.Errorf("%v on %v packs integers: %t", p, cpu.Chosen, m != nil)
		}
		onlyPacks := p == Int16 && cpu.Chosen == cpu.AVX512 && !cpu.HasDots
		if got := slices.Contains(Describe().Reduced, p); got != (gains && !onlyPacks) {
			t.Errorf("%v on %v is described as a gain: %t", p, cpu.Chosen, got)
		}
		if m != nil && m.needsDots != (cpu.HasDots && cpu.Chosen != cpu.AVX2) {
			t.Errorf("%v on %v uses VNNI or SDOT: %t", p, cpu.Chosen, m.needsDots)
		}
	}
}

func sameWords(x, y []float32) bool {
	return slices.EqualFunc(x, y, func(p, q float32) bool { return math.Float32bits(p) == math.Float32bits(q) })
}

func TestIntegerQuantisersMatchGo(t *testing.T) {
	eachMultiplier(t, func(t *testing.T, e Engine[float32], m *multiplier[float32]) {
		rng := kerneltest.NewRand()
		cols := e.routines().tileCols
		twin := genericMultiplier(m.coding, cols)
		for _, steps := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 41, 70} {
			words := steps * m.stepWords
			depth := words * m.terms
			for _, edge := range []guard.Edge{guard.Start, guard.End} {
				a := guarded[float32](t, edge).random(rng, 3, depth, false)
				fill(a.RowRange(1, 2), rng.Float32)
				rows := quantiseArgs[float32]{src: a.Data, srcStep: a.Stride, count: 3, dstStep: words + 2}
				rows.words, rows.depth = words, depth
				compareQuantisers(t, m.quantiseRows, twin.quantiseRows, rows)
			}
			b := ragged[float32](rng).random(rng, depth, 2*cols, false)
			panels := quantiseArgs[float32]{src: b.Data, srcRow: b.Stride, termStep: words * b.Stride, srcStep: cols}
			panels.words, panels.depth = words, depth
			panels.count, panels.dstStep = 2, m.panelSize(depth, cols)
			compareQuantisers(t, m.quantiseCols, twin.quantiseCols, panels)
		}
	})
}

func compareQuantisers(t *testing.T, kernel, twin quantiser[float32], args quantiseArgs[float32]) {
	t.Helper()
	got, want := args, args
	got.dst = guarded[float32](t, guard.End)(1, args.count*args.dstStep).Data
	want.dst = make([]float32, len(got.dst))
	kernel(&got)
	twin(&want)
	if !sameWords(got.dst, want.dst) {
		t.Fatalf("%d words differ from Go's", args.words)
	}
}

func TestIntegerTilesMatchGo(t *testing.T) {
	eachMultiplier(t, func(t *testing.T, e Engine[float32], m *multiplier[float32]) {
		const depth = 8
		r, rng := e.routines(), kerneltest.NewRand()
		allocate := allocator[float32](dense[float32])
		tallest := len(m.tiles)
		p := product[float32]{routines: r, multiplier: m, depth: depth}
		p.a = allocate.random(rng, tallest, depth, false)
		p.left = m.newFactor(depth, depth, tallest, m.rowSize(depth))
		p.codeLeft(0, tallest)
		b := allocate.random(rng, depth, r.tileCols, false)
		var s integerPass[float32]
		s.a, s.aRow = p.left.data, p.left.size
		s.b = r.codeWeights(m, &b).data
		s.k, s.count = m.steps(depth), 1
		s.set(1, 1)
		page := guarded[float32](t, guard.End).random(rng, tallest, r.tileCols, false)
		for rows := 1; rows <= tallest; rows++ {
			for cols := 1; cols <= r.tileCols; cols++ {
				got := page.Block(0, r.tileCols-cols, rows, cols)
				want := allocate.clone(got)
				s.c, s.cRow = got.Data, got.Stride
				p.integerTile(&s, rows, cols)(&s.tileArgs)
				s.c, s.cRow, s.tail = want.Data, want.Stride, cols
				m.tileGeneric(&s.tileArgs, rows, r.tileCols)
				if !sameBits(got, want) {
					t.Fatalf("the %d×%d tile differs from Go's", rows, cols)
				}
			}
		}
	})
}

// statedDelta is the δ of Precision's documentation.
func statedDelta(m *multiplier[float32]) float64 {
	switch {
	case m.precision() == Int16:
		return 1.0 / 4094
	case m.needsDots:
		return 1.0 / 254
	default:
		return 1.0 / 126
	}
}

// checkBound multiplies by a plain b and by a packed one, and holds the results to the stated bound.
func checkBound(t *testing.T, e Engine[float32], what string, alpha float32, a, b Matrix[float32], beta float32,
	c Matrix[float32]) {
	t.Helper()
	delta := statedDelta(e.routines().integers[e.Precision])
	sizes := func(m Matrix[float32]) (largest, sums []float64) {
		largest, sums = make([]float64, m.Rows), make([]float64, m.Rows)
		for i, row := range widen(m) {
			for _, x := range row {
				largest[i] = max(largest[i], math.Abs(x))
				sums[i] += math.Abs(x)
			}
		}
		return largest, sums
	}
	maxA, sumA := sizes(a)
	maxB, sumB := sizes(b.T())
	want := expectProduct(alpha, a, b, beta, c)
	for i := range c.Rows {
		for j := range c.Cols {
			bound := delta*(maxA[i]*sumB[j]+maxB[j]*sumA[i]) + float64(a.Cols)*delta*delta*maxA[i]*maxB[j]
			want.magnitude[i][j] += math.Abs(float64(alpha)) * bound / (8 * kerneltest.Epsilon[float32]())
		}
	}
	packed := ragged[float32](kerneltest.NewRand()).clone(c)
	e.Gemm(alpha, a, b, beta, c)
	compare(t, what, c, want)
	e.GemmPacked(alpha, a, e.Pack(b), beta, packed)
	compare(t, what+", packed", packed, want)
	checkGaps(t, what, packed)
}

// integerShapes have ragged edges, several blocks of each kind, and few rows.
func integerShapes() []shape {
	shapes := allTransposes(sizes{{1, 1, 1}, {21, 70, 67}, {20, 64, 72}, {1, 83, 530}})
	if testing.Short() {
		return shapes
	}
	return append(shapes, allTransposes(sizes{{3, 300, 100}, {700, 83, 515}, {45, 2200, 64}, {64, 64, 3300}})...)
}

func TestIntegerShapes(t *testing.T) {
	eachMultiplier(t, func(t *testing.T, e Engine[float32], _ *multiplier[float32]) {
		rng := kerneltest.NewRand()
		e.Threads = 1 // so that it has all the blocks
		for i, s := range integerShapes() {
			a, b, c := operands(rng, ragged[float32](rng), s)
			alpha, beta := []float32{1, -0.7}[i%2], []float32{0, 1, 0.3}[i%3]
			if beta == 0 {
				fill(c, kerneltest.NaN[float32])
			}
			checkBound(t, e, s.String(), alpha, a, b, beta, c)
			checkGaps(t, s.String(), c)
		}
	})
}

func TestIntegersStayInsideTheirOperands(t *testing.T) {
	eachMultiplier(t, func(t *testing.T, e Engine[float32], _ *multiplier[float32]) {
		for _, edge := range []guard.Edge{guard.Start, guard.End} {
			s := shape{m: 23, n: 67, k: 56, transA: edge == guard.Start, transB: edge == guard.Start}
			a, b, c := operands(kerneltest.NewRand(), guarded[float32](t, edge), s)
			checkBound(t, e, s.String(), 1, a, b, 1, c)
		}
	})
}

// hardRows returns rows with outliers, of zeros, of very different sizes, and of the largest integers only.
func hardRows(rng *rand.Rand, rows, cols int) Matrix[float32] {
	const huge, small = 1e15, 1e-15
	kinds := []func(j int) float64{
		func(int) float64 { return 1 },
		func(int) float64 { return -1 },
		func(int) float64 { return 0 },
		func(j int) float64 { return math.Copysign(1, float64(j)-0.5) },
		func(j int) float64 { return float64(j%2*2 - 1) },
		func(int) float64 { return huge * rng.NormFloat64() },
		func(int) float64 { return small * rng.NormFloat64() },
		func(j int) float64 { return rng.NormFloat64() * math.Pow(1e4, float64(j/(cols-1))) },
		func(int) float64 { return math.Exp(5 * rng.NormFloat64()) },
		func(int) float64 { return 1000 + rng.Float64() },
	}
	m := dense[float32](rows, cols)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = float32(kinds[i%len(kinds)](j))
		}
	}
	return m
}

func TestIntegerBoundOnHardOperands(t *testing.T) {
	eachMultiplier(t, func(t *testing.T, e Engine[float32], _ *multiplier[float32]) {
		rng := kerneltest.NewRand()
		rows, cols := 70, 50
		if testing.Short() {
			rows, cols = 10, 10
		}
		a, b := hardRows(rng, rows, 2*integerDepth), hardRows(rng, cols, 2*integerDepth).T()
		checkBound(t, e, "hard rows", 1, a, b, 0, dense[float32](rows, cols))
	})
}

func TestIntegersSpanFloat32sRange(t *testing.T) {
	eachMultiplier(t, func(t *testing.T, e Engine[float32], _ *multiplier[float32]) {
		rng := kerneltest.NewRand()
		for _, sizes := range [][2]float32{{math.MaxFloat32, 1e-30}, {1e-30, math.MaxFloat32}} {
			a, b, c := operands(rng, dense[float32], shape{m: 3, n: 70, k: 40})
			Scale(sizes[0], a.Data)
			Scale(sizes[1], b.Data)
			checkBound(t, e, fmt.Sprint(sizes), 1, a, b, 0, c)
		}
	})
}

// The two scales' product is beyond float32, but no large element of a meets one of b.
func TestIntegerZerosStayZeroBesideHugeElements(t *testing.T) {
	eachMultiplier(t, func(t *testing.T, e Engine[float32], _ *multiplier[float32]) {
		for _, huge := range []float32{1e25, math.MaxFloat32} {
			a, b, c := dense[float32](7, 200), dense[float32](200, 70), dense[float32](7, 70)
			fill(a.Block(0, 0, a.Rows, 1), func() float32 { return huge })
			fill(b.RowRange(1, 2), func() float32 { return -huge })
			b.Row(0)[69] = huge
			e.Gemm(1, a, b, 0, c)
			for i := range c.Rows {
				if row := c.Row(i); FirstOutside(row[:69], 0, 0) >= 0 || !math.IsInf(float64(row[69]), 1) {
					t.Fatalf("with elements of %g, row %d is %v; want zeros, and +Inf last", huge, i, row)
				}
			}
		}
	})
}

func TestIntegerErrorOnGaussians(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a large product")
	}
	eachMultiplier(t, func(t *testing.T, e Engine[float32], m *multiplier[float32]) {
		rng := kerneltest.NewRand()
		normal := func() float32 { return float32(rng.NormFloat64()) }
		a, b := fill(dense[float32](64, 2048), normal), fill(dense[float32](2048, 64), normal)
		c := dense[float32](64, 64)
		want := expectProduct(1, a, b, 0, c).value
		e.Gemm(1, a, b, 0, c)
		var wrong, all float64
		for i, row := range widen(c) {
			for j, x := range row {
				wrong += (x - want[i][j]) * (x - want[i][j])
				all += want[i][j] * want[i][j]
			}
		}
		limit := map[Precision]float64{Int16: 1e-3, Int8: 2.5e-2}[m.precision()]
		// An error far below the limit would mean that floats ran.
		if relative := math.Sqrt(wrong / all); !(relative <= limit && relative > limit/10) {
			t.Errorf("the relative error is %g; the limit is %g", relative, limit)
		}
	})
}

func TestIntegersPassNaNAndInfOn(t *testing.T) {
	eachMultiplier(t, func(t *testing.T, e Engine[float32], _ *multiplier[float32]) {
		rng := kerneltest.NewRand()
		a, b, c := operands(rng, dense[float32], shape{m: 40, n: 50, k: 45})
		fill(a.RowRange(9, 10), func() float32 { return 0 })
		fill(b.Block(0, 9, b.Rows, 1), func() float32 { return 0 })
		negativeNaN := math.Float32frombits(0xffc00000)
		bad := []float32{kerneltest.NaN[float32](), negativeNaN, float32(math.Inf(1)), float32(math.Inf(-1))}
		for i, x := range bad {
			a.Row(i)[44-13*i] = x
			b.Row(44 - 13*i)[i] = x
		}
		e.Gemm(1, a, b, 0, c)
		for i, row := range widen(c) {
			for j, x := range row {
				if reached := min(i, j) < len(bad); math.IsNaN(x) != reached || math.IsInf(x, 0) {
					t.Fatalf("element (%d, %d) is %g", i, j, x)
				}
			}
		}
	})
}

func TestIntegerBitsOnAnyThreads(t *testing.T) {
	if testing.Short() {
		t.Skip("needs products that are worth sharing")
	}
	defer pool.Pretend(7)()
	eachMultiplier(t, func(t *testing.T, e Engine[float32], _ *multiplier[float32]) {
		rng := kerneltest.NewRand()
		shapes := []shape{{200, 210, 600, true, false}, {64, 64, 3300, false, true}, {m: 9, n: 1500, k: 600}}
		for _, s := range shapes {
			a, b, c := operands(rng, ragged[float32](rng), s)
			bias := kerneltest.Randomize(rng, make([]float32, s.n))
			results := func(threads int) (plain, packed Matrix[float32]) {
				e.Threads = threads
				plain, packed = ragged[float32](rng).clone(c), ragged[float32](rng).clone(c)
				e.Forward(plain, 0.7, a, b, bias, ReLU)
				e.ForwardPacked(packed, 0.7, a, e.Pack(b), bias, ReLU)
				return plain, packed
			}
			plain, packed := results(1)
			for _, threads := range []int{2, 7} {
				if p, q := results(threads); !sameBits(p, plain) || !sameBits(q, packed) {
					t.Errorf("%v differs on %d threads", s, threads)
				}
			}
		}
	})
}

func TestIntegerEpiloguesFollowTheProduct(t *testing.T) {
	eachMultiplier(t, func(t *testing.T, e Engine[float32], _ *multiplier[float32]) {
		rng := kerneltest.NewRand()
		s := shape{m: 330, n: 340, k: 520}
		if testing.Short() {
			s = shape{m: 30, n: 70, k: 40}
		}
		a, b, sums := operands(rng, dense[float32], s)
		bias := kerneltest.Randomize(rng, make([]float32, s.n))
		e.Gemm(1, a, b, 0, sums)
		plain, packed := dense[float32](s.m, s.n), dense[float32](s.m, s.n)
		e.Forward(plain, 1, a, b, bias, ReLU)
		e.ForwardPacked(packed, 1, a, e.Pack(b), bias, ReLU)
		for i, x := range sums.Data {
			if want := max(0, x+bias[i%s.n]); plain.Data[i] != want || packed.Data[i] != want {
				t.Fatalf("element %d is %g, and packed %g; want %g", i, plain.Data[i], packed.Data[i], want)
			}
		}
	})
}

func TestIntegerWeightsAreSmaller(t *testing.T) {
	eachMultiplier(t, func(t *testing.T, e Engine[float32], m *multiplier[float32]) {
		b := dense[float32](300, 128)
		share := float64(e.Pack(b).Bytes()) / float64(4*len(b.Data))
		if want := 1 / float64(m.terms); share < want || share > 1.05*want {
			t.Errorf("they take %.3f of the memory", share)
		}
	})
}

func TestFullRunsWhereIntegersGainNothing(t *testing.T) {
	rng := kerneltest.NewRand()
	for _, s := range []shape{{m: 4, n: 100, k: 100}, {m: 100, n: 10, k: 100}, {m: 100, n: 100, k: 8}} {
		a, b, c := operands(rng, dense[float32], s)
		checkGemm(t, Engine[float32]{Precision: Int8}, s.String(), 0, a, b, c)
	}
	a, b, c := operands(rng, dense[float64], shape{m: 80, n: 80, k: 80})
	checkGemm(t, Engine[float64]{Precision: Int16}, "float64", 0, a, b, c)
}
