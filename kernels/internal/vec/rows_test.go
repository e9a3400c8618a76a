package vec

import (
	"testing"

	"github.com/quern/quern/internal/guard"
	"github.com/quern/quern/kernels/internal/kerneltest"
	"github.com/quern/quern/kernels/internal/mem"
)

func TestRows(t *testing.T) { eachTable(t, testRows, testRows) }

func testRows[T mem.Float](t *testing.T, k *Kernels[T]) {
	const count, longest = 10, 150
	rng := kerneltest.NewRand()
	pages, stride := guard.Rows[T](t, count, longest, guard.End)
	for i := range count {
		kerneltest.Randomize(rng, pages[i*stride:][:longest])
	}
	factors := kerneltest.Randomize(rng, make([]T, 2*count))
	kerneltest.EachLength(t, 2, func(v [][]T) {
		checkRows(t, k, v[0], v[1], pages[longest-len(v[0]):], stride, factors)
	})

	const long = LongestSweep + 37
	random := func(n int) []T { return kerneltest.Randomize(rng, make([]T, n)) }
	checkRows(t, k, random(long), random(long), random(11*long), long, random(2*11))
}

// checkRows takes every other one of the factors.
func checkRows[T mem.Float](t *testing.T, k *Kernels[T], x, y, rows []T, stride int, factors []T) {
	n, count := len(x), len(factors)/2
	tolerance := 4 * kerneltest.Epsilon[T]() * float64(n+count)
	wantDots := make([]float64, count)
	added := func(count, step int, alpha, gain float64) []float64 {
		sums := make([]float64, n)
		for j := range sums {
			for i := range count {
				sums[j] += float64(factors[i*step]) * float64(rows[i*stride+j])
			}
			sums[j] = gain * (float64(y[j]) + alpha*sums[j])
		}
		return sums
	}
	for i := range wantDots {
		for j := range x {
			wantDots[i] += float64(x[j]) * float64(rows[i*stride+j])
		}
	}

	dots := make([]T, count)
	k.DotRows(dots, rows, stride, x)
	if !allNear(dots, wantDots, tolerance) {
		t.Fatalf("DotRows of %d elements gives %v, want %v", n, dots, wantDots)
	}
	for _, count := range []int{0, count} {
		want := added(count, 2, -0.5, 0.25)
		k.AddRows(y, rows, stride, Factors[T]{&factors[0], 2, count}, -0.5, 0.25)
		if !allNear(y, want, 4*kerneltest.Epsilon[T]()*float64(count)) {
			t.Fatalf("AddRows is wrong for %d rows of %d elements", count, n)
		}
	}
	for i, both := range []func(x, y, rows []T, stride int, factors, dots *[GroupRows]T){
		k.DotAndAddRows, k.DotAndAddEarlier,
	} {
		want := added(GroupRows, 1, 1, 1)
		var group [GroupRows]T
		both(x, y, rows, stride, (*[GroupRows]T)(factors), &group)
		dotted := wantDots[i*GroupRows:][:GroupRows]
		if !allNear(y, want, 16*kerneltest.Epsilon[T]()) || !allNear(group[:], dotted, tolerance) {
			t.Fatalf("adding and dotting group %d is wrong for %d elements", i, n)
		}
	}
}
