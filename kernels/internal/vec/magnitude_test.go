package vec

import (
	"math"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
	"github.com/quern/quern/kernels/internal/mem"
)

func TestMagnitudes(t *testing.T) { eachTable(t, testMagnitudes, testMagnitudes) }

func testMagnitudes[T mem.Float](t *testing.T, k *Kernels[T]) {
	kerneltest.EachLength(t, 2, func(v [][]T) {
		x, sums := v[0], v[1]
		var total, top float64
		want := make([]float64, len(x))
		for i := range x {
			size := math.Abs(float64(x[i]))
			total += size
			top = max(top, size)
			want[i] = float64(sums[i]) + size
		}
		totals := []T{k.SumMagnitudes(x), k.AddMagnitudes(sums, x)}
		eps := kerneltest.Epsilon[T]()
		if !allNear(totals, []float64{total, total}, 8*eps*total) || !allNear(sums, want, eps) {
			t.Fatalf("the magnitudes of %d elements add up to %v, want %g", len(x), totals, total)
		}
		if got := k.LargestMagnitude(x); float64(got) != top {
			t.Fatalf("the largest of %d magnitudes is %g, want %g", len(x), got, top)
		}
		for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
			x[len(x)/3] = T(bad)
			if got := k.LargestMagnitude(x); got == got {
				t.Fatalf("%g among %d elements gives %g, want NaN", bad, len(x), got)
			}
		}
	})
}

func TestArgLargest(t *testing.T) { eachTable(t, testArgLargest, testArgLargest) }

func testArgLargest[T mem.Float](t *testing.T, k *Kernels[T]) {
	nan, inf := kerneltest.NaN[T](), T(math.Inf(1))
	for _, c := range []struct {
		set  map[int]T
		want int
	}{
		{nil, 0},
		{map[int]T{999: 1}, 999},
		{map[int]T{3: 1, 300: -2, 301: 2, 900: 2}, 300},
		{map[int]T{5: nan, 700: 1}, 700},
		{map[int]T{0: nan, 700: 1}, 0},
		{map[int]T{9: 1, 600: -inf, 700: inf}, 600},
	} {
		x := make([]T, 1000)
		for i, v := range c.set {
			x[i] = v
		}
		if got := k.ArgLargest(x); got != c.want {
			t.Errorf("among zeros and %v, the largest is at %d, want %d", c.set, got, c.want)
		}
	}
}
