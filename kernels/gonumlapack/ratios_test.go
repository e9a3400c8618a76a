package gonumlapack

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"
)

// These tests hold hard matrices to the ratios of LAPACK's own tests (Working Note 41).
// No BLAS is registered, so the residuals come from gonum's products.

var long = flag.Bool("long", false, "take every kind of hard matrix up to n = 1000")

const (
	ulp = 0x1p-52
	// threshold is the strictest of LAPACK's, which are from 20 to 60.
	threshold = 20
)

var impl Implementation

// eachHard calls test for each kind of matrix at several orders.
func eachHard(t *testing.T, test func(t *testing.T, a *mat.Dense, symmetric bool)) {
	withoutThresholds(t)
	for _, k := range kinds {
		orders := []int{1, 2, 5, 18, 70}
		switch {
		case *long:
			orders = append(orders, 135, 203, 430, 1000)
		case !testing.Short():
			orders = append(orders, 135, 203)
		}
		for _, n := range orders {
			t.Run(fmt.Sprintf("%s/%d", k.name, n), func(t *testing.T) { test(t, k.make(n), k.symmetric) })
		}
	}
}

// shapes returns a square matrix, and parts of it that are a little and much taller or wider.
func shapes(a *mat.Dense) []mat.Matrix {
	n, _ := a.Dims()
	most, few := max(1, n*4/5), max(1, n/3)
	return []mat.Matrix{a, a.Slice(0, n, 0, most), a.Slice(0, most, 0, n), a.Slice(0, n, 0, few), a.Slice(0, few, 0, n)}
}

func norm(a mat.Matrix) float64 { return mat.DenseCopyOf(a).Norm(1) }

func times(a, b mat.Matrix) *mat.Dense {
	var product mat.Dense
	product.Mul(a, b)
	return &product
}

func distance(a, b mat.Matrix) float64 {
	var difference mat.Dense
	difference.Sub(a, b)
	return difference.Norm(1)
}

func identity(n int) *mat.Dense { return banded(constant(1), nil, nil)(n) }

// checkRatio holds an error to the threshold, in units of n·ulp·size.
func checkRatio(t *testing.T, what string, err, size float64, n int) {
	t.Helper()
	if err == 0 {
		return
	}
	if ratio := err / size / (float64(n) * ulp); !(ratio < threshold) {
		t.Errorf("%s: the ratio is %.3g", what, ratio)
	}
}

func checkProduct(t *testing.T, what string, a, left, right mat.Matrix) {
	t.Helper()
	m, n := a.Dims()
	checkRatio(t, fmt.Sprintf("%s of %d×%d", what, m, n), distance(a, times(left, right)), norm(a), max(m, n))
}

func checkOrthogonal(t *testing.T, what string, q mat.Matrix) {
	t.Helper()
	m, n := q.Dims()
	checkRatio(t, fmt.Sprintf("orthogonality of %s, %d×%d", what, m, n), distance(times(q.T(), q), identity(n)), 1, m)
}

func checkValues(t *testing.T, got, want []float64) {
	t.Helper()
	size := floats.Norm(want, math.Inf(1))
	checkRatio(t, "the values without vectors", floats.Distance(got, want, math.Inf(1)), size, len(want))
}

func scaledColumns(vectors *mat.Dense, values []float64) *mat.Dense {
	m, _ := vectors.Dims()
	var scaled mat.Dense
	scaled.Apply(func(_, j int, x float64) float64 { return x * values[j] }, vectors.Slice(0, m, 0, len(values)))
	return &scaled
}

func TestSymmetricEigenRatios(t *testing.T) {
	eachHard(t, func(t *testing.T, a *mat.Dense, symmetric bool) {
		// The other triangle of a general matrix must not count, so that makes a case of its own.
		ul, whole := blas.Upper, a
		if !symmetric {
			ul, whole = blas.Lower, part(a, func(i, j int) bool { return j < i })
			whole.Add(whole, upperPart(a.T()))
		}
		d := syev(impl, lapack.EVCompute, ul, a)
		if !d.ok || !slices.IsSorted(d.values) {
			t.Fatal("the values are missing, or out of order")
		}
		checkProduct(t, "V·Λ·Vᵀ", whole, scaledColumns(d.right, d.values), d.right.T())
		checkOrthogonal(t, "V", d.right)
		checkValues(t, syev(impl, lapack.EVNone, ul, a).values, d.values)
	})
}

func TestSVDRatios(t *testing.T) {
	eachHard(t, func(t *testing.T, square *mat.Dense, symmetric bool) {
		job := lapack.SVDStore
		if symmetric {
			job = lapack.SVDAll
		}
		for _, a := range shapes(square) {
			d := gesvd(impl, job, job, a)
			rising := slices.Clone(d.values)
			slices.Reverse(rising)
			if !d.ok || !slices.IsSorted(rising) || rising[0] < 0 {
				t.Fatal("the values are missing, negative or out of order")
			}
			_, n := a.Dims()
			checkProduct(t, "U·Σ·Vᵀ", a, scaledColumns(d.left, d.values), d.right.Slice(0, n, 0, len(d.values)).T())
			checkOrthogonal(t, "U", d.left)
			checkOrthogonal(t, "V", d.right)
			checkValues(t, gesvd(impl, lapack.SVDNone, lapack.SVDNone, a).values, d.values)
		}
	})
}

// Divide and conquer alone would give the small values only to the size of the largest's rounding errors.
func TestSmallSingularValuesKeepTheirDigits(t *testing.T) {
	a := banded(falling(1e-40), falling(1e-40), nil)(100)
	want := gesvd(gonum.Implementation{}, lapack.SVDNone, lapack.SVDNone, a).values
	for i, got := range gesvd(impl, lapack.SVDStore, lapack.SVDStore, a).values {
		if math.Abs(got/want[i]-1) > 1e-13 {
			t.Fatalf("value %d is %g, want %g", i, got, want[i])
		}
	}
}

// blockDiagonal returns the real matrix that has the values. With sign −1, it has their conjugates.
func blockDiagonal(d decomposition, sign float64) *mat.Dense {
	above := func(i, _ int) float64 { return sign * max(d.imaginary[i], 0) }
	below := func(i, n int) float64 { return -above(i, n) }
	return banded(func(i, _ int) float64 { return d.values[i] }, above, below)(len(d.values))
}

func checkLengths(t *testing.T, d decomposition, vectors *mat.Dense) {
	t.Helper()
	for j, im := range d.imaginary {
		parts := mat.Col(nil, j, vectors)
		if im > 0 {
			parts = append(parts, mat.Col(nil, j+1, vectors)...)
		}
		floats.Mul(parts, parts)
		if im >= 0 {
			// A plain sum of nearly equal squares would itself be off by more than the threshold.
			checkRatio(t, "the length of a vector", math.Abs(math.Sqrt(floats.SumCompensated(parts))-1), 1, 1)
		}
	}
}

func TestEigenRatios(t *testing.T) {
	eachHard(t, func(t *testing.T, a *mat.Dense, _ bool) {
		n, _ := a.Dims()
		d := geev(impl, lapack.LeftEVCompute, lapack.RightEVCompute, a)
		if !d.ok {
			t.Fatal("the values are missing")
		}
		right := distance(times(a, d.right), times(d.right, blockDiagonal(d, 1)))
		left := distance(times(a.T(), d.left), times(d.left, blockDiagonal(d, -1)))
		checkRatio(t, "A·V − V·Λ", right/norm(d.right), norm(a), n)
		checkRatio(t, "Aᵀ·U − U·Λᴴ", left/norm(d.left), norm(a), n)
		checkLengths(t, d, d.right)
		checkLengths(t, d, d.left)

		// Single values may be ill-conditioned, but their sum is not.
		alone := geev(impl, lapack.LeftEVNone, lapack.RightEVNone, a)
		checkRatio(t, "the trace", math.Abs(floats.Sum(alone.values)-a.Trace())/float64(n), norm(a), n)
	})
}

func TestQRRatios(t *testing.T) {
	eachHard(t, func(t *testing.T, square *mat.Dense, byLQ bool) {
		for _, a := range shapes(square) {
			q, r := qr(impl, a, byLQ)
			checkProduct(t, "Q·R", a, q, r)
			checkOrthogonal(t, "Q", q)
		}
	})
}

// A tall matrix is factorised in chunks, and may have to be rescaled in them.
func TestTallRatios(t *testing.T) {
	const m, n = 9001, 21
	for _, size := range []float64{1, 1e290, 1e-290} {
		a := random(1, m, n)
		a.SetCol(7, mat.Col(nil, 2, a))
		a.SetCol(11, make([]float64, m))
		a.Scale(size, a)
		for _, byLQ := range []bool{false, true} {
			q, r := qr(impl, a, byLQ)
			// The usual unit, m·ulp, would let a fault through at this height.
			checkRatio(t, "Q·R", distance(a, times(q, r)), norm(a), n)
			checkRatio(t, "Qᵀ·Q", distance(times(q.T(), q), identity(n)), 1, n)
		}
	}
}

func TestLeastSquaresRatios(t *testing.T) {
	eachHard(t, func(t *testing.T, square *mat.Dense, transposed bool) {
		for _, a := range shapes(square) {
			m, n := a.Dims()
			trans, op := blas.NoTrans, a
			if transposed {
				trans, op = blas.Trans, a.T()
			}
			rows, cols := op.Dims()
			b := times(op, random(6, cols, 2)) // so that the residual is small too
			x, xData, xStride := padded(random(7, max(m, n), 2))
			x.Copy(b)
			_, data, stride := padded(a)
			work := ample(a)
			if !impl.Dgels(trans, m, n, 2, data, stride, xData, xStride, work, len(work)) {
				continue
			}
			solution := x.Slice(0, cols, 0, 2)
			if size := norm(solution); size < 1e280 { // else the rank is not full
				checkRatio(t, "A·x − b", distance(times(op, solution), b)/max(size, 1), norm(op), max(rows, cols))
			}
		}
	})
}

func TestLURatios(t *testing.T) {
	eachHard(t, func(t *testing.T, square *mat.Dense, _ bool) {
		for _, a := range shapes(square) {
			packed, pivots, _ := getrf(impl, a)
			m, n := a.Dims()
			l := part(packed.Slice(0, m, 0, len(pivots)), func(i, j int) bool { return j < i })
			permuted := mat.DenseCopyOf(a)
			for i, pivot := range pivots {
				l.Set(i, i, 1)
				row := mat.Row(nil, i, permuted)
				permuted.SetRow(i, permuted.RawRowView(pivot))
				permuted.SetRow(pivot, row)
			}
			checkProduct(t, "L·U", permuted, l, upperPart(packed.Slice(0, len(pivots), 0, n)))
		}
	})
}

// checkInverse also holds an estimate of the condition to the inverse, where that has any right digits.
// The method is blind to a few matrices, such as the one with no diagonal, and may then be as low as it is in gonum.
func checkInverse(t *testing.T, a, inverse mat.Matrix, rconds [2]float64) {
	t.Helper()
	rcond, gonums := rconds[0], rconds[1]
	n, _ := a.Dims()
	condition := norm(a) * norm(inverse)
	if !(condition < 1e280) {
		if rcond > ulp {
			t.Errorf("the inverse is not finite, but the estimate is %g", 1/rcond)
		}
		return
	}
	checkRatio(t, "A⁻¹·A − I", distance(times(inverse, a), identity(n)), condition, n)
	least := min(condition/threshold, 0.999/gonums)
	if condition < 1e12 && !(1/rcond > least && 1/rcond < 1.001*condition) {
		t.Errorf("the condition is %g, but its estimate %g", condition, 1/rcond)
	}
}

func oursAndGonums(estimate func(lapack.Float64) float64) [2]float64 {
	return [2]float64{estimate(impl), estimate(gonum.Implementation{})}
}

func TestInverseRatios(t *testing.T) {
	eachHard(t, func(t *testing.T, a *mat.Dense, _ bool) {
		n, _ := a.Dims()
		packed, pivots, ok := getrf(impl, a)
		if !ok {
			return
		}
		f, work := packed.RawMatrix(), ample(a)
		rconds := oursAndGonums(func(l lapack.Float64) float64 {
			return l.Dgecon(lapack.MaxColumnSum, n, f.Data, f.Stride, norm(a), work, make([]int, n))
		})
		if rconds[0] > 1e-200 {
			for trans, op := range map[blas.Transpose]mat.Matrix{blas.NoTrans: a, blas.Trans: a.T()} {
				for _, count := range []int{1, 3, 70} {
					b := times(op, random(6, n, count))
					x, xData, xStride := padded(b)
					impl.Dgetrs(trans, n, count, f.Data, f.Stride, pivots, xData, xStride)
					checkRatio(t, "A·x − b", distance(times(op, x), b)/norm(x), norm(op), n)
				}
			}
		}
		impl.Dgetri(n, f.Data, f.Stride, pivots, work, len(work))
		checkInverse(t, a, packed, rconds)
	})
}

func TestCholeskyRatios(t *testing.T) {
	eachHard(t, func(t *testing.T, a *mat.Dense, symmetric bool) {
		n, _ := a.Dims()
		if !symmetric || norm(a) == 0 {
			return
		}
		// This is barely definite.
		shift := 1e-9*norm(a) - syev(impl, lapack.EVNone, blas.Upper, a).values[0]
		a.Apply(func(i, j int, x float64) float64 { return x + shift*indicator(i == j) }, a)
		for _, ul := range []blas.Uplo{blas.Upper, blas.Lower} {
			packed, data, stride := padded(a)
			stored := mat.Matrix(packed)
			if ul == blas.Lower {
				stored = packed.T()
			}
			if !impl.Dpotrf(ul, n, data, stride) {
				t.Fatal("the matrix counts as indefinite")
			}
			u := upperPart(stored)
			checkProduct(t, "Uᵀ·U", a, u.T(), u)
			rconds := oursAndGonums(func(l lapack.Float64) float64 {
				return l.Dpocon(ul, n, data, stride, norm(a), ample(a), make([]int, n))
			})
			impl.Dpotri(ul, n, data, stride)
			inverse := part(stored.T(), func(i, j int) bool { return j < i })
			inverse.Add(inverse, upperPart(stored))
			checkInverse(t, a, inverse, rconds)
			below := func(i, j int) bool { return j < i }
			if !mat.Equal(part(stored, below), part(a, below)) {
				t.Error("the other triangle has changed")
			}
		}
	})
}
