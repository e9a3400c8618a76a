package linalg

// This file has plain loops, for operands too small to repay a call of the kernels.

// Strided is a matrix whose element (i, j) is Data[i*RowStep+j*ColStep]. One of the steps is 1.
type Strided[T float] struct {
	Data             []T
	RowStep, ColStep int
}

// TinyGemm sets the m×n matrix c = alpha·a·b + beta·c, within [TinyGemmSide]. c may overlap a factor.
func TinyGemm[T float](m, n, k int, alpha T, a, b *Strided[T], beta T, c []T, stride int) {
	var sums [TinyGemmSide * TinyGemmSide]T
	x, aRow, aCol := a.Data, a.RowStep, a.ColStep
	y, bRow, bCol := b.Data, b.RowStep, b.ColStep
	for i := range m {
		for j := range n {
			sums[i*n+j] = StridedDot(k, x, i*aRow, aCol, y, j*bCol, bRow)
		}
	}
	for i := range m {
		for j, sum := range sums[i*n:][:n] {
			sum *= alpha
			if beta != 0 {
				sum += beta * c[i*stride+j]
			}
			c[i*stride+j] = sum
		}
	}
}

// StridedDot returns the sum of n products, of which the first is x[i]·y[j].
func StridedDot[T float](n int, x []T, i, xStep int, y []T, j, yStep int) (sum T) {
	for range n {
		sum += x[i] * y[j]
		i += xStep
		j += yStep
	}
	return sum
}

// StridedScale multiplies n elements of x by alpha.
func StridedScale[T float](n int, alpha T, x []T, step int) {
	for i := range n {
		x[i*step] *= alpha
	}
}
