package spectral

import "math"

// The sweeps and tests in this file are Demmel and Kahan's (1990), which find each singular value of a bidiagonal
// matrix to nearly all its digits. Their choices are dbdsqr's, so that vectors get the same signs as in gonum.

// singularTolerance is the relative error that dropping an off-diagonal element may give a value: 2^-53 to the 7/8.
const singularTolerance = 98.70149282610821 * roundoff

// leastValueEstimate is at most the least singular value, and at least that over the order.
func (b band) leastValueEstimate() float64 {
	estimate := math.Abs(b.diagonal[0])
	least := estimate
	for i := 1; i < len(b.diagonal) && least > 0; i++ {
		estimate = math.Abs(b.diagonal[i]) * (estimate / (estimate + math.Abs(b.beside[i-1])))
		least = min(least, estimate)
	}
	return least / math.Sqrt(float64(len(b.diagonal)))
}

// hasSingularValueUnder reports whether BᵀB − bound² has a pivot that is not positive.
func (b band) hasSingularValueUnder(bound float64) bool {
	scale, deficit := 1/bound, -1.0
	for i := 0; ; i++ {
		d := scale * b.diagonal[i]
		pivot := d*d + deficit
		if !(pivot > 0) || i == len(b.beside) {
			return !(pivot > 0)
		}
		e := scale * b.beside[i]
		deficit = e*e*deficit/pivot - 1
	}
}

// splitAlong clears an off-diagonal element if one is negligible. Otherwise it estimates the least singular value.
func (q *iteration) splitAlong(c course) (least float64, split bool) {
	d, e := q.diagonal, q.beside
	if last := &e[c.after(c.last-c.step)]; math.Abs(*last) <= singularTolerance*math.Abs(d[c.last]) {
		*last = 0
		return 0, true
	}
	estimate := math.Abs(d[c.first])
	least = estimate
	for i := c.first; i != c.last; i += c.step {
		off := math.Abs(e[c.after(i)])
		if off <= singularTolerance*estimate {
			e[c.after(i)] = 0
			return 0, true
		}
		estimate = math.Abs(d[i+c.step]) * (estimate / (estimate + off))
		if estimate < least {
			least = estimate
		}
	}
	return least, false
}

// singularShift returns the lesser value of a course's last two rows, or 0 where a shift would cost the least value
// its digits, or be lost in rounding. spread is about the least value over the largest.
func (q *iteration) singularShift(c course, spread float64) float64 {
	if float64(len(q.diagonal))*singularTolerance*spread <= roundoff {
		return 0
	}
	corner := c.after(c.last - c.step)
	shift, _ := helpers.Dlas2(q.diagonal[corner], q.beside[corner], q.diagonal[corner+1])
	if ratio := shift / q.diagonal[c.first]; ratio*ratio < roundoff {
		return 0
	}
	return shift
}

// bothSides returns the records for the first and the second rotation of each step.
// A sweep upwards is one down the transposed matrix, whose sides are exchanged.
func (q *iteration) bothSides(c course) (first, second record) {
	left, right := q.history.add(c)
	if c.step < 0 {
		return left, right
	}
	return right, left
}

// bidiagonalSweep chases a bulge along the course, by a rotation of columns and one of rows at each step.
func (q *iteration) bidiagonalSweep(c course, shift float64) {
	d, e := q.diagonal, q.beside
	ofColumns, ofRows := q.bothSides(c)
	start := d[c.first]
	lead := (math.Abs(start) - shift) * (math.Copysign(1, start) + shift/start)
	bulge := e[c.after(c.first)]
	for i := c.first; i != c.last; i += c.step {
		next := i + c.step
		cos, sin, length := givens(lead, bulge)
		ofColumns.note(cos, sin)
		if i != c.first {
			e[c.after(i-c.step)] = length
		}
		off := e[c.after(i)]
		lead, off = cos*d[i]+sin*off, cos*off-sin*d[i]
		bulge = sin * d[next]
		below := cos * d[next]

		cos, sin, d[i] = givens(lead, bulge)
		ofRows.note(cos, sin)
		lead, d[next] = cos*off+sin*below, cos*below-sin*off
		if next != c.last {
			bulge = sin * e[c.after(next)]
			e[c.after(next)] *= cos
		}
	}
	e[c.after(c.last-c.step)] = lead
}

// zeroShiftSweep is bidiagonalSweep without a shift. It subtracts nothing, so each element keeps its digits.
func (q *iteration) zeroShiftSweep(c course) {
	d, e := q.diagonal, q.beside
	ofColumns, ofRows := q.bothSides(c)
	cos, rowCos, rowSin := 1.0, 1.0, 0.0
	for i := c.first; i != c.last; i += c.step {
		var sin, length float64
		cos, sin, length = givens(d[i]*cos, e[c.after(i)])
		ofColumns.note(cos, sin)
		if i != c.first {
			e[c.after(i-c.step)] = rowSin * length
		}
		rowCos, rowSin, d[i] = givens(rowCos*length, d[i+c.step]*sin)
		ofRows.note(rowCos, rowSin)
	}
	last := d[c.last] * cos
	d[c.last] = last * rowCos
	e[c.after(c.last-c.step)] = last * rowSin
}

// transpose rotates the columns of an upper bidiagonal band until it is lower bidiagonal, and so stands for an upper
// one with its sides exchanged. It returns the rotations, as a sweep on that one's left. If there is a further column,
// whose element is the last of beside, that becomes zero.
func (b band) transpose(w *workspace, columns int) sweep {
	d, e := b.diagonal, b.beside
	s := sweep{first: 0, last: columns - 1, step: 1, left: w.Vector(2 * (columns - 1))}
	rotations := record(s.left)
	for i := range columns - 1 {
		var cos, sin float64
		cos, sin, d[i] = givens(d[i], e[i])
		rotations.note(cos, sin)
		if i+1 < len(d) {
			e[i] = sin * d[i+1]
			d[i+1] *= cos
		}
	}
	return s
}
