package kernels

import "github.com/quern/quern/kernels/internal/nonzero"

// Nonzeros records where a matrix is not zero. The zero value is ready for [Sparse], which reuses its memory.
type Nonzeros struct{ index nonzero.Index }

// Sparse finds m's nonzero elements, notes them in z and returns a view of m that knows them.
// As the left factor of a product, the view or its transpose skips the zeros if that is faster,
// and NaN or Inf in the right factor may then not pass through them.
//
// The view is good until m or z changes, and is for one goroutine at a time.
func Sparse[T Float](m Matrix[T], z *Nonzeros) Matrix[T] { return routinesOf[T](chosen).index(m, z) }

// IsSparse reports whether m is a view from [Sparse] that has enough zeros to skip.
func (m Matrix[T]) IsSparse() bool { return m.nonzeros != nil }

func (r *routines[T]) index(m Matrix[T], z *Nonzeros) Matrix[T] {
	m.checkPlain("m", m.Rows, m.Cols)
	m.nonzeros = nil
	if m.Rows == 0 || m.Cols == 0 {
		return m
	}
	m.noteRead()
	inAll := densestSparse * float64(m.Rows) * float64(m.Cols)
	inSample := densestSample * sampledRows * float64(m.Cols)
	z.index.Reset(m.Rows, m.Cols)
	count := 0
	for i := range m.Rows {
		count += nonzero.MarkRow(&z.index, r.vec, i, m.Row(i))
		if float64(count) > inAll || i+1 == sampledRows && float64(count) > inSample {
			return m
		}
	}
	z.index.Finish(count, false)
	m.nonzeros = &z.index
	return m
}
