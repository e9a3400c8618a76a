package vec

import (
	"math"
	"slices"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
	"github.com/quern/quern/kernels/internal/mem"
)

func TestSquaredDistance(t *testing.T) { eachTable(t, testSquaredDistance, testSquaredDistance) }

func testSquaredDistance[T mem.Float](t *testing.T, k *Kernels[T]) {
	kerneltest.EachLength(t, 2, func(v [][]T) {
		x, y := v[0], v[1]
		var want float64
		for i := range x {
			want += math.Pow(float64(x[i])-float64(y[i]), 2)
		}
		if got := k.SquaredDistance(x, y); !kerneltest.Near(got, want, 8*kerneltest.Epsilon[T]()*want) {
			t.Fatalf("the squared distance of %d elements is %g, want %g", len(x), got, want)
		}
	})
}

func TestFirstOutside(t *testing.T) { eachTable(t, testFirstOutside, testFirstOutside) }

func testFirstOutside[T mem.Float](t *testing.T, k *Kernels[T]) {
	kerneltest.EachLength(t, 1, func(v [][]T) {
		x := v[0]
		end := len(x) - 1
		for _, c := range []struct {
			last T
			want int
		}{{1, -1}, {-1.001, end}, {kerneltest.NaN[T](), end}, {T(math.Inf(1)), end}} {
			x[end] = c.last
			if k.FirstOutside(x, -1, 1) != c.want {
				t.Fatalf("%g at the end of %d elements: want the position %d", c.last, len(x), c.want)
			}
		}
	})
}

// Each stretch of a long vector must come out as it does on its own.
func TestLongVectorsLoseNoPiece(t *testing.T) {
	const long, short = 2*LongestSweep + 70, 100
	eachSingle(t, func(t *testing.T, k *Kernels[float32]) {
		for name, call := range map[string]func(a, b, c []float32){
			"Scale":        func(a, _, _ []float32) { k.Scale(a, 3) },
			"AddScaled":    func(a, b, c []float32) { k.AddScaled(a, b, 3, c) },
			"SubtractSign": func(a, _, _ []float32) { k.SubtractSign(a, 0.1) },
			"LogisticLoss": func(a, b, _ []float32) { k.LogisticLoss(a, b, new(Tally)) },
			"SquaredLoss":  func(a, b, _ []float32) { k.SquaredLoss(a, b, new(Tally)) },
		} {
			original := kerneltest.Randomize(kerneltest.NewRand(), make([]float32, 3*long))
			resultOf := func(start, n int) []float32 {
				x := slices.Clone(original)[start:]
				call(x[:n], x[long:][:n], x[2*long:][:n])
				return x[:n]
			}
			whole := resultOf(0, long)
			for _, start := range []int{0, LongestSweep - short/2, long - short} {
				if !slices.Equal(whole[start:][:short], resultOf(start, short)) {
					t.Errorf("%s differs among the %d elements from %d", name, short, start)
				}
			}
		}
	})
}

func TestMarkNonzeros(t *testing.T) { eachTable(t, testMarkNonzeros, testMarkNonzeros) }

func testMarkNonzeros[T mem.Float](t *testing.T, k *Kernels[T]) {
	check := func(v [][]T) {
		x := v[0]
		want := make([]uint64, (len(x)+WordBits-1)/WordBits)
		for i := range x {
			if x[i] > 0 {
				want[i/WordBits] |= 1 << (i % WordBits)
			} else {
				x[i] = 0
			}
		}
		got := slices.Repeat([]uint64{math.MaxUint64}, len(want))
		k.MarkNonzeros(got, x)
		if !slices.Equal(got, want) {
			t.Fatalf("%d elements give %x, want %x", len(x), got, want)
		}
	}
	kerneltest.EachLength(t, 1, check)
	check([][]T{kerneltest.Randomize(kerneltest.NewRand(), make([]T, LongestSweep+70))})
}

func TestSwap(t *testing.T) { eachTable(t, testSwap, testSwap) }

func testSwap[T mem.Float](t *testing.T, k *Kernels[T]) {
	kerneltest.EachLength(t, 2, func(v [][]T) {
		x, y := slices.Clone(v[0]), slices.Clone(v[1])
		k.Swap(v[0], v[1])
		if !slices.Equal(v[0], y) || !slices.Equal(v[1], x) {
			t.Fatalf("%d elements are not swapped", len(x))
		}
	})
}

func TestRotate(t *testing.T) { eachTable(t, testRotate, testRotate) }

func testRotate[T mem.Float](t *testing.T, k *Kernels[T]) {
	kerneltest.EachLength(t, 2, func(v [][]T) {
		var wantX, wantY []float64
		for i, x := range v[0] {
			turned := complex(float64(x), float64(v[1][i])) * complex(0.5, -0.75)
			wantX, wantY = append(wantX, real(turned)), append(wantY, imag(turned))
		}
		k.Rotate(v[0], v[1], 0.5, 0.75)
		if eps := 2 * kerneltest.Epsilon[T](); !allNear(v[0], wantX, eps) || !allNear(v[1], wantY, eps) {
			t.Fatalf("the rotation of %d elements is wrong", len(wantX))
		}
	})
}
