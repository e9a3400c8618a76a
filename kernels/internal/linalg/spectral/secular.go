package spectral

import (
	"math"

	"github.com/quern/quern/kernels/internal/linalg"
	"github.com/quern/quern/kernels/internal/vec"
)

type point = vec.Point[float64]

// A secular equation is 1 + Σ z[i]²/(pole[i] − x) = 0. The poles rise, and each has a root before the next.
type secular struct {
	squared bool // whether the poles are the squares of d, and the roots those of the values
	d, z    []float64
	roots   []point
}

const (
	// modelledSteps are more than a root usually takes. After them, every other step halves the interval.
	modelledSteps = 12
	// mostSteps would close any interval so.
	mostSteps = 400
)

func (q *secular) pole(i int) point {
	if q.squared {
		return point{Origin: q.d[i], Slope: 1, Offset: q.d[i]}
	}
	return point{Origin: q.d[i], Offset: 1}
}

func (q *secular) value(j int) float64 {
	at := q.roots[j]
	if q.squared {
		return at.Origin + at.Shift/(at.Origin+math.Sqrt(at.Origin*at.Origin+at.Shift))
	}
	return at.Origin + at.Shift
}

// solve finds the roots, and then replaces z by the weights for which those are exact (Löwner's formula).
// That is what makes the vectors orthogonal, however close the roots are.
func (q *secular) solve(team int) {
	k := len(q.d)
	q.roots = make([]point, k)
	linalg.Share(team, k, rootsPerTask, func(first, end int) {
		for j := first; j < end; j++ {
			q.roots[j] = q.root(j)
		}
	})
	linalg.Share(team, k, weightsPerTask, q.reweigh)
}

func (q *secular) reweigh(first, end int) {
	var w workspace
	defer w.Release()
	d, squares := q.d[first:end], w.Vector(end-first)
	for i := range squares {
		squares[i] = -q.roots[first+i].Distance(d[i])
	}
	for j, root := range q.roots {
		own := j - first
		before, after := min(max(own, 0), len(d)), min(max(own+1, 0), len(d))
		vectors.PoleRatios(squares[:before], d, root, q.pole(j))
		vectors.PoleRatios(squares[after:], d[after:], root, q.pole(j))
	}
	for i, square := range squares {
		q.z[first+i] = math.Copysign(math.Sqrt(square), q.z[first+i])
	}
}

// A search closes in on one root from its nearer pole. Each step solves a model with that pole and one more (Li, 1993).
type search struct {
	*secular
	at        point
	low, high float64 // shifts on either side of the root
	cut       int     // between the two poles
	near, far int
	gap       float64 // from near to far
}

// A sample is the equation's left side at some point.
type sample struct {
	value, noise        float64
	nearSlope, farSlope float64 // of the terms on either side of the cut
}

func (s *search) sample() sample {
	below, belowSlope := vectors.PoleSums(s.d[:s.cut], s.z, s.at)
	above, aboveSlope := vectors.PoleSums(s.d[s.cut:], s.z[s.cut:], s.at)
	f := sample{1 + below + above, roundoff * (2 + 6*(math.Abs(below)+math.Abs(above))), belowSlope, aboveSlope}
	if s.near >= s.cut {
		f.nearSlope, f.farSlope = aboveSlope, belowSlope
	}
	return f
}

func (s *search) startFrom(near, far int) {
	s.near, s.far, s.cut = near, far, max(near, far)
	s.at = s.pole(near)
	s.gap = s.at.Distance(s.d[far])
}

// bracket chooses the nearer pole, and returns the equation's value at the other end of the interval.
func (s *search) bracket(j int) float64 {
	if j == len(s.d)-1 {
		s.startFrom(j, j-1)
		s.at.Shift = vectors.Dot(s.z, s.z)
		s.high = s.at.Shift * (1 + 8*roundoff)
		return s.sample().value
	}
	s.startFrom(j, j+1)
	s.at.Shift = s.gap / 2
	value := s.sample().value
	if value >= 0 {
		s.high = s.at.Shift
	} else {
		s.startFrom(j+1, j)
		s.at.Shift = s.gap / 2
		s.low = s.at.Shift
	}
	return value
}

// model returns the root of c − near/x + far/(gap − x), where c gives that the equation's value at the present shift.
func (s *search) model(value, near, far float64) float64 {
	c := value + near/s.at.Shift - far/(s.gap-s.at.Shift)
	a, b := c*s.gap+near+far, near*s.gap
	root := math.Sqrt(math.Abs(a*a - 4*b*c))
	if beyondLastPole := s.gap < 0 && s.high > 0; beyondLastPole {
		root = -root
	}
	if a*root > 0 {
		return 2 * b / (a + root)
	}
	return (a - root) / (2 * c)
}

func (q *secular) root(j int) point {
	if len(q.d) == 1 {
		at := q.pole(0)
		at.Shift = q.z[0] * q.z[0]
		return at
	}
	s := search{secular: q}
	last := s.bracket(j)
	ownWeight := q.z[s.near] * q.z[s.near]
	next := s.model(last, ownWeight, q.z[s.far]*q.z[s.far])
	keepsWeight := true
	for step := range mostSteps {
		if !(next >= s.low && next <= s.high && next != 0) || step >= modelledSteps && step%2 == 0 {
			next = (s.low + s.high) / 2
		}
		x := next
		s.at.Shift = x
		f := s.sample()
		if f.value > 0 {
			s.high = x
		} else {
			s.low = x
		}
		if !(math.Abs(f.value) > f.noise) || s.high-s.low <= 4*roundoff*math.Abs(x) {
			break
		}
		// The near pole has its own weight, or all that of its side. Where one model is slow, the other is fast.
		if step > 0 && math.Abs(f.value) > math.Abs(last)/10 {
			keepsWeight = !keepsWeight
		}
		last = f.value
		near, farSlope := x*x*f.nearSlope, f.farSlope
		if keepsWeight {
			near = ownWeight
			farSlope += max(0, f.nearSlope-ownWeight/(x*x))
		}
		next = s.model(f.value, near, (s.gap-x)*(s.gap-x)*farSlope)
		if math.Abs(next-x) <= 2*roundoff*math.Abs(x) {
			break
		}
	}
	return s.at
}
