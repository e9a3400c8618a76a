// Package differential tests that the drop-in is never less right than gonum. Both run each routine on structured
// matrices in mixed units, and each value is judged by its own error from a reference with twice the digits.
package differential

import (
	"flag"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas/blas64"
	blasgonum "gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/quern/quern/kernels/gonumblas"
)

var (
	seed   = flag.Uint64("seed", 1, "the first seed")
	rounds = flag.Int("rounds", 1, "how many seeds to try")
)

// tolerated is how many times gonum's error a value may have.
const tolerated = 300

// Each side solves these multiples of a problem, which round differently. Where a value hangs on a cancellation, its
// error varies among them by many orders, in gonum too. So the drop-in's median error is held to gonum's largest.
var multiples = []float64{1, 1.1, 0.7, 1.3, 0.9}

func useGonum() {
	blas64.Use(blasgonum.Implementation{})
	lapack64.Use(gonum.Implementation{})
}

// A problem is a structure in some units, at some size.
type problem struct {
	structure
	scaling
	rng    *rand.Rand
	order  int
	spread float64
}

// orders lie on both sides of the sizes at which a routine leaves gonum or changes its method.
var (
	smallOrders = []int{
		1, 2, 3, 4, 7, 8, 9, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21, 23, 24, 27, 28, 31, 32, 33, 36, 40, 48, 49,
	}
	largeOrders = []int{55, 56, 64, 65, 95, 96, 128, 129, 159, 161, 193}
)

// The shares of the problems in which the drop-in may lose some value. No factorisation bounds each small value's own
// error. So on matrices with zeros or equal elements each order of the work loses a few that another keeps.
const never, rarely = 0, 0.04

// eachProblem crosses the structures with the scalings. Each problem gets a small order, but for a few.
func eachProblem(t *testing.T, mayLose float64, test func(*verdict, problem)) {
	const largeEach = 17
	defer useGonum()
	var losses []string
	var all, wins int
	for round := range uint64(*rounds) {
		for i := range len(structures) * len(scalings) {
			if testing.Short() && i%7 != 0 {
				continue
			}
			p := problem{structure: structures[i/len(scalings)], scaling: scalings[i%len(scalings)]}
			p.rng = rand.New(rand.NewPCG(*seed+round, uint64(i)))
			p.order = oneOf(p.rng, smallOrders...)
			if i%largeEach == int(*seed+round)%largeEach && !testing.Short() {
				p.order = largeOrders[(i/largeEach+int(round))%len(largeOrders)]
			}
			p.spread = math.Pow(10, 2+10*p.rng.Float64())
			name := fmt.Sprintf("%d/%s/%s/%d", *seed+round, p.structure.name, p.scaling.name, p.order)
			t.Run(name, func(t *testing.T) {
				useGonum()
				v := verdict{T: t}
				test(&v, p)
				if len(v.losses) > 0 {
					losses = append(losses, t.Name()+": "+strings.Join(v.losses, "\n\t"))
				}
				all++
				wins += int(indicator(v.wins))
			})
		}
	}
	t.Logf("of %d problems, gonum loses a value in %d, and the drop-in in %d\n%s",
		all, wins, len(losses), strings.Join(losses, "\n"))
	if float64(len(losses)) > math.Ceil(mayLose*float64(all)) {
		t.Errorf("the drop-in may lose a value in only %g%% of the problems", 100*mayLose)
	}
}

func oneOf[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// sides are the powers of their units by which rows and columns are multiplied.
type sides struct{ rows, cols float64 }

var (
	onRows       = sides{1, 0}
	onColumns    = sides{0, 1}
	onBoth       = sides{1, 1}
	asSimilarity = sides{1, -1}
)

// matrix returns the first rows and columns of the problem's structure, in its units on one of the given sides.
func (p problem) matrix(rows, cols int, choices ...sides) *mat.Dense {
	a, on := p.make(p.rng, max(rows, cols)), oneOf(p.rng, choices...)
	rowUnits, colUnits := p.units(rows), p.units(cols)
	if rows == cols {
		colUnits = rowUnits
	}
	return filled(rows, cols, func(i, j int) float64 {
		return a.At(i, j) * (math.Pow(rowUnits[i], on.rows) * math.Pow(colUnits[j], on.cols))
	})
}

func (p problem) units(n int) []float64 {
	return filled(1, n, func(_, i int) float64 { return p.unit(p.rng, i, n, p.spread) }).RawRowView(0)
}

// A routine gives some values of a matrix through gonum's packages, or nil if it fails.
type routine[T float64 | complex128] func(a *mat.Dense) []T

// Multiplying a matrix by c multiplies a routine's values by c to the power of its degree.
const (
	likeTheMatrix     = 1
	likeItsRoot       = 0.5
	likeItsInverse    = -1
	withoutDimensions = 0
)

// errorsOf returns each value's errors on the multiples in rising order, or nil if the routine fails on one.
func errorsOf[T float64 | complex128](a *mat.Dense, degree float64, want []T, run routine[T]) [][]float64 {
	misses := make([][]float64, len(want))
	for _, c := range multiples {
		var multiple mat.Dense
		multiple.Scale(c, a)
		got := run(&multiple)
		if got == nil {
			return nil
		}
		for i := range want {
			miss := cmplx.Abs(asComplex(got[i])/complex(math.Pow(c, degree), 0) - asComplex(want[i]))
			if math.IsNaN(miss) {
				miss = math.Inf(1)
			}
			misses[i] = append(misses[i], miss)
		}
	}
	for _, each := range misses {
		slices.Sort(each)
	}
	return misses
}

// firstLoss returns a value that one side has a few digits of, and in which the other is far worse, or −1.
func firstLoss(sizes []float64, worse, better [][]float64) int {
	for i, size := range sizes {
		allowed := tolerated * max(slices.Max(better[i]), 0x1p-52*size, 0x1p-1022)
		if allowed < size && worse[i][len(multiples)/2] > allowed {
			return i
		}
	}
	return -1
}

// A verdict is what the values of one problem have shown.
type verdict struct {
	*testing.T
	losses []string // of the drop-in
	wins   bool
}

// judge compares the errors that the drop-in and gonum have in each value.
func judge[T float64 | complex128](v *verdict, name string, a *mat.Dense, degree float64, want []T, run routine[T]) {
	v.Helper()
	theirs := func() [][]float64 {
		defer func() { _ = recover() }() // gonum's Dgeev can panic
		return errorsOf(a, degree, want, run)
	}()
	if theirs == nil {
		return
	}
	gonumblas.Use()
	defer useGonum()
	ours := errorsOf(a, degree, want, run)
	if ours == nil {
		v.Errorf("%s fails, but not in gonum", name)
		return
	}
	sizes := make([]float64, len(want))
	for i, value := range want {
		sizes[i] = cmplx.Abs(asComplex(value))
	}
	v.wins = v.wins || firstLoss(sizes, theirs, ours) >= 0
	if i := firstLoss(sizes, ours, theirs); i >= 0 {
		v.losses = append(v.losses, fmt.Sprintf("%s: value %d, %.6g, is off by %.0e, and in gonum by %.0e",
			name, i, want[i], ours[i], theirs[i]))
	}
	worst := max(slices.Max(slices.Concat(theirs...)), 0x1p-52*slices.Max(sizes))
	if miss := slices.Max(slices.Concat(ours...)); degree == likeTheMatrix && miss > tolerated*worst {
		v.Errorf("%s: the largest error is %.0e, and in gonum %.0e", name, miss, worst)
	}
}

func asComplex[T float64 | complex128](x T) complex128 {
	if re, ok := any(x).(float64); ok {
		return complex(re, 0)
	}
	return any(x).(complex128)
}
