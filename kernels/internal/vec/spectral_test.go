package vec

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/kerneltest"
)

func TestReflect(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T, set cpu.Set) {
		const tau = 1.25
		v := [3]float64{1, 0.5, -0.25}
		kerneltest.EachLength(t, 3, func(rows [][]float64) {
			var want [3][]float64
			for j := range rows[0] {
				for i := range want {
					x := rows[i][j]
					for l := range v {
						x -= tau * v[i] * v[l] * rows[l][j]
					}
					want[i] = append(want[i], x)
				}
			}
			For[float64](set).Reflect(rows[0], rows[1], rows[2], v[1], v[2], tau)
			for i := range want {
				if !allNear(rows[i], want[i], 2e-15) {
					t.Fatalf("row %d of %d elements is wrong", i, len(want[i]))
				}
			}
		})
	})
}

func TestRotateStrip(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T, set cpu.Set) {
		const rows = 9
		k, rng := For[float64](set), kerneltest.NewRand()
		width := k.StripWidth()
		for first := range rows {
			for last := range rows {
				step := cmp.Compare(last, first)
				strip := kerneltest.Randomize(rng, make([]float64, rows*width))
				want := slices.Clone(strip)
				var rotations []float64
				for i := first; i != last; i += step {
					sin, cos := math.Sincos(7 * rng.Float64())
					rotations = append(rotations, cos, sin)
					x, y := want[i*width:], want[(i+step)*width:]
					for j := range width {
						x[j], y[j] = cos*x[j]+sin*y[j], cos*y[j]-sin*x[j]
					}
				}
				k.RotateStrip(strip, first, step, rotations)
				if !allNear(strip, want, 2e-15) {
					t.Fatalf("the rotations from row %d to row %d are wrong", first, last)
				}
			}
		}
	})
}

func TestPoles(t *testing.T) {
	kerneltest.EachSet(t, func(t *testing.T, set cpu.Set) {
		k := For[float64](set)
		// The poles are the squares of d, and the root 2² + ½.
		root, pole := Point[float64]{2, 1, 2, 0.5}, Point[float64]{3, 1, 3, 0}
		kerneltest.EachLength(t, 4, func(v [][]float64) {
			d, z, quotients, products := v[0], v[1], v[2], v[3]
			var value, derivative float64
			var wantQuotients, wantProducts []float64
			for i, x := range d {
				value += z[i] * z[i] / (x*x - 4.5)
				derivative += z[i] * z[i] / (x*x - 4.5) / (x*x - 4.5)
				wantQuotients = append(wantQuotients, z[i]/(x*x-4.5))
				wantProducts = append(wantProducts, products[i]*(x*x-4.5)/(x*x-9))
			}
			gotValue, gotDerivative := k.PoleSums(d, z, root)
			got := []float64{gotValue, gotDerivative, k.PoleQuotients(quotients, d, z, root)}
			k.PoleRatios(products, d, root, pole)
			if want := []float64{value, derivative, derivative}; !allNear(got, want, 1e-15*float64(len(d))) {
				t.Fatalf("the sums over %d poles are %v, want %v", len(d), got, want)
			}
			if !allNear(quotients, wantQuotients, 1e-15) || !allNear(products, wantProducts, 1e-15) {
				t.Fatalf("the quotients or ratios of %d poles are wrong", len(d))
			}
			// Lanes beyond the end must not divide zero by zero.
			if value, _ := k.PoleSums(d, z, Point[float64]{Offset: 1}); math.IsNaN(value) {
				t.Fatalf("%d poles give NaN at the origin", len(d))
			}
		})
	})
}
