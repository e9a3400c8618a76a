package mem

import (
	"testing"
	"unsafe"
)

func TestPickGoesByTypeAndNotBySize(t *testing.T) {
	single, double := new(float32), new(float64)
	if Pick[float32](single, double) != single || Pick[float64](single, double) != double {
		t.Error("a float did not get its own value")
	}
	defer func() {
		if recover() == nil {
			t.Error("complex64 was given float64's value")
		}
	}()
	Pick[complex64](single, double)
}

func TestLoansAreAlignedAndApart(t *testing.T) {
	const large = 1 << 20
	for _, n := range []int{1000, 3, 5000, large} {
		first, second := Borrow[float64](n), Borrow[float64](n)
		if len(first.Data) != n || uintptr(unsafe.Pointer(&first.Data[0]))%cacheLine != 0 {
			t.Errorf("asked for %d elements, and got %d at %p", n, len(first.Data), first.Data)
		}
		if Cross(first.Data, second.Data) {
			t.Errorf("two loans of %d elements share memory", n)
		}
		first.Return()
		second.Return()
	}
	small := Borrow[float64](1)
	if cap(small.Data) >= large {
		t.Error("a small loan keeps a large one alive")
	}
}

func TestCross(t *testing.T) {
	x := make([]float32, 4)
	if !Cross(x[:2], x[1:]) || !Cross(x[1:], x[:2]) || Cross(x[:2], x[2:]) || Cross(x[2:], x[:2]) {
		t.Error("slices cross exactly when they have an element in common")
	}
}

func TestArenaKeepsVectorsApart(t *testing.T) {
	var arena Arena[float64]
	defer arena.Release()
	var vectors [][]float64
	for _, n := range []int{3, 5000, 1, 5000, 20000, 8190, 7} {
		v := arena.Vector(n)
		if len(v) != n || Distance(nil, v)%uintptr(PerLine[float64]()) != 0 {
			t.Errorf("a vector of %d has %d elements, or starts inside a cache line", n, len(v))
		}
		for _, earlier := range vectors {
			if Cross(v, earlier) {
				t.Errorf("vectors of %d and %d share memory", n, len(earlier))
			}
		}
		vectors = append(vectors, v)
	}
}
