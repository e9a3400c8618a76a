package gonumblas

import (
	"fmt"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/quern/quern/internal/pool"
)

// gonum's suite and the reference BLAS's have small sizes. These reach the blocks, the tasks and each way to multiply.

// A complexCall has operands that are large enough for any options, and a strong diagonal in a.
type complexCall struct {
	m, n, k, stride int
	side            blas.Side
	uplo            blas.Uplo
	tA, tB          blas.Transpose
	diag            blas.Diag
	alpha, beta     complex128
	a, b            []complex128
}

func (x *complexCall) ownTranspose(symmetry blas.Transpose) blas.Transpose {
	if x.tA == blas.NoTrans {
		return blas.NoTrans
	}
	return symmetry
}

var complexRoutines = map[string]func(l blas.Complex128, x *complexCall, c []complex128){
	"gemm": func(l blas.Complex128, x *complexCall, c []complex128) {
		l.Zgemm(x.tA, x.tB, x.m, x.n, x.k, x.alpha, x.a, x.stride, x.b, x.stride, x.beta, c, x.stride)
	},
	"symm": func(l blas.Complex128, x *complexCall, c []complex128) {
		l.Zsymm(x.side, x.uplo, x.m, x.n, x.alpha, x.a, x.stride, x.b, x.stride, x.beta, c, x.stride)
	},
	"hemm": func(l blas.Complex128, x *complexCall, c []complex128) {
		l.Zhemm(x.side, x.uplo, x.m, x.n, x.alpha, x.a, x.stride, x.b, x.stride, x.beta, c, x.stride)
	},
	"syrk": func(l blas.Complex128, x *complexCall, c []complex128) {
		l.Zsyrk(x.uplo, x.ownTranspose(symmetric), x.n, x.k, x.alpha, x.b, x.stride, x.beta, c, x.stride)
	},
	"her2k": func(l blas.Complex128, x *complexCall, c []complex128) {
		l.Zher2k(x.uplo, x.ownTranspose(hermitian), x.n, x.k,
			x.alpha, x.a, x.stride, x.b, x.stride, real(x.beta), c, x.stride)
	},
	"trmm": func(l blas.Complex128, x *complexCall, c []complex128) {
		l.Ztrmm(x.side, x.uplo, x.tA, x.diag, x.m, x.n, x.alpha, x.a, x.stride, c, x.stride)
	},
	"trsm": func(l blas.Complex128, x *complexCall, c []complex128) {
		l.Ztrsm(x.side, x.uplo, x.tA, x.diag, x.m, x.n, x.alpha, x.a, x.stride, c, x.stride)
	},
}

func pick[V any](rng *rand.Rand, choices ...V) V { return choices[rng.IntN(len(choices))] }

func TestComplexGivesGonumsValuesOnAnyThreads(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, size := range [][3]int{{70, 90, 140}, {150, 3, 150}, {3, 150, 150}, {6, 270, 9}, {210, 10, 40}} {
		stride := slices.Max(size[:]) + 1
		random := func(scale float64) []complex128 {
			x := make([]complex128, stride*stride)
			for i := range x {
				x[i] = complex(scale*rng.NormFloat64(), scale*rng.NormFloat64())
			}
			return x
		}
		a, b, old := random(1/float64(stride)), random(1), random(1)
		for i := range stride {
			a[i*stride+i] += 1 + 1i
		}
		transposes := []blas.Transpose{blas.NoTrans, blas.Trans, blas.ConjTrans}
		for options := range 9 {
			x := &complexCall{
				size[0], size[1], size[2], stride,
				pick(rng, blas.Left, blas.Right), pick(rng, blas.Upper, blas.Lower),
				transposes[options/3], transposes[options%3], pick(rng, blas.Unit, blas.NonUnit),
				pick(rng, 1, 0.5-2i), pick(rng, 0, 1, 0.25+1i), a, b,
			}
			for name, routine := range complexRoutines {
				run := func(l blas.Complex128, threads int) []complex128 {
					defer pool.Pretend(threads)()
					c := slices.Clone(old)
					routine(l, x, c)
					return c
				}
				got := run(Implementation{}, 1)
				what := fmt.Sprintf("%s of %v with %c%c%c%c%c", name, size, x.side, x.uplo, x.tA, x.tB, x.diag)
				near := func(x, y complex128) bool { return cmplx.Abs(x-y) < 1e-11 }
				if !slices.EqualFunc(got, run(gonum.Implementation{}, 1), near) {
					t.Errorf("%s differs from gonum's", what)
				}
				if !slices.Equal(got, run(Implementation{}, 5)) {
					t.Errorf("%s differs on five threads", what)
				}
			}
			if testing.Short() && options == 1 {
				break
			}
		}
	}
}
