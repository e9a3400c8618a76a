package kernels

import (
	"fmt"
	"math"
	"testing"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/kerneltest"
)

// eachRowCase offers matrices with gaps and without. The large ones are cut into tasks, by rows and by columns.
func eachRowCase[T Float](t *testing.T, test func(what string, allocate allocator[T], src Matrix[T])) {
	t.Cleanup(pool.Pretend(3))
	rng := kerneltest.NewRand()
	shapes := [][2]int{{0, 5}, {5, 0}, {1, 1}, {7, 33}}
	if !testing.Short() {
		shapes = append(shapes, [2]int{2, 300_001}, [2]int{9001, 31})
	}
	for _, s := range shapes {
		for _, allocate := range []allocator[T]{ragged[T](rng), dense[T]} {
			test(fmt.Sprint(s), allocate, allocate.random(rng, s[0], s[1], false))
		}
	}
}

// expectRows is the rows of m after f has changed each, to within 8 times so many units in the last place of 1.
func expectRows[T Float](m Matrix[T], units float64, f func(i int, row []float64)) expectation {
	want := expectation{widen(m), widen(m)}
	for i, row := range want.value {
		f(i, row)
		for j := range row {
			want.magnitude[i][j] = units
		}
	}
	return want
}

// sumOf adds up by halves, which keeps the rounding of a long row small.
func sumOf(row []float64, term func(float64) float64) float64 {
	switch len(row) {
	case 0:
		return 0
	case 1:
		return term(row[0])
	default:
		return sumOf(row[:len(row)/2], term) + sumOf(row[len(row)/2:], term)
	}
}

func TestActivate(t *testing.T) { eachEngine(t, testActivate, testActivate) }

func testActivate[T Float](t *testing.T, e Engine[T]) {
	eachRowCase(t, func(what string, allocate allocator[T], src Matrix[T]) {
		for f, exact := range exactActivations {
			if len(src.Data) > 1000 && f != Linear && f != GELU {
				continue
			}
			want := expectRows(src, 1, func(_ int, row []float64) {
				for j, x := range row {
					row[j] = exact.of(x)
				}
			})
			dst, inPlace := allocate(src.Rows, src.Cols), allocate.clone(src)
			e.Activate(dst, src, f)
			e.Activate(inPlace, inPlace, f)
			compare(t, what+f.String(), dst, want)
			compare(t, what+f.String()+" in place", inPlace, want)
			if dst.Cols > 0 {
				checkGaps(t, what, dst)
			}
		}
	})
}

func TestSoftmaxRows(t *testing.T) { eachEngine(t, testSoftmaxRows, testSoftmaxRows) }

func testSoftmaxRows[T Float](t *testing.T, e Engine[T]) {
	eachRowCase(t, func(what string, allocate allocator[T], src Matrix[T]) {
		e.routines().scaleMatrix(&src, 30)
		dst := allocate(src.Rows, src.Cols)
		e.SoftmaxRows(dst, src)
		for i, row := range widen(src) {
			top := math.Inf(-1)
			for _, x := range row {
				top = max(top, x)
			}
			sum := sumOf(row, func(x float64) float64 { return math.Exp(x - top) })
			for j, x := range row {
				want := math.Exp(x-top) / sum
				ulp := math.Exp2(math.Floor(math.Log2(want))) * kerneltest.Epsilon[T]()
				bound := 16 + top - x + float64(min(len(row), 1024))/8
				if got := float64(dst.At(i, j)); !kerneltest.Near(got, want, bound*ulp) {
					t.Fatalf("%s: element (%d, %d) is %g, want %g", what, i, j, got, want)
				}
			}
		}
	})
}

func TestLayerNorm(t *testing.T) { eachEngine(t, testLayerNorm, testLayerNorm) }

func testLayerNorm[T Float](t *testing.T, e Engine[T]) {
	rng := kerneltest.NewRand()
	eachRowCase(t, func(what string, allocate allocator[T], src Matrix[T]) {
		const epsilon = 0.01
		gain, bias := kerneltest.Randomize(rng, make([]T, src.Cols)), kerneltest.Randomize(rng, make([]T, src.Cols))
		for _, residual := range []Matrix[T]{{}, allocate.random(rng, src.Rows, src.Cols, false)} {
			want := expectRows(src, 16, func(i int, row []float64) {
				for j := range residual.Cols {
					row[j] += float64(residual.At(i, j))
				}
				mean := sumOf(row, func(x float64) float64 { return x }) / float64(len(row))
				variance := sumOf(row, func(x float64) float64 { return (x - mean) * (x - mean) }) / float64(len(row))
				for j, x := range row {
					row[j] = (x-mean)/math.Sqrt(variance+epsilon)*float64(gain[j]) + float64(bias[j])
				}
			})
			dst := residual // in place
			if residual.Rows == 0 {
				dst = allocate(src.Rows, src.Cols)
			}
			e.LayerNorm(dst, src, residual, gain, bias, epsilon)
			compare(t, what, dst, want)
		}
	})
}
