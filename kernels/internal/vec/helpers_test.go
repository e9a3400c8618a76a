package vec

import (
	"slices"
	"testing"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/kerneltest"
	"github.com/quern/quern/kernels/internal/mem"
)

// eachSingle runs a test on every instruction set's float32 kernels.
func eachSingle(t *testing.T, test func(*testing.T, *Kernels[float32])) {
	kerneltest.EachSet(t, func(t *testing.T, set cpu.Set) { test(t, For[float32](set)) })
}

// eachTable runs the two instantiations of a test on every instruction set.
func eachTable(t *testing.T, single func(*testing.T, *Kernels[float32]), double func(*testing.T, *Kernels[float64])) {
	kerneltest.EachSet(t, func(t *testing.T, set cpu.Set) {
		t.Run("float32", func(t *testing.T) { single(t, For[float32](set)) })
		t.Run("float64", func(t *testing.T) { double(t, For[float64](set)) })
	})
}

func allNear[G, W mem.Float](got []G, want []W, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(g G, w W) bool {
		return kerneltest.Near(float64(g), float64(w), tolerance)
	})
}
