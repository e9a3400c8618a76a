package gonumlapack

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/quern/quern/internal/pool"
)

func flatten(outputs ...mat.Matrix) (all []float64) {
	for _, m := range outputs {
		all = append(all, mat.DenseCopyOf(m).RawMatrix().Data...)
	}
	return all
}

func (d decomposition) flatten() []float64 {
	return slices.Concat(d.values, d.imaginary, flatten(d.left, d.right))
}

// spectra and factorisations return all the numbers that some routines give for a matrix, made square if need be.
var spectra = map[string]func(lapack.Float64, *mat.Dense) decomposition{
	"Dsyev, upper": func(l lapack.Float64, a *mat.Dense) decomposition {
		return syev(l, lapack.EVCompute, blas.Upper, square(a))
	},
	"Dsyev, lower": func(l lapack.Float64, a *mat.Dense) decomposition {
		return syev(l, lapack.EVCompute, blas.Lower, square(a))
	},
	"Dgesvd": func(l lapack.Float64, a *mat.Dense) decomposition {
		return gesvd(l, lapack.SVDStore, lapack.SVDStore, a)
	},
	"Dgeev": func(l lapack.Float64, a *mat.Dense) decomposition {
		return geev(l, lapack.LeftEVCompute, lapack.RightEVCompute, square(a))
	},
}

var factorisations = map[string]func(*mat.Dense) []float64{
	"QR": func(a *mat.Dense) []float64 { return flatten(qr(impl, a, false)) },
	"LQ": func(a *mat.Dense) []float64 { return flatten(qr(impl, a, true)) },
	"LU": func(a *mat.Dense) []float64 {
		packed, pivots, _ := getrf(impl, square(a))
		f, work, ints := packed.RawMatrix(), ample(a), make([]int, len(pivots))
		rcond := impl.Dgecon(lapack.MaxRowSum, f.Rows, f.Data, f.Stride, 1, work, ints)
		upper := impl.Dtrcon(lapack.MaxRowSum, blas.Upper, blas.NonUnit, f.Rows, f.Data, f.Stride, work, ints)
		impl.Dgetri(f.Rows, f.Data, f.Stride, pivots, work, len(work))
		return append(flatten(packed), rcond, upper)
	},
	"Cholesky": func(a *mat.Dense) []float64 {
		packed, data, stride := padded(times(a.T(), a))
		n, _ := packed.Dims()
		impl.Dpotrf(blas.Upper, n, data, stride)
		rcond := impl.Dpocon(blas.Upper, n, data, stride, 1, ample(a), make([]int, n))
		impl.Dpotri(blas.Upper, n, data, stride)
		return append(flatten(packed), rcond)
	},
}

func square(a *mat.Dense) mat.Matrix {
	n := min(a.RawMatrix().Rows, a.RawMatrix().Cols)
	return a.Slice(0, n, 0, n)
}

func TestSameBitsOnAnyThreads(t *testing.T) {
	check := func(name string, compute func() []float64) {
		var want []float64
		for _, threads := range []int{1, 2, 7} {
			restore := pool.Pretend(threads)
			got := compute()
			restore()
			if want == nil {
				want = got
			} else if !slices.Equal(got, want) {
				t.Errorf("%s on %d threads differs from one", name, threads)
			}
		}
	}
	n := 410
	if testing.Short() {
		n = 200
	}
	for _, a := range []*mat.Dense{random(1, n, n), random(1, 5000, 37)} {
		for name, routine := range spectra {
			check(name, func() []float64 { return routine(impl, a).flatten() })
		}
		for name, routine := range factorisations {
			check(name, func() []float64 { return routine(a) })
		}
	}
}

// A routine that hangs fails this by the test's time limit.
func TestNaNAndInfEndAtOnce(t *testing.T) {
	for _, n := range []int{1, 2, 3, 7, 40, 130} {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			for _, at := range [][2]int{{0, 0}, {n - 1, n - 1}, {n / 3, n / 2}} {
				a := random(1, n, n)
				a.Set(at[0], at[1], bad)
				a.Set(at[1], at[0], bad)
				for name, routine := range spectra {
					if d := routine(impl, a); d.ok || !math.IsNaN(d.values[0]) {
						t.Errorf("%s at n = %d makes %g of %g, and reports %v", name, n, d.values[0], bad, d.ok)
					}
				}
				for name, routine := range factorisations {
					if math.IsNaN(bad) && !slices.ContainsFunc(routine(a), math.IsNaN) {
						t.Errorf("%s at n = %d loses a NaN", name, n)
					}
					routine(a)
				}
			}
		}
	}
}

func TestDgelsRefusesInfAsGonumDoes(t *testing.T) {
	for _, n := range []int{3, 40} {
		for _, at := range []int{0, n, 2*n*n - 1} {
			a, b := random(1, 2*n, n), random(2, 2*n, 1).RawMatrix().Data
			a.RawMatrix().Data[at] = math.Inf(-1)
			work := ample(a)
			if impl.Dgels(blas.NoTrans, 2*n, n, 1, a.RawMatrix().Data, n, b, 1, work, len(work)) {
				t.Errorf("at n = %d it reports true with Inf as element %d", n, at)
			}
		}
	}
}

// Each slice ends with its last element, and the work is the least that is allowed.
func TestSmallStridedSVD(t *testing.T) {
	jobs := []lapack.SVDJob{lapack.SVDNone, lapack.SVDStore, lapack.SVDAll}
	tight := func(rows, stride, cols int) []float64 { return slices.Repeat([]float64{-2}, (rows-1)*stride+cols) }
	for shape := range 16 {
		m, n := 1+shape/4, 1+shape%4
		for choice := range len(jobs) * len(jobs) * 8 {
			jobU, jobV := jobs[choice/8%3], jobs[choice/24]
			lda, ldu, ldvt := n+choice&1, m+choice&2, n+choice&4
			values, work := make([]float64, min(m, n)), make([]float64, max(3*min(m, n)+max(m, n), 5*min(m, n)))
			ok := impl.Dgesvd(jobU, jobV, m, n, slices.Clip(tight(m, lda, n)), lda, values,
				slices.Clip(tight(m, ldu, m)), ldu, slices.Clip(tight(n, ldvt, n)), ldvt, work, len(work))
			if want := 2 * math.Sqrt(float64(m*n)); !ok || math.Abs(values[0]-want) > 1e-14 {
				t.Errorf("%d×%d, jobs %c and %c: %v and %g, want %g", m, n, jobU, jobV, ok, values[0], want)
			}
		}
	}
}

// Signs follow the number of an iteration's steps, which rounding changes now and then. A reduction in another
// direction would change them in most cases. The general problem has the most steps, and is left out.
func TestSmallProblemsNearlyAlwaysKeepGonumsSigns(t *testing.T) {
	withoutThresholds(t)
	const largest = 16
	for _, name := range []string{"Dsyev, upper", "Dsyev, lower", "Dgesvd"} {
		differing := 0
		for shape := range largest * largest {
			a := random(uint64(shape), 1+shape/largest, 1+shape%largest)
			got, want := spectra[name](impl, a).flatten(), spectra[name](gonum.Implementation{}, a).flatten()
			if !slices.EqualFunc(got, want, func(x, y float64) bool { return math.Abs(x-y) < 1e-9 }) {
				differing++
			}
		}
		if differing > largest*largest/50 {
			t.Errorf("%s differs from gonum's for %d of %d shapes", name, differing, largest*largest)
		}
	}
}

// Each argument in turn is made bad, or asks for the size of work.
func TestContractIsGonums(t *testing.T) {
	withoutThresholds(t)
	const n, enough = 20, 5000
	const no, up, one = blas.NoTrans, blas.Upper, lapack.MaxColumnSum
	a, v, work, ints := definiteData(n), make([]float64, n), make([]float64, enough), make([]int, n)
	for name, args := range map[string][]any{
		"Dpotrf": {up, n, a, n},
		"Dpotrs": {up, n, n, a, n, a, n},
		"Dpotri": {up, n, a, n},
		"Dpocon": {up, n, a, n, 1.0, work, ints},
		"Dgetrf": {n, n, a, n, ints},
		"Dgetrs": {no, n, n, a, n, ints, a, n},
		"Dgetri": {n, a, n, ints, work, enough},
		"Dgecon": {one, n, a, n, 1.0, work, ints},
		"Dtrtri": {up, blas.NonUnit, n, a, n},
		"Dtrtrs": {up, no, blas.NonUnit, n, n, a, n, a, n},
		"Dtrcon": {one, up, blas.NonUnit, n, a, n, work, ints},
		"Dlange": {one, n, n, a, n, work},
		"Dlansy": {one, up, n, a, n, work},
		"Dlantr": {one, up, blas.NonUnit, n, n, a, n, work},
		"Dgeqrf": {n, n, a, n, v, work, enough},
		"Dgelqf": {n, n, a, n, v, work, enough},
		"Dorgqr": {n, n, n, a, n, v, work, enough},
		"Dorglq": {n, n, n, a, n, v, work, enough},
		"Dormqr": {blas.Left, no, n, n, n, a, n, v, a, n, work, enough},
		"Dormlq": {blas.Right, no, n, n, n, a, n, v, a, n, work, enough},
		"Dgels":  {no, n, n, n, a, n, a, n, work, enough},
		"Dsyev":  {lapack.EVCompute, up, n, a, n, v, work, enough},
		"Dgesvd": {lapack.SVDAll, lapack.SVDStore, n, n, a, n, v, a, n, a, n, work, enough},
		"Dgeev":  {lapack.LeftEVCompute, lapack.RightEVCompute, n, a, n, v, v, a, n, a, n, work, enough},
	} {
		for i, arg := range args {
			for _, odd := range oddities(reflect.ValueOf(arg)) {
				got, want := outcome(impl, name, args, i, odd), outcome(gonum.Implementation{}, name, args, i, odd)
				if got != want {
					t.Errorf("%s with argument %d as %.20s: %s, but in gonum %s", name, i, fmt.Sprint(odd), got, want)
				}
			}
		}
	}
}

func definiteData(n int) []float64 {
	return banded(constant(3), constant(1), constant(1))(n).RawMatrix().Data
}

func oddities(arg reflect.Value) (odd []reflect.Value) {
	switch arg.Kind() {
	case reflect.Slice:
		return []reflect.Value{arg.Slice(0, 0), arg.Slice(0, 19), arg.Slice(0, arg.Len()-1)}
	case reflect.Uint8:
		return []reflect.Value{reflect.ValueOf('?').Convert(arg.Type())}
	default:
		for _, x := range []int{-2, -1, 0, 19, 21} {
			odd = append(odd, reflect.ValueOf(x).Convert(arg.Type()))
		}
		return odd
	}
}

// outcome returns a call's panic, or else its flag and its answer to a query.
func outcome(l lapack.Float64, name string, args []any, changed int, odd reflect.Value) (text string) {
	defer func() {
		if message := recover(); message != nil {
			text = fmt.Sprint("panic: ", message)
		}
	}()
	values := make([]reflect.Value, len(args))
	for i, arg := range args {
		values[i] = reflect.ValueOf(arg)
		if i == changed {
			values[i] = odd
		}
		if v := values[i]; v.Kind() == reflect.Slice {
			values[i] = reflect.AppendSlice(reflect.Zero(v.Type()), v).Slice3(0, v.Len(), v.Len())
		}
	}
	for _, result := range reflect.ValueOf(l).MethodByName(name).Call(values) {
		if result.Kind() != reflect.Float64 {
			text += fmt.Sprint(result, " ")
		}
	}
	if last := values[len(values)-1]; last.CanInt() && last.Int() == query {
		text += fmt.Sprint("work: ", values[len(values)-2].Index(0))
	}
	return text
}
