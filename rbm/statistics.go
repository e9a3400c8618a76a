package rbm

import (
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// The positive phase's rows lie above the negative phase's, so that one product gives the difference of their
// statistics. That product is never stored: it goes straight into a parameter's velocity.

// halves returns the two phases' rows for a batch of n.
func halves(both mlp.Matrix, n int) (positive, negative mlp.Matrix) {
	return both.RowRange(0, n), both.RowRange(n, 2*n)
}

// A term of a statistic is left·right.
type term struct{ left, right mlp.Matrix }

// difference returns the sum of the positive rows minus that of the negative ones.
func (t *Trainer) difference(both mlp.Matrix, n int) term {
	signs := t.signs[:2*n]
	for i := range n {
		signs[i], signs[n+i] = 1, -1
	}
	return term{row(signs), both.RowRange(0, 2*n)}
}

// correlations returns terms that add up to vᵀp − v′ᵀp′. It negates v′.
func (t *Trainer) correlations(v mlp.Matrix) []term {
	n := v.Rows
	_, v2 := halves(t.visible, n)
	for i := range n {
		kernels.Scale(-1, v2.Row(i))
	}
	if !v.IsSparse() {
		return append(t.terms[:0], term{t.visible.RowRange(0, 2*n).T(), t.hidden.RowRange(0, 2*n)})
	}
	// v′ is dense, so v skips its zeros in a product of its own.
	p, p2 := halves(t.hidden, n)
	return append(t.terms[:0], term{v.T(), p}, term{v2.T(), p2})
}

// climb sets velocity = Momentum·velocity + Rate·(Σ terms/n − Decay·w), and adds that to the parameter w.
func (t *Trainer) climb(w *kernels.Parameter[float32], step kernels.Step, n int, terms ...term) {
	engine := t.work.Engine
	velocity := w.Moments[0]
	last := len(terms) - 1
	for _, early := range terms[:last] {
		engine.Gemm(float32(step.Rate)/float32(n), early.left, early.right, float32(step.Momentum), velocity)
		step.Momentum = 1 // it has been applied, and later terms only add
	}
	engine.Update(w, -1/float32(n), terms[last].left, terms[last].right, step)
}
