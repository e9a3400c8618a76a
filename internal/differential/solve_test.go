package differential

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/quern/quern/kernels/gonumblas"
)

// elements returns those of a matrix, row after row. A Condition error is only a warning, as the matrix is still set.
func elements(a mat.Matrix, err error) []float64 {
	if c, isWarning := errors.AsType[mat.Condition](err); err != nil && (!isWarning || math.IsInf(float64(c), 1)) {
		return nil
	}
	return mat.DenseCopyOf(a).RawMatrix().Data
}

// rightSides has one column or a few, which take different ways.
func (p problem) rightSides(rows int) *mat.Dense {
	return gaussian(p.rng, rows, oneOf(p.rng, 1, 1, 5, 20))
}

// regular returns the problem with a diagonal added to its structure, which many structures need to be invertible.
func (p problem) regular() problem {
	plain := p.make
	p.make = func(rng *rand.Rand, n int) *mat.Dense {
		a := plain(rng, n)
		a.Add(a, filled(n, n, func(i, j int) float64 { return indicator(i == j) * math.Pi / 8 }))
		return a
	}
	return p
}

// definite returns the problem with a positive definite structure.
func (p problem) definite() problem {
	plain := p.make
	p.make = func(rng *rand.Rand, n int) *mat.Dense { return gram(plain(rng, n)) }
	return p.regular()
}

// largestRowSum is the norm that mat's condition numbers use.
func largestRowSum(n int, a []float64) (norm float64) {
	for row := range slices.Chunk(a, n) {
		norm = max(norm, floats.Norm(row, 1))
	}
	return norm
}

// judgeCondition asks for an estimate within a factor of ten wherever gonum has one.
func judgeCondition(t *verdict, a *mat.Dense, inverse []float64, estimate func(a *mat.Dense) float64) {
	t.Helper()
	n, _ := a.Dims()
	want := largestRowSum(n, a.RawMatrix().Data) * largestRowSum(n, inverse)
	theirs := estimate(mat.DenseCopyOf(a))
	gonumblas.Use()
	defer useGonum()
	ours := estimate(mat.DenseCopyOf(a))
	if isFair := func(x float64) bool { return x > want/10 && x < want*10 }; isFair(theirs) && !isFair(ours) {
		t.Errorf("the condition number %.3g is estimated as %.3g, and in gonum as %.3g", want, ours, theirs)
	}
}

func TestLU(t *testing.T) {
	eachProblem(t, never, func(t *verdict, p problem) {
		a, b := p.regular().matrix(p.order, p.order, onRows, onColumns, onBoth, asSimilarity), p.rightSides(p.order)
		factorized := func(a *mat.Dense) (lu mat.LU) {
			lu.Factorize(a)
			return lu
		}
		for transposed, op := range map[bool]mat.Matrix{false: a, true: a.T()} {
			name := fmt.Sprint("transposed ", transposed)
			judge(t, name, a, likeItsInverse, solution(op, b), func(a *mat.Dense) []float64 {
				var x mat.Dense
				return elements(&x, new(factorized(a)).SolveTo(&x, transposed, b))
			})
		}
		inverse := solution(a, identity(p.order))
		judge(t, "inverse", a, likeItsInverse, inverse, func(a *mat.Dense) []float64 {
			return elements(a, a.Inverse(a))
		})
		judgeCondition(t, a, inverse, func(a *mat.Dense) float64 { return new(factorized(a)).Cond() })
	})
}

// These tests call lapack64, because mat uses only upper triangles.

func triangleOf(ul blas.Uplo, a mat.Matrix) *mat.Dense {
	n, _ := a.Dims()
	return filled(n, n, func(i, j int) float64 { return a.At(i, j) * indicator(isIn(ul, i, j)) })
}

func asSymmetric(ul blas.Uplo, a *mat.Dense) blas64.Symmetric {
	raw := a.RawMatrix()
	return blas64.Symmetric{N: raw.Rows, Stride: raw.Stride, Data: raw.Data, Uplo: ul}
}

func asTriangular(ul blas.Uplo, a *mat.Dense) blas64.Triangular {
	raw := a.RawMatrix()
	return blas64.Triangular{N: raw.Rows, Stride: raw.Stride, Data: raw.Data, Uplo: ul, Diag: blas.NonUnit}
}

func TestCholesky(t *testing.T) {
	eachProblem(t, rarely, func(t *verdict, p problem) {
		n, ul := p.order, oneOf(p.rng, blas.Upper, blas.Lower)
		a, b := mirrored(p.definite().matrix(n, n, onBoth)), p.rightSides(n)
		// after returns a routine that factorises, and then asks the factor for a matrix.
		after := func(ask func(factor blas64.Triangular) mat.Matrix) routine[float64] {
			return func(a *mat.Dense) []float64 {
				factor, ok := lapack64.Potrf(asSymmetric(ul, a))
				if !ok {
					return nil
				}
				return elements(ask(factor), nil)
			}
		}
		upperOf := func(raw []float64) mat.Matrix {
			if ul == blas.Lower {
				return mat.NewDense(n, n, raw).T()
			}
			return mat.NewDense(n, n, raw)
		}
		judge(t, "factor", a, likeItsRoot, choleskyFactor(a), after(func(factor blas64.Triangular) mat.Matrix {
			return triangleOf(blas.Upper, upperOf(factor.Data))
		}))
		judge(t, "solving", a, likeItsInverse, solution(a, b), after(func(factor blas64.Triangular) mat.Matrix {
			x := mat.DenseCopyOf(b)
			lapack64.Potrs(factor, x.RawMatrix())
			return x
		}))
		inverse := solution(a, identity(n))
		judge(t, "inverse", a, likeItsInverse, inverse, after(func(factor blas64.Triangular) mat.Matrix {
			lapack64.Potri(factor)
			return mirrored(upperOf(factor.Data))
		}))
		judgeCondition(t, a, inverse, func(a *mat.Dense) float64 {
			s, work := asSymmetric(ul, a), make([]float64, 3*n)
			norm := lapack64.Lansy(lapack.MaxRowSum, s, work)
			lapack64.Potrf(s)
			return 1 / lapack64.Pocon(s, norm, work, make([]int, n))
		})
	})
}

func TestTriangular(t *testing.T) {
	eachProblem(t, rarely, func(t *verdict, p problem) {
		n, ul := p.order, oneOf(p.rng, blas.Upper, blas.Lower)
		a, b := triangleOf(ul, p.regular().matrix(n, n, onRows, onColumns, onBoth, asSimilarity)), p.rightSides(n)
		for trans, op := range map[blas.Transpose]mat.Matrix{blas.NoTrans: a, blas.Trans: a.T()} {
			name := fmt.Sprintf("solving %c", trans)
			judge(t, name, a, likeItsInverse, solution(op, b), func(a *mat.Dense) []float64 {
				x := mat.DenseCopyOf(b)
				lapack64.Trtrs(trans, asTriangular(ul, a), x.RawMatrix())
				return elements(x, nil)
			})
		}
		inverse := solution(a, identity(n))
		judge(t, "inverse", a, likeItsInverse, inverse, func(a *mat.Dense) []float64 {
			lapack64.Trtri(asTriangular(ul, a))
			return elements(a, nil)
		})
		judgeCondition(t, a, inverse, func(a *mat.Dense) float64 {
			return 1 / lapack64.Trcon(lapack.MaxRowSum, asTriangular(ul, a), make([]float64, 3*n), make([]int, n))
		})
	})
}

func TestNorms(t *testing.T) {
	eachProblem(t, never, func(t *verdict, p problem) {
		n, ul := p.order, oneOf(p.rng, blas.Upper, blas.Lower)
		a, work := mirrored(p.matrix(n, n, onBoth)), make([]float64, n)
		normOf := func(a mat.Matrix) float64 { return largestRowSum(n, elements(a, nil)) }
		want := []float64{normOf(a), normOf(a), normOf(a), normOf(triangleOf(ul, a)), normOf(triangleOf(ul, a).T())}
		judge(t, "norms", a, likeTheMatrix, want, func(a *mat.Dense) []float64 {
			return []float64{
				lapack64.Lange(lapack.MaxRowSum, a.RawMatrix(), work),
				lapack64.Lange(lapack.MaxColumnSum, a.RawMatrix(), work),
				lapack64.Lansy(lapack.MaxRowSum, asSymmetric(ul, a), work),
				lapack64.Lantr(lapack.MaxRowSum, asTriangular(ul, a), work),
				lapack64.Lantr(lapack.MaxColumnSum, asTriangular(ul, a), work),
			}
		})
	})
}
