package linalg

import (
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/mem"
)

var indexes mem.Shelf

// Gemm sets c = alpha·a·b + beta·c. Any of the three may be a transposed view, or empty.
// It skips the zeros of an a that has little else, unless b has a NaN or Inf for them to pass on.
func Gemm[T float](e kernels.Engine[T], alpha T, a, b kernels.Matrix[T], beta T, c kernels.Matrix[T]) {
	if c.IsTransposed() {
		a, b, c = b.T(), a.T(), c.T()
	}
	if alpha != 0 && !a.IsTransposed() && b.IsTransposed() && SuitsDots(c.Rows, c.Cols, a.Cols) {
		rows := b.T()
		for i := range c.Rows {
			blendDots(e, alpha, &rows, a.Row(i), beta, c.Row(i), 0, 1)
		}
		return
	}
	if alpha == 0 || min(c.Rows, c.Cols, a.Cols) < probedSide || !seemsEmpty(plain(a)) {
		e.Gemm(alpha, a, b, beta, c)
		return
	}
	index := mem.Take[T, kernels.Nonzeros](&indexes)
	sparse := kernels.Sparse(plain(a), index)
	if a.IsTransposed() {
		sparse = sparse.T()
	}
	if sparse.IsSparse() && IsFinite(Largest(e, b)) {
		a = sparse
	}
	e.Gemm(alpha, a, b, beta, c)
	mem.Put[T](&indexes, index)
}

// SuitsDots reports whether a product of rows by rows is so few inner products that a plan or a copy would cost more.
func SuitsDots(m, n, k int) bool {
	return uint(m-1)|uint(n-1) < dottedSide && k >= dottedDepth*m && (k <= unplannedElements/dottedSide || m*n == 1)
}

// seemsEmpty reports whether nearly all of some scattered elements are zero.
func seemsEmpty[T float](a matrix[T]) bool {
	// Multiples of these fractions of 2³² spread evenly over a square.
	const down, across = 0xc13fa9a9, 0x91e10da5
	nonzeros := 0
	for probe := range uint32(probes) {
		i := uint64((probe+1)*down) * uint64(a.Rows) >> 32
		j := uint64((probe+1)*across) * uint64(a.Cols) >> 32
		if a.Data[int(i)*a.Stride+int(j)] != 0 {
			nonzeros++
		}
		if nonzeros > mostNonzeroProbes {
			return false
		}
	}
	return true
}
