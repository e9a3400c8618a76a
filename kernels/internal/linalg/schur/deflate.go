package schur

import (
	"math"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/linalg"
)

// deflateEarly finishes what it can of the last n rows of an unreduced block (Braman, Byers and Mathias, 2002).
// In that window's Schur form, the element that joins it to the rest becomes a spike, a whole column, and each value
// whose part of the spike is negligible is found. It returns how many those are, and the others as shifts.
func (f *form) deflateEarly(first, end, n int) (deflated int, others []shifts) {
	var w workspace
	defer w.Release()
	top := end - n
	var joint float64
	if top > first {
		joint = f.at(top, top-1)
	}
	framed := w.Matrix(n+1, n+1) // with a column for the spike
	window := form{engine: f.engine, h: framed.Block(1, 1, n, n), basis: w.Matrix(n, n)}
	kernels.Copy(window.h, f.h.Block(top, top, n, n))
	linalg.SetIdentity(window.basis)
	if window.triangularize(0, n) > 0 {
		return 0, nil
	}

	kept := window.sinkConverged(joint)
	others = window.shiftsUpTo(kept)
	if kept == n {
		return 0, others
	}
	clear(framed.Row(0))
	for i := range kept {
		framed.Row(i + 1)[0] = joint * window.basis.Row(i)[0]
	}
	q, exchanges := toHessenberg(f.engine, &w, framed, 0, kept+1)
	for _, x := range exchanges {
		x.OfRows(window.basis)
	}
	q.Apply(f.engine, true, window.basis.RowRange(0, kept))
	if kept > 0 {
		f.set(top, top-1, framed.Row(1)[0])
	} else if top > first {
		f.set(top, top-1, 0)
	}
	kernels.Copy(f.h.Block(top, top, n, n), window.h)
	f.spread(window.basis, top, first, end)
	return n - kept, others
}

// sinkConverged reorders a window's Schur form so that the found values come last, and returns where they start.
func (f *form) sinkConverged(joint float64) int {
	checked, end := 0, f.h.Rows
	for checked < end {
		last := end - f.blockUpTo(end)
		around := size(f.value(last))
		if around == 0 {
			around = math.Abs(joint)
		}
		spike := math.Abs(joint) * max(math.Abs(f.basis.Row(last)[0]), math.Abs(f.basis.Row(end - 1)[0]))
		if spike <= max(negligible, ulp*around) {
			end = last
			continue
		}
		for last > checked {
			above := f.blockUpTo(last)
			if !f.swap(last-above, above, f.blockFrom(last)) {
				break
			}
			last -= above
		}
		checked = last + f.blockFrom(last)
	}
	return end
}

// shiftsUpTo pairs the values of the first rows of a Schur form.
func (f *form) shiftsUpTo(end int) (all []shifts) {
	single := -1
	for i := 0; i < end; i += f.blockFrom(i) {
		switch value := f.value(i); {
		case imag(value) != 0:
			all = append(all, shifts{value, complex(real(value), -imag(value))})
		case single < 0:
			single = i
		default:
			all = append(all, shifts{f.value(single), value})
			single = -1
		}
	}
	return all
}

// swap exchanges the blocks of these orders from row k on, unless their values
// are too close for that to be accurate (Bai and Demmel, 1993).
func (f *form) swap(k, upper, lower int) bool {
	n := upper + lower
	block := f.h.Block(k, k, n, n)
	reflectors := exchangers(&block, upper, lower)
	if n > 2 && !f.swapsCleanly(&block, reflectors[:lower]) {
		return false
	}
	firstValue, lastValue := f.at(k, k), f.at(k+n-1, k+n-1)
	for i := range lower {
		r := &reflectors[i]
		r.applyToRows(&f.h, k+i, k, f.h.Cols)
		r.applyToColumns(&f.h, k+i, 0, k+n)
		r.applyToRows(&f.basis, k+i, 0, f.basis.Cols)
	}
	for i := lower; i < n; i++ {
		clear(block.Row(i)[:lower])
	}
	if lower == 1 {
		f.set(k, k, lastValue)
	} else {
		f.standardize(k)
	}
	if upper == 1 {
		f.set(k+lower, k+lower, firstValue)
	} else {
		f.standardize(k + lower)
	}
	return true
}

// exchangers returns a reflector for each row of the lower block. They take its invariant subspace to the front:
// the columns of −x over the identity, where upper·x − x·lower is what lies between the blocks.
func exchangers(block *matrix, upper, lower int) (r [2]reflector) {
	data, stride := block.Data, block.Stride
	if upper+lower == 2 {
		r[0], _ = reflectorFor(2, data[1], data[stride+1]-data[0], 0)
		return r
	}
	var x [4]float64
	one, _, _ := helpers.Dlasy2(false, false, -1, upper, lower,
		data, stride, data[upper*(stride+1):], stride, data[upper:], stride, x[:], 2)
	var columns [2][4]float64
	for j := range lower {
		for i := range upper {
			columns[j][i] = -x[2*i+j]
		}
		columns[j][upper+j] = one
	}
	r[0], _ = reflectorFor(upper+1, columns[0][0], columns[0][1], columns[0][2])
	if lower == 2 {
		second := kernels.View(1, 4, columns[1][:])
		r[0].applyToColumns(&second, 0, 0, 1)
		r[1], _ = reflectorFor(upper+1, columns[1][1], columns[1][2], columns[1][3])
	}
	return r
}

// swapsCleanly tries the reflectors on a copy of the two blocks.
func (f *form) swapsCleanly(block *matrix, reflectors []reflector) bool {
	n, lower := block.Rows, len(reflectors)
	trial := kernels.View(n, n, f.trial[:])
	for i := range n {
		copy(trial.Row(i), block.Row(i))
	}
	limit := max(negligible, 10*ulp*vectors.LargestMagnitude(f.trial[:n*n]))
	for i := range reflectors {
		reflectors[i].applyToRows(&trial, i, 0, n)
		reflectors[i].applyToColumns(&trial, i, 0, n)
	}
	for i := lower; i < n; i++ {
		for _, x := range trial.Row(i)[:lower] {
			if !(math.Abs(x) <= limit) {
				return false
			}
		}
	}
	return true
}
