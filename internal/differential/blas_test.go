package differential

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas"
	blasgonum "gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/quern/quern/kernels/gonumblas"
)

// Each BLAS routine makes sums of products. So each is described by those sums, once for all four precisions.

// A view gives the elements of an operand as a routine is to see them.
type view func(i, j int) complex128

func (v view) op(t blas.Transpose) view {
	return func(i, j int) complex128 {
		switch t {
		case blas.Trans:
			return v(j, i)
		case blas.ConjTrans:
			return cmplx.Conj(v(j, i))
		default:
			return v(i, j)
		}
	}
}

func isIn(ul blas.Uplo, i, j int) bool { return i == j || i < j == (ul == blas.Upper) }

func (v view) triangle(ul blas.Uplo) view {
	return func(i, j int) complex128 { return v(i, j) * complex(indicator(isIn(ul, i, j)), 0) }
}

// mirrored fills the other triangle by a transpose, which for a Hermitian matrix leaves a real diagonal.
func (v view) mirrored(ul blas.Uplo, symmetry blas.Transpose) view {
	return func(i, j int) complex128 {
		switch {
		case i == j:
			return (v(i, i) + v.op(symmetry)(i, i)) / 2
		case isIn(ul, i, j):
			return v(i, j)
		default:
			return v.op(symmetry)(i, j)
		}
	}
}

// A sum is one element of a result, and the magnitudes of its terms, to which its rounding is relative.
type sum struct {
	value complexDD
	terms float64
}

// plus adds element (i, j) of factor·x·y, where x has so many columns.
func (s sum) plus(factor complex128, x, y view, columns, i, j int) sum {
	for k := range columns {
		term := exactComplex(x(i, k)).mul(exactComplex(y(k, j))).mul(exactComplex(factor))
		s = sum{s.value.add(term), s.terms + term.size()}
	}
	return s
}

func exactSumOf(x complex128) sum { return sum{exactComplex(x), cmplx.Abs(x)} }

// A blasCall is a routine's arguments, in which each matrix stands for its data and its stride.
type blasCall struct {
	name    string
	args    []any
	result  *mat.CDense // nil for a routine that returns its result
	compare comparison
}

// A comparison returns an element of a result, and the sum that it should equal. For a solve,
// it returns an element of the right-hand side, and the sum that the solution gives in its place.
type comparison func(result view, i, j int) (got complex128, want sum)

type precision struct {
	letter   string
	roundoff float64
}

var precisions = []precision{{"S", 0x1p-24}, {"D", 0x1p-53}, {"C", 0x1p-24}, {"Z", 0x1p-53}}

// operand returns a matrix whose elements every precision can hold, and whose products none overflows in.
func (p problem) operand(in precision, rows, cols int) *mat.CDense {
	p.spread = min(p.spread, 1e5)
	parts := [2]*mat.Dense{p.regular().matrix(rows, cols, onRows, onColumns, onBoth), gaussian(p.rng, rows, cols)}
	a := mat.NewCDense(rows, cols, nil)
	for i := range rows {
		for j := range cols {
			x := parts[0].At(i, j)
			turned := x * parts[1].At(i, j) * indicator(strings.Contains("CZ", in.letter))
			a.Set(i, j, complex128(complex64(complex(x, turned))))
		}
	}
	return a
}

// Both scalars are exact in every precision.
const alpha, beta = -0.75, 0.5

func direct(want func(i, j int) sum) comparison {
	return func(result view, i, j int) (complex128, sum) { return result(i, j), want(i, j) }
}

// level3 returns calls on an n×n matrix a, and on b and c, which are n×k.
func level3(rng *rand.Rand, a, b, c *mat.CDense) (calls []blasCall) {
	n, k := b.Dims()
	ul, tA := oneOf(rng, blas.Upper, blas.Lower), oneOf(rng, blas.NoTrans, blas.Trans, blas.ConjTrans)
	timesB := func(square view, added complex128) comparison {
		return direct(func(i, j int) sum { return exactSumOf(added*c.At(i, j)).plus(alpha, square, b.At, n, i, j) })
	}
	triangle := view(a.At).triangle(ul).op(tA)
	triangular := []any{blas.Left, ul, tA, blas.NonUnit, n, k, alpha, a, b}
	calls = []blasCall{
		{"gemm", []any{tA, blas.NoTrans, n, k, n, alpha, a, b, beta, c}, c, timesB(view(a.At).op(tA), beta)},
		{"trmm", triangular, b, timesB(triangle, 0)},
		{"trsm", triangular, b, func(x view, i, j int) (complex128, sum) {
			return alpha * b.At(i, j), sum{}.plus(1, triangle, x, n, i, j)
		}},
	}
	for _, symmetry := range []blas.Transpose{blas.Trans, blas.ConjTrans} {
		kind := map[blas.Transpose]string{blas.Trans: "sy", blas.ConjTrans: "he"}[symmetry]
		square, bT, cT := view(a.At).mirrored(ul, symmetry), view(b.At).op(symmetry), view(c.At).op(symmetry)
		updated := func(add func(s sum, i, j int) sum) comparison {
			return func(result view, i, j int) (complex128, sum) {
				return result.mirrored(ul, symmetry)(i, j), add(exactSumOf(beta*square(i, j)), i, j)
			}
		}
		calls = append(calls,
			blasCall{kind + "mm", []any{blas.Left, ul, n, k, alpha, a, b, beta, c}, c, timesB(square, beta)},
			blasCall{kind + "rk", []any{ul, blas.NoTrans, n, k, alpha, b, beta, a}, a,
				updated(func(s sum, i, j int) sum { return s.plus(alpha, b.At, bT, k, i, j) })},
			blasCall{kind + "r2k", []any{ul, blas.NoTrans, n, k, alpha, b, c, beta, a}, a,
				updated(func(s sum, i, j int) sum {
					return s.plus(alpha, b.At, cT, k, i, j).plus(alpha, c.At, bT, k, i, j)
				})})
	}
	return calls
}

// levels1And2 returns real calls on an n×n matrix a, an n×k matrix b, columns x and y of n, and a column z of k.
func levels1And2(rng *rand.Rand, a, b, x, y, z *mat.CDense) []blasCall {
	n, k := b.Dims()
	ul, tA := oneOf(rng, blas.Upper, blas.Lower), oneOf(rng, blas.NoTrans, blas.Trans)
	xT, yT, zT := view(x.At).op(blas.Trans), view(y.At).op(blas.Trans), view(z.At).op(blas.Trans)
	bT := view(b.At).op(blas.Trans)
	triangle, square := view(a.At).triangle(ul).op(tA), view(a.At).mirrored(ul, blas.Trans)
	one := func(_, _ int) complex128 { return 1 }
	sizes := func(_, i int) complex128 { return complex(cmplx.Abs(x.At(i, 0)), 0) }
	// update describes kept·old + factor·left·right, where left has so many columns.
	update := func(kept complex128, old view, factor complex128, left, right view, columns int) comparison {
		return direct(func(i, j int) sum { return exactSumOf(kept*old(i, j)).plus(factor, left, right, columns, i, j) })
	}
	return []blasCall{
		{"dot", []any{n, x, y}, nil, update(0, one, 1, xT, y.At, n)},
		{"asum", []any{n, x}, nil, update(0, one, 1, sizes, one, n)},
		{"nrm2", []any{n, x}, nil, func(length view, _, _ int) (complex128, sum) {
			return length(0, 0) * length(0, 0), sum{}.plus(1, xT, x.At, n, 0, 0)
		}},
		{"scal", []any{n, alpha, x}, x, update(0, one, alpha, x.At, one, 1)},
		{"axpy", []any{n, alpha, x, y}, y, update(1, y.At, alpha, x.At, one, 1)},
		{"rot", []any{n, x, y, beta, alpha}, y, update(beta, y.At, -alpha, x.At, one, 1)},
		{"gemv", []any{blas.NoTrans, n, k, alpha, b, z, beta, y}, y, update(beta, y.At, alpha, b.At, z.At, k)},
		{"gemv", []any{blas.Trans, n, k, alpha, b, y, beta, z}, z, update(beta, z.At, alpha, bT, y.At, n)},
		{"ger", []any{n, k, alpha, x, z, b}, b, update(1, b.At, alpha, x.At, zT, 1)},
		{"symv", []any{ul, n, alpha, a, x, beta, y}, y, update(beta, y.At, alpha, square, x.At, n)},
		{"syr2", []any{ul, n, alpha, x, y, a}, a, func(result view, i, j int) (complex128, sum) {
			want := exactSumOf(square(i, j)).plus(alpha, x.At, yT, 1, i, j).plus(alpha, y.At, xT, 1, i, j)
			return result.mirrored(ul, blas.Trans)(i, j), want
		}},
		{"trmv", []any{ul, tA, blas.NonUnit, n, a, x}, x, update(0, one, 1, triangle, x.At, n)},
		{"trsv", []any{ul, tA, blas.NonUnit, n, a, x}, x, func(solved view, i, _ int) (complex128, sum) {
			return x.At(i, 0), sum{}.plus(1, triangle, solved, n, i, 0)
		}},
	}
}

func setNumber(v reflect.Value, x complex128) {
	if v.CanComplex() {
		v.SetComplex(x)
	} else {
		v.SetFloat(real(x))
	}
}

func numberOf(v reflect.Value) complex128 {
	if v.CanComplex() {
		return v.Complex()
	}
	return complex(v.Float(), 0)
}

// run calls a method on copies of the operands in its own precision, and returns the result.
func (c blasCall) run(method reflect.Value) (result view) {
	var args []reflect.Value
	for _, arg := range c.args {
		value := reflect.New(method.Type().In(len(args))).Elem()
		args = append(args, value)
		switch arg := arg.(type) {
		case float64:
			setNumber(value, complex(arg, 0))
		case *mat.CDense:
			raw := arg.RawCMatrix()
			value.Set(reflect.MakeSlice(value.Type(), len(raw.Data), len(raw.Data)))
			for i, x := range raw.Data {
				setNumber(value.Index(i), x)
			}
			args = append(args, reflect.ValueOf(raw.Stride))
			if arg == c.result {
				result = func(i, j int) complex128 { return numberOf(value.Index(i*raw.Stride + j)) }
			}
		default:
			value.Set(reflect.ValueOf(arg))
		}
	}
	if returned := method.Call(args); len(returned) > 0 {
		return func(_, _ int) complex128 { return numberOf(returned[0]) }
	}
	return result
}

// judge compares a sample of the result's elements. gonum's error counts as at least one rounding of the terms.
func (c blasCall) judge(v *verdict, rng *rand.Rand, in precision) {
	const samples, nearUnderflow = 20, 0x1p-120
	name := in.letter + c.name
	ours := reflect.ValueOf(gonumblas.Implementation{}).MethodByName(name)
	if !ours.IsValid() && strings.HasPrefix(c.name, "he") {
		return
	}
	results := [2]view{c.run(ours), c.run(reflect.ValueOf(blasgonum.Implementation{}).MethodByName(name))}
	rows, cols := 1, 1
	if c.result != nil {
		rows, cols = c.result.Dims()
	}
	for range min(samples, rows*cols) {
		i, j := rng.IntN(rows), rng.IntN(cols)
		var misses [2]float64
		for side, result := range results {
			got, want := c.compare(result, i, j)
			miss := exactComplex(got).sub(want.value).size()
			misses[side] = max(miss/(want.terms+nearUnderflow/in.roundoff), in.roundoff)
		}
		if !math.IsNaN(misses[1]) && !(misses[0] <= tolerated*misses[1]) {
			v.Errorf("%s: (%d, %d) is off by %.0e of its terms, and in gonum by %.0e", name, i, j, misses[0], misses[1])
			return
		}
	}
}

func TestBLAS(t *testing.T) {
	eachProblem(t, never, func(v *verdict, p problem) {
		n, k, in := p.order, oneOf(p.rng, 1, 3, p.order, 3*p.order), oneOf(p.rng, precisions...)
		a, b := p.operand(in, n, n), p.operand(in, n, k)
		calls := level3(p.rng, a, b, p.operand(in, n, k))
		if strings.Contains("SD", in.letter) {
			x, y, z := p.operand(in, n, 1), p.operand(in, n, 1), p.operand(in, k, 1)
			calls = append(calls, levels1And2(p.rng, a, b, x, y, z)...)
		}
		for _, call := range calls {
			call.judge(v, p.rng, in)
		}
	})
}
