package differential

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// An orthogonalFactors is a QR factorisation, or the LQ factorisation of the transposed matrix.
type orthogonalFactors struct {
	q, r mat.Matrix
	x    []float64 // the solution that its SolveTo gives
}

func byQR(a, b *mat.Dense) orthogonalFactors {
	var qr mat.QR
	var q, r, x mat.Dense
	qr.Factorize(a)
	qr.QTo(&q)
	qr.RTo(&r)
	return orthogonalFactors{&q, &r, elements(&x, qr.SolveTo(&x, false, b))}
}

func byLQ(a, b *mat.Dense) orthogonalFactors {
	var lq mat.LQ
	var q, l, x mat.Dense
	lq.Factorize(a.T())
	lq.QTo(&q)
	lq.LTo(&l)
	return orthogonalFactors{q.T(), l.T(), elements(&x, lq.SolveTo(&x, true, b))}
}

// triangle returns R with a positive diagonal.
func (f orthogonalFactors) triangle() *mat.Dense {
	_, n := f.r.Dims()
	return filled(n, n, func(i, j int) float64 { return f.r.At(i, j) * math.Copysign(1, f.r.At(i, i)) })
}

// explicitSolution returns R⁻¹·Qᵀ·b in twice the digits, which shows whether Q's small elements are right.
func (f orthogonalFactors) explicitSolution(b *mat.Dense) []float64 {
	_, n := f.r.Dims()
	r, q, column := widened(f.r)[:n], widened(f.q.T()), widened(b.T())[0]
	for i := range r {
		r[i] = append(r[i], dot(q[i], column))
	}
	return rounded(backSubstituted(r)...)
}

func TestQRAndLQ(t *testing.T) {
	eachProblem(t, rarely, func(t *verdict, p problem) {
		rows, cols := p.anyShape()
		rows, cols = max(rows, cols), min(rows, cols)
		a, b := p.regular().matrix(rows, cols, onRows, onColumns, onBoth), gaussian(p.rng, rows, 1)
		factorize, x := oneOf(p.rng, byQR, byLQ), solution(a, b)
		judge(t, "R", a, likeTheMatrix, rounded(triangularized(widened(a), cols)...), func(a *mat.Dense) []float64 {
			return elements(factorize(a, b).triangle(), nil)
		})
		judge(t, "solving", a, likeItsInverse, x, func(a *mat.Dense) []float64 { return factorize(a, b).x })
		judge(t, "Q", a, likeItsInverse, x, func(a *mat.Dense) []float64 { return factorize(a, b).explicitSolution(b) })
	})
}

func TestLeastSquares(t *testing.T) {
	eachProblem(t, rarely, func(t *verdict, p problem) {
		rows, cols := p.anyShape()
		a, b := p.regular().matrix(rows, cols, onRows, onColumns, onBoth), gaussian(p.rng, rows, 1)
		trans := oneOf(p.rng, blas.NoTrans, blas.Trans)
		judge(t, "Dgels", a, likeItsInverse, solution(a, b), func(a *mat.Dense) []float64 {
			if trans == blas.Trans {
				a = mat.DenseCopyOf(a.T())
			}
			x, work := mat.NewDense(max(rows, cols), 1, nil), make([]float64, 70*(rows+cols))
			x.Copy(b)
			if !lapack64.Gels(trans, a.RawMatrix(), x.RawMatrix(), work, len(work)) {
				return nil
			}
			return x.RawMatrix().Data[:cols]
		})
	})
}
