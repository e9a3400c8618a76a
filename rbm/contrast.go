package rbm

import (
	"github.com/quern/quern/internal/course"
	"github.com/quern/quern/internal/inputs"
	"github.com/quern/quern/internal/weights"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// writeStep writes down one step of contrastive divergence, on a batch v of n rows.
func (t *Trainer) writeStep(s *kernels.Script, n int) {
	v, v2 := t.visible.RowRange(0, n), t.visible2.RowRange(0, n) // v and v′
	p, p2 := t.hidden.RowRange(0, n), t.hidden2.RowRange(0, n)   // p and p′

	// Positive phase: p = σ(vW + c).
	inputs.Fill(s, v, t.data, t.examples[:n])
	v = s.Sparse(v)
	t.up(s, p, v)

	// Negative phase: h ~ Bernoulli(p), v′ = σ(hWᵀ + b), p′ = σ(v′W + c).
	t.reconstruct(s, v2, p, 0)
	s.SquaredDistance(v, v2)
	if t.settings.Persistent {
		t.advanceChains(s, v2, p)
		p2 = t.chains.RowRange(0, n)
	} else {
		t.up(s, p2, v2)
		t.furtherGibbsSteps(s, v2, p2)
	}

	// Update: b climbs mean(v − v′), c climbs mean(p − p′), and W climbs (vᵀp − v′ᵀp′)/n less its cost.
	ones := weights.Ones(n)
	s.Update(t.visibleBias, &t.forBiases, positive(ones, v), negative(ones, v2))
	s.Update(t.hiddenBias, &t.forBiases, positive(ones, p), negative(ones, p2))
	s.Update(t.weights, &t.forWeights, positive(v.T(), p), negative(v2.T(), p2))
}

// positive and negative make a phase's term of the mean a·b. An update goes against its gradient.

func positive(a, b mlp.Matrix) kernels.Term {
	return kernels.Term{Alpha: -1 / float32(b.Rows), A: a, B: b}
}

func negative(a, b mlp.Matrix) kernels.Term {
	return kernels.Term{Alpha: 1 / float32(b.Rows), A: a, B: b}
}

// up sets p to the hidden units' means given v.
func (t *Trainer) up(s *kernels.Script, p, v mlp.Matrix) {
	s.Forward(p, v, t.weights, t.work.HiddenBias, t.work.hiddenActivation())
}

// reconstruct samples hidden states from their means p, and sets v to the probabilities that those give.
// Each draw of a step has its own number.
func (t *Trainer) reconstruct(s *kernels.Script, v, p mlp.Matrix, draw int) {
	h := t.states.RowRange(0, p.Rows)
	if t.work.Linear {
		s.AddNormal(h, p, 1, draw)
	} else {
		s.Bernoulli(h, p, draw)
		h = s.Sparse(h)
	}
	s.ForwardTransposed(v, h, t.weights, t.work.VisibleBias, kernels.Logistic)
}

// furtherGibbsSteps makes CD-k of CD-1.
func (t *Trainer) furtherGibbsSteps(s *kernels.Script, v, p mlp.Matrix) {
	for k := 1; k < t.settings.GibbsSteps; k++ {
		t.reconstruct(s, v, p, k)
		t.up(s, p, v)
	}
}

// advanceChains is Tieleman's negative phase. The chains start at the first batch, and sample their visible units too.
func (t *Trainer) advanceChains(s *kernels.Script, v, fromData mlp.Matrix) {
	chains := t.chains.RowRange(0, v.Rows)
	s.ByRows(func(first, end int) {
		if t.course.Taken() == 0 {
			kernels.Copy(chains.RowRange(first, end), fromData.RowRange(first, end))
		}
	}, chains, fromData)
	for k := range t.settings.GibbsSteps {
		t.reconstruct(s, v, chains, 2*k+1)
		s.Bernoulli(v, v, 2*k+2)
		t.up(s, chains, s.Sparse(v))
	}
}

// learn takes a step.
func (t *Trainer) learn(lesson course.Lesson) course.Outcome {
	copy(t.examples, lesson.Examples)
	t.forBiases = t.settings.step(lesson.Epoch, t.work.Linear)
	t.forWeights = t.forBiases
	t.forWeights.Decay = t.settings.WeightCost
	stream := kernels.Stream(t.settings.Seed).Sub(samplingStream).Sub(lesson.Step)
	squaredError, _ := t.scripts.For(len(lesson.Examples)).Run(stream)
	return course.Outcome{Loss: squaredError, Evaluations: 1}
}
