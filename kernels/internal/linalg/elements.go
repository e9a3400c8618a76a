package linalg

import (
	"math"
	"slices"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/vec"
)

// This file has passes over all elements of a matrix, which may be a transposed view or empty.

// plain returns a matrix as it lies in memory.
func plain[T float](m matrix[T]) matrix[T] {
	if m.IsTransposed() {
		return m.T()
	}
	return m
}

// eachRun calls do for each stretch of adjacent elements.
func eachRun[T float](m matrix[T], do func(x []T)) {
	m = plain(m)
	switch m.Cols {
	case 0:
	case m.Stride:
		do(m.Data[:m.Rows*m.Cols])
	default:
		for i := range m.Rows {
			do(m.Row(i))
		}
	}
}

// Scale multiplies m by alpha.
func Scale[T float](alpha T, m kernels.Matrix[T]) {
	vectors := Vectors[T]()
	eachRun(m, func(x []T) {
		mem.NoteWrite(x)
		vectors.Scale(x, alpha)
	})
}

// Clear sets m to zeros.
func Clear[T float](m kernels.Matrix[T]) { eachRun(m, func(x []T) { clear(x) }) }

// SetIdentity gives m ones on its diagonal, and zeros elsewhere.
func SetIdentity[T float](m kernels.Matrix[T]) {
	Clear(m)
	for i := range min(m.Rows, m.Cols) {
		m.Data[i*m.Stride+i] = 1
	}
}

// ClearBelow clears what lies so many diagonals or more below the main one.
func ClearBelow[T float](m kernels.Matrix[T], diagonals int) {
	stored := plain(m)
	for i := range stored.Rows {
		if m.IsTransposed() {
			clear(stored.Row(i)[min(i+diagonals, stored.Cols):])
		} else {
			clear(stored.Row(i)[:min(max(0, i+1-diagonals), stored.Cols)])
		}
	}
}

// Copy is [kernels.Copy] on the engine's threads.
func Copy[T float](e kernels.Engine[T], dst, src kernels.Matrix[T]) {
	if dst.Rows*dst.Cols < 2*sharedElements {
		kernels.Copy(dst, src)
		return
	}
	if dst.Rows < dst.Cols {
		dst, src = dst.T(), src.T()
	}
	rows := ceilDiv(max(sharedElements/dst.Cols, copiedRows), halvingUnit) * halvingUnit
	team := Team(e, 2*float64(dst.Rows*dst.Cols))
	Share(team, dst.Rows, rows, func(first, end int) {
		kernels.Copy(dst.RowRange(first, end), src.RowRange(first, end))
	})
}

// Largest returns the largest magnitude in m, or NaN unless all are finite.
func Largest[T float](e kernels.Engine[T], m kernels.Matrix[T]) T {
	m = plain(m)
	if m.Rows*m.Cols < 2*sharedElements {
		return largestAlone(m)
	}
	rows := ceilDiv(sharedElements, m.Cols)
	tops := make([]T, ceilDiv(m.Rows, rows))
	Share(Team(e, float64(m.Rows*m.Cols)), m.Rows, rows, func(first, end int) {
		tops[first/rows] = largestAlone(m.RowRange(first, end))
	})
	return slices.Max(tops)
}

func largestAlone[T float](m matrix[T]) (top T) {
	vectors := Vectors[T]()
	eachRun(m, func(x []T) { top = max(top, vectors.LargestMagnitude(x)) })
	return top
}

// IsFinite reports whether x is neither NaN nor infinite.
func IsFinite[T float](x T) bool { return x*0 == 0 }

// UnitScale returns a power of two that brings a finite size to about 1, or as near as one can.
func UnitScale[T float](size T) T {
	limit := 1020
	if mem.Size[T]() == 4 {
		limit = 124
	}
	_, exponent := math.Frexp(float64(size))
	return T(math.Ldexp(1, min(max(1-exponent, -limit), limit)))
}

// SafeScale returns the power of two for a matrix whose largest magnitude is top, after which products of two
// elements do not overflow, nor underflow unless they are negligible. It shrinks no more than it must.
func SafeScale(top float64) float64 {
	const low, high = 0x1p-8, 0x1p400
	switch {
	case top < low:
		return UnitScale(top)
	case top > high:
		return UnitScale(top) * high
	default:
		return 1
	}
}

// MakeSafe multiplies m by its [SafeScale] and returns that, unless m is not finite.
func MakeSafe(e kernels.Engine[float64], m kernels.Matrix[float64]) (scale float64, finite bool) {
	top := Largest(e, m)
	if !IsFinite(top) {
		return 0, false
	}
	scale = SafeScale(top)
	if scale != 1 {
		Scale(scale, m)
	}
	return scale, true
}

// swapRows exchanges two rows of a plain matrix, which may be the same.
func swapRows[T float](vectors *vec.Kernels[T], m *kernels.Matrix[T], i, j int) {
	switch {
	case i == j:
	case m.Cols == 1:
		m.Data[i*m.Stride], m.Data[j*m.Stride] = m.Data[j*m.Stride], m.Data[i*m.Stride]
	default:
		vectors.Swap(m.Row(i), m.Row(j))
	}
}

// FillNaN marks results that could not be computed.
func FillNaN(x []float64) {
	for i := range x {
		x[i] = math.NaN()
	}
}
