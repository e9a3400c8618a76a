package schur

import (
	"math"

	"github.com/quern/quern/kernels/internal/linalg"
)

// This file has the small orthogonal changes of which the iterations are made.

// A reflector is I − tau·v·vᵀ, where v is (1, v1) or (1, v1, v2).
type reflector struct {
	length      int
	v1, v2, tau float64
}

// reflectorFor returns the one that takes (x, y, z) to (beta, 0, 0). With a length of 2, z is 0.
func reflectorFor(length int, x, y, z float64) (r reflector, beta float64) {
	if y == 0 && z == 0 {
		return reflector{length: length}, x
	}
	scale := 1.0
	if !linalg.Plain(x, y*y+z*z) {
		scale = linalg.UnitScale(max(math.Abs(x), math.Abs(y), math.Abs(z)))
		x, y, z = scale*x, scale*y, scale*z
	}
	found := linalg.ReflectorOf(x, y*y+z*z)
	return reflector{length, y * found.Gain, z * found.Gain, found.Tau}, found.Beta / scale
}

// applyToRows multiplies the rows of m from k on, in the columns from first up to end.
func (r *reflector) applyToRows(m *matrix, k, first, end int) {
	at := k*m.Stride + first
	x, y := m.Data[at:][:end-first], m.Data[at+m.Stride:]
	if r.length == 3 {
		vectors.Reflect(x, y, m.Data[at+2*m.Stride:], r.v1, r.v2, r.tau)
		return
	}
	for j := range x {
		share := r.tau * (x[j] + r.v1*y[j])
		x[j] -= share
		y[j] -= share * r.v1
	}
}

// applyToColumns multiplies the columns of m from k on, in the rows from first up to end.
func (r *reflector) applyToColumns(m *matrix, k, first, end int) {
	data, stride := m.Data, m.Stride
	v1, v2, tau := r.v1, r.v2, r.tau
	stop := end*stride + k
	if r.length == 3 {
		for at := first*stride + k; at < stop; at += stride {
			x := (*[3]float64)(data[at : at+3])
			share := tau * (x[0] + v1*x[1] + v2*x[2])
			x[0] -= share
			x[1] -= share * v1
			x[2] -= share * v2
		}
		return
	}
	for at := first*stride + k; at < stop; at += stride {
		share := tau * (data[at] + v1*data[at+1])
		data[at] -= share
		data[at+1] -= share * v1
	}
}

// Shifts are a complex pair, or two real numbers.
type shifts [2]complex128

// shiftedColumn returns a multiple of the first column of (h − one shift)·(h − the other),
// for a block of at least three rows from row k.
func (f *form) shiftedColumn(s shifts, k int) (x, y, z float64) {
	h00, h01, h10, h11, h21 := f.at(k, k), f.at(k, k+1), f.at(k+1, k), f.at(k+1, k+1), f.at(k+2, k+1)
	scale := size(complex(h00, 0)-s[1]) + math.Abs(h10)
	if scale == 0 {
		return 0, 0, 0
	}
	h10 /= scale
	x = h10*h01 + (h00-real(s[0]))*((h00-real(s[1]))/scale) - imag(s[0])*(imag(s[1])/scale)
	return x, h10 * ((h00 - real(s[0])) + (h11 - real(s[1]))), h10 * h21
}

// bulgeFor returns the reflector that starts a step with these shifts at row k.
func (f *form) bulgeFor(s shifts, k int) reflector {
	x, y, z := f.shiftedColumn(s, k)
	r, _ := reflectorFor(3, x, y, z)
	return r
}

// chase applies a bulge's reflector at row k to the rows of h from top and its columns up to right. It then clears
// column k of the block that ends before row end, and returns the reflector that does so.
func (f *form) chase(r *reflector, k, end, top, right int) reflector {
	r.applyToRows(&f.h, k, k, right)
	r.applyToColumns(&f.h, k, top, min(k+4, end))
	length := min(3, end-k-1)
	if length < 2 {
		return reflector{}
	}
	var third float64
	if length == 3 {
		third = f.at(k+3, k)
		f.set(k+3, k, 0)
	}
	next, beta := reflectorFor(length, f.at(k+1, k), f.at(k+2, k), third)
	f.set(k+1, k, beta)
	f.set(k+2, k, 0)
	return next
}

// standardize makes the 2×2 block at row k triangular, or if its values are complex, gives it an even diagonal.
func (f *form) standardize(k int) {
	a, b, c, d, _, _, _, _, cos, sin := helpers.Dlanv2(f.at(k, k), f.at(k, k+1), f.at(k+1, k), f.at(k+1, k+1))
	upper, lower := f.h.Row(k), f.h.Row(k+1)
	upper[k], upper[k+1], lower[k], lower[k+1] = a, b, c, d
	if f.basis.Rows == 0 {
		return
	}
	vectors.Rotate(upper[k+2:], lower[k+2:], cos, sin)
	vectors.Rotate(f.basis.Row(k), f.basis.Row(k+1), cos, sin)
	for at := k; at < k*f.h.Stride; at += f.h.Stride {
		x := (*[2]float64)(f.h.Data[at:])
		x[0], x[1] = cos*x[0]+sin*x[1], cos*x[1]-sin*x[0]
	}
}
