package rbm

import (
	"github.com/quern/quern/internal/course"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// learn is one step of contrastive divergence, on a batch v of n rows.
func (t *Trainer) learn(lesson course.Lesson) course.Outcome {
	m := t.work
	n := len(lesson.Examples)
	v, v2 := halves(t.visible, n) // v and v′
	p, p2 := halves(t.hidden, n)  // p and p′
	stream := kernels.Stream(t.settings.Seed).Sub(samplingStream).Sub(lesson.Step)

	// Positive phase: p = σ(vW + c).
	t.data.Fill(v, lesson.Examples)
	v = kernels.Sparse(v, &t.visibleNonzeros)
	m.up(p, v)

	// Negative phase: h ~ Bernoulli(p), v′ = σ(hWᵀ + b), p′ = σ(v′W + c).
	t.reconstruct(v2, p, stream.Sub(0))
	squaredError := squaredDistance(v, v2)
	if t.settings.Persistent {
		t.advanceChains(v2, p2, p, lesson.Step == 0, stream)
	} else {
		m.up(p2, v2)
		t.furtherGibbsSteps(v2, p2, stream)
	}

	// Update: b climbs mean(v − v′), c climbs mean(p − p′), and W climbs (vᵀp − v′ᵀp′)/n less its cost.
	step := t.settings.step(lesson.Epoch, m.Linear)
	t.climb(t.visibleBias, step, n, t.difference(t.visible, n))
	t.climb(t.hiddenBias, step, n, t.difference(t.hidden, n))
	step.Decay = t.settings.WeightCost
	t.climb(t.weights, step, n, t.correlations(v)...)
	return course.Outcome{Loss: squaredError, Evaluations: 1}
}

// reconstruct samples hidden states from their means p, and sets v to the probabilities that those give.
func (t *Trainer) reconstruct(v, p mlp.Matrix, stream kernels.Stream) {
	h := t.states.RowRange(0, p.Rows)
	t.work.sampleHidden(h, p, stream)
	t.work.down(v, kernels.Sparse(h, &t.stateNonzeros))
}

// furtherGibbsSteps makes CD-k of CD-1.
func (t *Trainer) furtherGibbsSteps(v, p mlp.Matrix, stream kernels.Stream) {
	for k := 1; k < t.settings.GibbsSteps; k++ {
		t.reconstruct(v, p, stream.Sub(k))
		t.work.up(p, v)
	}
}

// advanceChains is Tieleman's negative phase. The chains start at the first batch, and sample their visible units too.
func (t *Trainer) advanceChains(v, p, fromData mlp.Matrix, first bool, stream kernels.Stream) {
	chains := t.chains.RowRange(0, v.Rows)
	if first {
		kernels.Copy(chains, fromData)
	}
	for k := range t.settings.GibbsSteps {
		t.reconstruct(v, chains, stream.Sub(2*k+1))
		stream.Sub(2*k+2).Bernoulli(v, v)
		t.work.up(chains, kernels.Sparse(v, &t.stateNonzeros))
	}
	kernels.Copy(p, chains)
}

func squaredDistance(a, b mlp.Matrix) (sum float64) {
	for i := range a.Rows {
		sum += kernels.SquaredDistance(a.Row(i), b.Row(i))
	}
	return sum
}
