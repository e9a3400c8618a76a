package spectral

import "math"

// isNegligibleBetween reports whether an off-diagonal element of this size would change neither neighbour's value.
func isNegligibleBetween(size, above, below float64) bool {
	return size <= roundoff*math.Sqrt(math.Abs(above))*math.Sqrt(math.Abs(below))
}

// wilkinsonShift returns that eigenvalue of a course's last two rows which is nearer to its last diagonal element.
func (q *iteration) wilkinsonShift(c course) float64 {
	before := c.last - c.step
	last, off := q.diagonal[c.last], q.beside[c.after(before)]
	gap := (q.diagonal[before] - last) / (2 * off)
	return last - off/(gap+math.Copysign(math.Hypot(gap, 1), gap))
}

// hasEigenvalueWithin reports whether one lies between −bound and bound. By Sylvester's law of inertia, the negative
// pivots of a shifted matrix count the values below the shift. A zero pivot does no harm, as the next is infinite.
func (b band) hasEigenvalueWithin(bound float64) bool {
	count := 0
	high, low := b.diagonal[0]-bound, b.diagonal[0]+bound
	for i := 0; ; i++ {
		count += int(math.Float64bits(high)>>63) - int(math.Float64bits(low)>>63)
		if i == len(b.beside) {
			return count != 0
		}
		d, e := b.diagonal[i+1], b.beside[i]
		high = d - bound - e/high*e
		low = d + bound - e/low*e
	}
}

// tridiagonalSweep chases a bulge along the course. A rotation either nearly keeps two diagonal elements or nearly
// exchanges them. Each is found as a correction to the nearer one, so that a small element keeps its digits.
func (q *iteration) tridiagonalSweep(c course, shift float64) {
	d, e := q.diagonal, q.beside
	_, rotations := q.history.add(c)
	cos, sin := 1.0, 1.0
	own := d[c.first]
	lead := own - shift
	for i := c.first; i != c.last; i += c.step {
		bulge, off := sin*e[c.after(i)], cos*e[c.after(i)]
		keeps := math.Abs(bulge) <= math.Abs(lead)
		var length float64
		cos, sin, length = givens(lead, bulge)
		rotations.note(cos, sin)
		if i != c.first {
			e[c.after(i-c.step)] = length
		}
		next := d[i+c.step]
		if keeps {
			mixed := (next-own)*sin + 2*off*cos
			d[i], own = own+sin*mixed, next-sin*mixed
			lead = cos*mixed - off
		} else {
			mixed := (next-own)*cos - 2*off*sin
			d[i], own = next-cos*mixed, own+cos*mixed
			lead = sin*mixed + off
		}
	}
	d[c.last] = own
	e[c.after(c.last-c.step)] = lead
}

// Within these bounds, no square or quotient of a root-free sweep leaves the normal numbers.
const largestSquared, leastSquared, leastGamma = 0x1p100, 0x1p-150, 0x1p-400

func (b band) hasSafeSquares(norm float64) bool {
	for _, e := range b.beside {
		if e*e < leastSquared*leastSquared {
			return false
		}
	}
	return norm <= largestSquared
}

// rootFreeSweep is tridiagonalSweep in Pal, Walker and Kahan's form, as in dsterf, which has only the squares of the
// rotations. It takes half the time, since no step waits for a square root.
func (q *iteration) rootFreeSweep(c course, shift float64) {
	d, e := q.diagonal, q.beside
	gamma := offZero(d[c.first] - shift)
	pivotSquare, sinSquare := gamma*gamma, 0.0
	for i := c.first; i != c.last; i += c.step {
		offSquare := e[c.after(i)] * e[c.after(i)]
		lengthSquare := pivotSquare + offSquare
		if i != c.first {
			e[c.after(i-c.step)] = math.Sqrt(sinSquare * lengthSquare)
		}
		cosSquare := pivotSquare / lengthSquare
		secantSquare := lengthSquare / pivotSquare
		sinSquare = offSquare / lengthSquare
		next, earlier := d[i+c.step], gamma
		gamma = offZero(cosSquare*(next-shift) - sinSquare*earlier)
		d[i] = earlier + (next - gamma)
		pivotSquare = gamma * gamma * secantSquare
	}
	e[c.after(c.last-c.step)] = math.Sqrt(sinSquare * pivotSquare)
	d[c.last] = shift + gamma
}

func offZero(gamma float64) float64 {
	if gamma*gamma < leastGamma*leastGamma {
		return leastGamma
	}
	return gamma
}
