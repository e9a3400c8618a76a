package kernels

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/quern/quern/internal/guard"
)

var onlySet = flag.String("isa", "", "test this instruction set alone, and fail unless dispatch chose it")

// eachSet runs a test on every instruction set, and reports those that it has to skip.
func eachSet(t *testing.T, test func(*testing.T, *instructionSet)) {
	for _, name := range []string{"generic", "avx2", "avx512", "neon"} {
		if *onlySet != "" && name != *onlySet {
			continue
		}
		t.Run(name, func(t *testing.T) {
			i := slices.Index(setNames(), name)
			if i < 0 {
				t.Skipf("this CPU or build cannot run %s", name)
			}
			test(t, runnable[i])
		})
	}
}

// eachEngine runs the two instantiations of a test on every instruction set.
func eachEngine(t *testing.T, single func(*testing.T, Engine[float32]), double func(*testing.T, Engine[float64])) {
	eachSet(t, func(t *testing.T, set *instructionSet) {
		t.Run("float32", func(t *testing.T) { single(t, Engine[float32]{set: set}) })
		t.Run("float64", func(t *testing.T) { double(t, Engine[float64]{set: set}) })
	})
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func epsilon[T Float]() float64 {
	if sizeOf[T]() == 4 {
		return 0x1p-23
	}
	return 0x1p-52
}

func nan[T Float]() T { return T(math.NaN()) }

func randomize[T Float](rng *rand.Rand, x []T) []T {
	for i := range x {
		x[i] = T(2*rng.Float64() - 1)
	}
	return x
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
		stride, offset := cols+rng.IntN(4), rng.IntN(16)
		data := slices.Repeat([]T{nan[T]()}, offset+max(0, (rows-1)*stride+cols))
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
	for i := 0; i < m.Rows && m.Cols > 0; i++ {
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
				sum, size = sum+x*col[p], size+math.Abs(x*col[p])
			}
			if beta != 0 {
				old = float64(beta) * want.value[i][j]
			}
			want.value[i][j], want.magnitude[i][j] = float64(alpha)*sum+old, math.Abs(float64(alpha))*size+math.Abs(old)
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
			if x := float64(got.At(i, j)); !(math.Abs(x-value) <= 8*epsilon[T]()*want.magnitude[i][j]) {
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

func allTransposes(sizes ...[3]int) (shapes []shape) {
	for _, s := range sizes {
		for transposes := range 4 {
			shapes = append(shapes, shape{s[0], s[1], s[2], transposes&1 != 0, transposes&2 != 0})
		}
	}
	return shapes
}

func operands[T Float](rng *rand.Rand, allocate allocator[T], s shape) (a, b, c Matrix[T]) {
	return allocate.random(rng, s.m, s.k, s.transA), allocate.random(rng, s.k, s.n, s.transB), allocate.random(rng, s.m, s.n, false)
}

// variedShapes reach every method, several blocks of each, and the threads. The short list suits an emulator.
func variedShapes() []shape {
	shapes := allTransposes([3]int{1, 1, 1}, [3]int{1, 301, 70}, [3]int{3, 150, 90}, [3]int{20, 10, 203}, [3]int{131, 1, 90},
		[3]int{70, 3, 75}, [3]int{21, 83, 131}, [3]int{135, 70, 9}, [3]int{50, 33, 530}, [3]int{5, 7, 4200})
	if testing.Short() {
		return shapes
	}
	return append(shapes, allTransposes([3]int{101, 333, 600}, [3]int{1100, 10, 1100}, [3]int{2, 2100, 1030}, [3]int{64, 64, 64},
		[3]int{7, 4500, 5}, [3]int{50, 70, 5000}, [3]int{257, 129, 1}, [3]int{20, 500, 784})...)
}
