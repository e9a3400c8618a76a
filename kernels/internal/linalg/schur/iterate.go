package schur

import "math"

const (
	// stepsPerRow bounds the steps without a deflation, for each row of the block.
	stepsPerRow = 30
	// After each stalledSteps or stalledSweeps without a deflation, odd shifts break any symmetry that holds them up.
	stalledSteps, stalledSweeps = 10, 6
	// A block that has had odd shifts stuckStalls times is stuck, and may split wherever that is stable.
	stuckStalls = 3
)

// triangularize takes the Hessenberg block from first up to end to the Schur form.
// If it fails, it returns the row from which that is done, and otherwise 0.
func (f *form) triangularize(first, end int) (missing int) {
	if end-first <= smallOrder {
		return f.byDoubleSteps(first, end)
	}
	bulges, usualWindow := sizesFor(end - first)
	for stalled := 0; end > first; {
		if stalled > stepsPerRow*usualWindow {
			return end
		}
		top := f.unreducedFrom(first, end, stalled >= stuckStalls*stalledSweeps)
		window := usualWindow
		if stalled >= stalledSweeps-1 {
			window += stalled % usualWindow // as a different window may see what this one does not
		}
		if end-top <= min(smallOrder, 2*window) {
			window = end - top
		}
		deflated, found := f.deflateEarly(top, end, min(window, end-top))
		end -= deflated
		stalled++
		if deflated > 0 {
			stalled = 0
		}
		if float64(deflated) > enoughDeflated*float64(window) || end-top < 3 {
			continue
		}
		if len(found) == 0 || stalled > 0 && stalled%stalledSweeps == 0 {
			found = found[:0]
			for i := end - 1; i >= top+2 && len(found) < bulges; i -= 2 {
				found = append(found, f.oddShifts(i, i))
			}
		}
		f.sweep(top, end, found[:min(len(found), bulges)])
	}
	return 0
}

// byDoubleSteps is triangularize by Francis's steps, each with two shifts.
func (f *form) byDoubleSteps(first, end int) (missing int) {
	mostSteps := stepsPerRow * max(10, end-first)
	for stalled := 0; end > first; {
		top := f.unreducedFrom(first, end, stalled >= stuckStalls*stalledSteps)
		if end-top <= 2 {
			if end-top == 2 {
				f.standardize(top)
			}
			end, stalled = top, 0
			continue
		}
		stalled++
		var s shifts
		switch {
		case stalled > mostSteps:
			return end
		case stalled%stalledSteps != 0:
			s = f.cornerShifts(end - 2)
		case stalled/stalledSteps%2 == 1:
			s = f.oddShifts(top, top+2)
		default:
			s = f.oddShifts(end-1, end-1)
		}
		above, right := f.reach(top, end)
		start := f.latestStart(s, top, end)
		r := f.bulgeFor(s, start)
		if start > top {
			f.set(start, start-1, (1-r.tau)*f.at(start, start-1))
		}
		for k := start; k < end-1; k++ {
			next := f.chase(&r, k, end, above, right)
			if f.basis.Rows > 0 {
				r.applyToRows(&f.basis, k, 0, f.basis.Cols)
			}
			r = next
		}
	}
	return 0
}

// latestStart returns the last row of a block at which a step can start, because two
// small subdiagonal elements make what it would spill into the column before negligible.
func (f *form) latestStart(s shifts, first, end int) int {
	const worthALook = 0x1p-30
	for k := end - 3; k > first; k-- {
		joint := math.Abs(f.at(k, k-1))
		around := math.Abs(f.at(k-1, k-1)) + math.Abs(f.at(k, k)) + math.Abs(f.at(k+1, k+1))
		if joint*math.Abs(f.at(k+1, k)) > worthALook*around*around {
			continue
		}
		x, y, z := f.shiftedColumn(s, k)
		if joint*((math.Abs(y)+math.Abs(z))/math.Abs(x)) <= ulp*around {
			return k
		}
	}
	return first
}

// cornerShifts returns the values of the 2×2 block at row k. Of real ones, it takes that nearer the last element twice.
func (f *form) cornerShifts(k int) shifts {
	last := f.at(k+1, k+1)
	_, _, _, _, re1, im, re2, _, _, _ := helpers.Dlanv2(f.at(k, k), f.at(k, k+1), f.at(k+1, k), last)
	if math.Abs(re2-last) < math.Abs(re1-last) {
		re1 = re2
	}
	return shifts{complex(re1, im), complex(re1, -im)}
}

// oddShifts returns a pair near the diagonal element of row i, as far off as the subdiagonal is up to another row.
func (f *form) oddShifts(i, other int) shifts {
	off := math.Abs(f.at(other, other-1)) + math.Abs(f.at(other-1, other-2))
	re, im := f.at(i, i)+0.75*off, math.Sqrt(0.4375)*off // Wilkinson's numbers
	return shifts{complex(re, im), complex(re, -im)}
}

// unreducedFrom returns the last row, from first up to end, whose subdiagonal element is negligible, and clears that.
func (f *form) unreducedFrom(first, end int, stuck bool) int {
	for k := end - 1; k > first; k-- {
		if f.splitsAt(k, first, end) || stuck && f.isLostAt(k, first, end) {
			f.set(k, k-1, 0)
			return k
		}
	}
	return first
}

// isLostAt reports whether a subdiagonal element is within the rounding of the elements around it. That can be so
// although it is large beside the diagonal, as in a skew matrix. If the values on both sides are the same,
// no shift tells them apart, and it gets no smaller.
func (f *form) isLostAt(k, first, end int) bool {
	around := math.Abs(f.at(k-1, k-1)) + math.Abs(f.at(k, k)) + f.subdiagonalAround(k, first, end)
	return math.Abs(f.at(k, k-1)) <= ulp*around
}

func (f *form) subdiagonalAround(k, first, end int) (sum float64) {
	if k-2 >= first {
		sum += math.Abs(f.at(k-1, k-2))
	}
	if k+1 < end {
		sum += math.Abs(f.at(k+1, k))
	}
	return sum
}

// splitsAt asks that neither the matrix nor the nearest eigenvalue would change much (Ahues and Tisseur, 1997).
func (f *form) splitsAt(k, first, end int) bool {
	below, before, own := math.Abs(f.at(k, k-1)), f.at(k-1, k-1), f.at(k, k)
	if below <= negligible {
		return true
	}
	around := math.Abs(before) + math.Abs(own)
	if around == 0 {
		around = f.subdiagonalAround(k, first, end)
	}
	if below > ulp*around {
		return false
	}
	// This is below·above ≤ ulp·own·gap, with the larger factor of each side scaled.
	above, gap := math.Abs(f.at(k-1, k)), math.Abs(before-own)
	own = math.Abs(own)
	scale := max(below, above) + max(own, gap)
	change := min(below, above) * (max(below, above) / scale)
	return change <= max(negligible, ulp*min(own, gap)*(max(own, gap)/scale))
}
