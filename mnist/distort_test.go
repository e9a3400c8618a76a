package mnist

import (
	"math"
	"slices"
	"testing"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
)

// On a ramp, a pixel's value tells how far it was moved sideways.
func TestDistortions(t *testing.T) {
	defer pool.Pretend(5)()
	const width, height, count, slope = 29, 27, 2003, 8
	ramp := Images{Width: width, Height: height}
	for at := range width * height {
		ramp.Pixels = append(ramp.Pixels, byte(at%width*slope))
	}
	distort := func(threads, step int, strength float64) kernels.Matrix[float32] {
		dst := kernels.NewMatrix[float32](count, width*height)
		d := NewDistorter(Scaled{ramp, slope}, 1)
		d.Threads = threads
		d.Fill(dst, make([]int, count), step, strength)
		return dst
	}
	for at, got := range distort(1, 0, 0).Row(count - 1) {
		if math.Abs(float64(got)-float64(at%width)) > 1e-4 {
			t.Fatalf("at strength 0, pixel %d is %g", at, got)
		}
	}
	moved := distort(1, 3, 1)
	differsByThreads := !slices.Equal(moved.Data, distort(5, 3, 1).Data)
	differsByStep := !slices.Equal(moved.Row(0), distort(1, 4, 1).Row(0))
	differsByRow := !slices.Equal(moved.Row(0), moved.Row(imagesPerTask))
	if differsByThreads || !differsByStep || !differsByRow {
		t.Error("distortions must differ by step and row, and not by the threads")
	}
	var squares float64
	for i := range count {
		squares += math.Pow(float64(moved.At(i, width*height/2))-width/2, 2)
	}
	got := math.Sqrt(squares / count)
	// The centre feels only the shift and the elastic field.
	want := math.Hypot(shift*width, elastic*math.Sqrt(width*height))
	if math.Abs(got-want) > 0.06*want {
		t.Errorf("the centre moves by %.2f pixels, want %.2f", got, want)
	}
}
