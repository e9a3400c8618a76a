package kernels

import (
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/vec"
)

// Copy sets dst to src. Either may be a transposed view. They are the same view or do not overlap.
func Copy[T Float](dst, src Matrix[T]) {
	if dst.transposed {
		dst, src = dst.T(), src.T()
	}
	src.check("src")
	checkElementwise(&dst, &src)
	if src.Rows > 0 && src.Cols > 0 {
		routinesOf[T](chosen).copyMatrix(dst, src)
	}
}

// plainCopy returns a copy of m in scratch memory that is not a transposed view.
func (r *routines[T]) plainCopy(memory *buffer[T], m Matrix[T]) Matrix[T] {
	plain := memory.matrix(m.Rows, m.Cols)
	r.copyMatrix(plain, m)
	return plain
}

// copyMatrix sets the plain matrix dst to src, which may be a transposed view.
func (r *routines[T]) copyMatrix(dst, src Matrix[T]) {
	if src.transposed {
		r.turnOver(&dst, &src)
		return
	}
	for i := range src.Rows {
		copy(dst.Row(i), src.Row(i))
	}
}

// turnOver is copyMatrix for a transposed view, in squares with the side of a vector.
// Each call goes along the longer side, and the ragged end of that side is a call of its own.
func (r *routines[T]) turnOver(dst, src *Matrix[T]) {
	side := r.lanes
	rows, cols := src.stored()
	down := rows > cols
	along, across := max(rows, cols), min(rows, cols)
	m := moveArgs[T]{dstRow: dst.Stride, srcRow: src.Stride}
	if down {
		m.dstStep, m.srcStep = side, side*src.Stride
	} else {
		m.dstStep, m.srcStep = side*dst.Stride, side
	}
	m.ahead = transposeAheadSquares * m.srcStep
	for start := 0; start < across; start += side {
		breadth := min(side, across-start)
		for done := 0; done < along; {
			length := min(side, along-done)
			m.count = min((along-done)/length, vec.LongestSweep/(side*side))
			i, j := start, done
			m.rows, m.cols = breadth, length
			if down {
				i, j = j, i
				m.rows, m.cols = m.cols, m.rows
			}
			m.dst = dst.Data[j*dst.Stride+i:]
			m.src = src.Data[i*src.Stride+j:]
			if length == side && breadth == side {
				r.transposeSquares(mem.OnStack(&m))
			} else {
				r.transposeEdges(mem.OnStack(&m))
			}
			done += m.count * length
		}
	}
}
