package kernels

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/internal/guard"
	"github.com/quern/quern/kernels/internal/kerneltest"
)

// eachSet runs a test on every instruction set.
func eachSet(t *testing.T, test func(*testing.T, *instructionSet)) {
	kerneltest.EachSet(t, func(t *testing.T, set cpu.Set) { test(t, &instructionSets[set]) })
}

// eachEngine runs the two instantiations of a test on every instruction set.
func eachEngine(t *testing.T, single func(*testing.T, Engine[float32]), double func(*testing.T, Engine[float64])) {
	eachSet(t, func(t *testing.T, set *instructionSet) {
		t.Run("float32", func(t *testing.T) { single(t, Engine[float32]{set: set}) })
		t.Run("float64", func(t *testing.T) { double(t, Engine[float64]{set: set}) })
	})
}

func fill[T Float](m Matrix[T], value func() T) Matrix[T] {
	for i := range m.Rows {
		for j := range m.Cols {
			m.from(i, j)[0] = value()
		}
	}
	return m
}

// An allocator returns a plain matrix with arbitrary contents.
type allocator[T Float] func(rows, cols int) Matrix[T]

// ragged matrices have odd strides and alignments, and NaN between their rows.
func ragged[T Float](rng *rand.Rand) allocator[T] {
	return func(rows, cols int) Matrix[T] {
		stride := cols + rng.IntN(4)
		offset := rng.IntN(16)
		data := slices.Repeat([]T{kerneltest.NaN[T]()}, offset+max(0, (rows-1)*stride+cols))
		return Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: data[offset:]}
	}
}

func guarded[T Float](t *testing.T, edge guard.Edge) allocator[T] {
	return func(rows, cols int) Matrix[T] {
		data, stride := guard.Rows[T](t, rows, cols, edge)
		return Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: data}
	}
}

func (allocate allocator[T]) random(rng *rand.Rand, rows, cols int, transposed bool) Matrix[T] {
	if transposed {
		return allocate.random(rng, cols, rows, false).T()
	}
	return fill(allocate(rows, cols), func() T { return T(2*rng.Float64() - 1) })
}

func (allocate allocator[T]) clone(m Matrix[T]) Matrix[T] {
	if m.transposed {
		return allocate.clone(m.T()).T()
	}
	clone := allocate(m.Rows, m.Cols)
	if m.Cols == 0 {
		return clone
	}
	for i := range m.Rows {
		copy(clone.Row(i), m.Row(i))
	}
	return clone
}

func widen[T Float](m Matrix[T]) [][]float64 {
	rows := make([][]float64, m.Rows)
	for i := range rows {
		rows[i] = make([]float64, m.Cols)
		for j := range rows[i] {
			rows[i][j] = float64(m.At(i, j))
		}
	}
	return rows
}

// An expectation is a result from float64 loops, with the size of the terms that went into each element.
type expectation struct{ value, magnitude [][]float64 }

func expectProduct[T Float](alpha T, a, b Matrix[T], beta T, c Matrix[T]) expectation {
	left, right := widen(a), widen(b.T())
	want := expectation{widen(c), widen(c)}
	for i, row := range left {
		for j, col := range right {
			var sum, size, old float64
			for p, x := range row {
				sum += x * col[p]
				size += math.Abs(x * col[p])
			}
			if beta != 0 {
				old = float64(beta) * want.value[i][j]
			}
			want.value[i][j] = float64(alpha)*sum + old
			want.magnitude[i][j] = math.Abs(float64(alpha))*size + math.Abs(old)
		}
	}
	return want
}

// then passes each expected element through f, which must not amplify errors and may add terms of size 1.
func (want expectation) then(f func(i, j int, x float64) float64) expectation {
	for i, row := range want.value {
		for j, x := range row {
			row[j] = f(i, j, x)
			want.magnitude[i][j]++
		}
	}
	return want
}

func compare[T Float](t *testing.T, what string, got Matrix[T], want expectation) {
	t.Helper()
	for i, row := range want.value {
		for j, value := range row {
			x := float64(got.At(i, j))
			if !kerneltest.Near(x, value, 8*kerneltest.Epsilon[T]()*want.magnitude[i][j]) {
				t.Fatalf("%s: element (%d, %d) is %g, want %g", what, i, j, x, value)
			}
		}
	}
}

// checkGaps fails if anything was written between the rows of a ragged matrix.
func checkGaps[T Float](t *testing.T, what string, m Matrix[T]) {
	t.Helper()
	for i, x := range m.Data {
		if i%m.Stride >= m.Cols && !math.IsNaN(float64(x)) {
			t.Fatalf("%s: wrote between the rows, at %d", what, i)
		}
	}
}

func sameBits[T Float](a, b Matrix[T]) bool {
	return slices.EqualFunc(widen(a), widen(b), func(x, y []float64) bool {
		return slices.EqualFunc(x, y, func(p, q float64) bool { return math.Float64bits(p) == math.Float64bits(q) })
	})
}

type shape struct {
	m, n, k        int
	transA, transB bool
}

func (s shape) String() string {
	letter := map[bool]string{false: "N", true: "T"}
	return fmt.Sprintf("%dx%dx%d_%s%s", s.m, s.n, s.k, letter[s.transA], letter[s.transB])
}

// sizes lists m, n and k.
type sizes [][3]int

func allTransposes(list sizes) (shapes []shape) {
	for _, s := range list {
		for transposes := range 4 {
			shapes = append(shapes, shape{s[0], s[1], s[2], transposes&1 != 0, transposes&2 != 0})
		}
	}
	return shapes
}

func operands[T Float](rng *rand.Rand, allocate allocator[T], s shape) (a, b, c Matrix[T]) {
	a = allocate.random(rng, s.m, s.k, s.transA)
	b = allocate.random(rng, s.k, s.n, s.transB)
	c = allocate.random(rng, s.m, s.n, false)
	return a, b, c
}

// variedShapes reach every method, several blocks of each, and the threads. The short list suits an emulator.
func variedShapes() []shape {
	shapes := allTransposes(sizes{
		{1, 1, 1}, {1, 301, 70}, {3, 150, 90}, {20, 10, 203}, {131, 1, 90},
		{70, 3, 75}, {21, 83, 131}, {135, 70, 9}, {50, 33, 530}, {5, 7, 4200},
	})
	for _, n := range []int{6, 12, 20, 50, 100} { // one wide tile, on each instruction set
		shapes = append(shapes, shape{m: 1, n: n, k: 130})
	}
	shapes = append(shapes, shape{m: 260, n: 36, k: 130}, shape{m: 19, n: 130, k: 230}, shape{m: 8, n: 256, k: 520})
	shapes = append(shapes, shape{32, 41, 140, true, true}) // flipped, with both factors transposed
	shapes = append(shapes, shape{4, 4, 70, true, false})   // square, and one vector wide in pure Go
	if testing.Short() {
		return shapes
	}
	large := allTransposes(sizes{
		{101, 333, 600}, {1100, 10, 1100}, {2, 2100, 1030}, {64, 64, 64},
		{7, 4500, 5}, {50, 70, 5000}, {257, 129, 1}, {20, 500, 784},
	})
	large = append(large, shape{m: 130, n: 300, k: 500, transA: true}, shape{m: 510, n: 600, k: 70})
	large = append(large, shape{48, 75, 900, true, true})
	return append(shapes, large...)
}
