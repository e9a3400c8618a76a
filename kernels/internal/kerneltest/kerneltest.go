// Package kerneltest runs a test on every instruction set and on every tail of a vector.
package kerneltest

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/internal/guard"
	"github.com/quern/quern/kernels/internal/mem"
)

var onlySet = flag.String("isa", "", "test this instruction set alone, and fail unless dispatch chose it")

// EachSet runs a test on every instruction set, and reports those that it has to skip.
func EachSet(t *testing.T, test func(*testing.T, cpu.Set)) {
	if *onlySet != "" && *onlySet != cpu.Chosen.String() {
		t.Fatalf("dispatch chose %s, want %s", cpu.Chosen, *onlySet)
	}
	for set := range cpu.Sets {
		if *onlySet != "" && set != cpu.Chosen {
			continue
		}
		t.Run(set.String(), func(t *testing.T) {
			if !slices.Contains(cpu.Runnable, set) {
				t.Skipf("this CPU or build cannot run %s", set)
			}
			test(t, set)
		})
	}
}

// EachLength offers so many random vectors of every short length, against each edge of a guarded page.
func EachLength[T mem.Float](t *testing.T, vectors int, test func(x [][]T)) {
	const longest = 150
	rng := NewRand()
	for _, edge := range []guard.Edge{guard.Start, guard.End} {
		pages, stride := guard.Rows[T](t, vectors, longest, edge)
		for n := 1; n <= longest; n++ {
			start := 0
			if edge == guard.End {
				start = longest - n
			}
			x := make([][]T, vectors)
			for i := range x {
				x[i] = Randomize(rng, pages[i*stride+start:][:n:n])
			}
			test(x)
		}
	}
}

// NewRand returns the same generator every time.
func NewRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// Randomize fills x with numbers from −1 to 1, and returns it.
func Randomize[T mem.Float](rng *rand.Rand, x []T) []T {
	for i := range x {
		x[i] = T(2*rng.Float64() - 1)
	}
	return x
}

// Epsilon returns the distance from 1 to the next number.
func Epsilon[T mem.Float]() float64 {
	single, double := float32(0x1p-23), 0x1p-52
	return float64(*mem.Pick[T](&single, &double))
}

// SmallestNormal returns the least positive number that has all its digits.
func SmallestNormal[T mem.Float]() float64 {
	single, double := float32(0x1p-126), 0x1p-1022
	return float64(*mem.Pick[T](&single, &double))
}

// NaN returns one of type T.
func NaN[T mem.Float]() T { return T(math.NaN()) }

// Near reports whether got is within the tolerance of want.
func Near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

// Sigmoid is the reference for the kernels of that name.
func Sigmoid(x float64) float64 {
	if x < 0 {
		return math.Exp(x) / (1 + math.Exp(x))
	}
	return 1 / (1 + math.Exp(-x))
}

// GELU is the reference for the kernels of that name.
func GELU(x float64) float64 {
	if x < -40 {
		return 0
	}
	if !(x < -1) {
		return x * (math.Erfc(-x/math.Sqrt2) / 2)
	}
	// Erfc would magnify the rounding of its argument, so this is Laplace's continued fraction.
	fraction := -x
	for n := math.Ceil(30 + 400/(x*x)); n > 0; n-- {
		fraction = n/fraction - x
	}
	square := x * x
	bell := math.Exp(-square/2) * (1 - math.FMA(x, x, -square)/2)
	return x / fraction / math.Sqrt(2*math.Pi) * bell
}

// GELUSlope is its derivative.
func GELUSlope(x float64) float64 {
	return math.Erfc(-x/math.Sqrt2)/2 + x*math.Exp(-x*x/2)/math.Sqrt(2*math.Pi)
}

// SiLU is the reference for the kernels of that name.
func SiLU(x float64) float64 {
	if math.IsInf(x, -1) {
		return 0
	}
	return x * Sigmoid(x)
}

// SiLUSlope is its derivative.
func SiLUSlope(x float64) float64 { return Sigmoid(x) * (1 + x*Sigmoid(-x)) }
