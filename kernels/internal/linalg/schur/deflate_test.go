package schur

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/linalg"
)

// closePairs returns a Schur form of two complex pairs that are nearly the same, in blocks that are far from normal.
func closePairs(rng *rand.Rand) []float64 {
	size := func(decades float64) float64 { return rng.NormFloat64() * math.Pow(10, decades*rng.Float64()) }
	re, shift, upper, lower := size(0), size(-12), math.Abs(size(8)), math.Abs(size(8))
	return []float64{
		re, upper, size(8), size(8),
		-1 / upper, re, size(8), size(8),
		0, 0, re + shift, lower,
		0, 0, -1 / lower, re + shift,
	}
}

func TestASwapKeepsTheMatrixOrIsRefused(t *testing.T) {
	const n = 4
	rng := rand.New(rand.NewPCG(1, 2))
	refused := 0
	for range 20_000 {
		before := closePairs(rng)
		f := form{h: kernels.View(n, n, slices.Clone(before)), basis: kernels.NewMatrix[float64](n, n)}
		linalg.SetIdentity(f.basis)
		if !f.swap(0, 2, 2) {
			refused++
		}
		for at, want := range before {
			var got float64 // of basisᵀ·h·basis
			for term := range n * n {
				got += f.basis.At(term/n, at/n) * f.at(term/n, term%n) * f.basis.At(term%n, at%n)
			}
			if !(math.Abs(got-want) <= 50*ulp*vectors.LargestMagnitude(before)) {
				t.Fatalf("element %d of %g has become %g", at, before, got)
			}
		}
	}
	if refused == 0 {
		t.Error("no swap was hard enough to be refused")
	}
}
