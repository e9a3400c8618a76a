package kernels

import (
	"fmt"
	"math"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/vec"
)

// This file has what goes between a model's products. The matrices of a call have one shape and are not transposed
// views, and dst is the same view as a source or does not overlap it.

// Activate sets dst = f(src), on as many threads as that deserves. It may work in place.
func (e Engine[T]) Activate(dst, src Matrix[T], f Activation) {
	f.check()
	job := newRowJob(activating, &dst, &src)
	job.function = e.routines().curve(f).Function
	if dst.Stride == dst.Cols && src.Stride == src.Cols {
		job.dst = View(1, dst.Rows*dst.Cols, dst.Data)
		job.src = View(1, src.Rows*src.Cols, src.Data)
	}
	e.shareRows(&job)
}

// SoftmaxRows is [Softmax] for each row, on as many threads as that deserves. It may work in place.
// In a row of n, a probability whose logit is d below the largest is within 16 + d + n/8 ULP, even at worst.
// One that is too small to be a normal number may be 0.
func (e Engine[T]) SoftmaxRows(dst, src Matrix[T]) {
	job := newRowJob(softening, &dst, &src)
	e.shareRows(&job)
}

// LayerNorm sets each row of dst to z·gain + bias, where z = (x − mean)/√(variance + epsilon) and x is that row of
// src + residual. residual may be the zero Matrix, and dst may be src or residual. The variance divides by the columns.
//
// In a row of n, z is within (40 + n/512)·(1 + |z|) ULP of 1, however large or small the mean and the variance of
// the rounded x are. A row with NaN or Inf becomes NaN.
func (e Engine[T]) LayerNorm(dst, src, residual Matrix[T], gain, bias []T, epsilon float64) {
	job := newRowJob(normalising, &dst, &src)
	if residual.Rows != 0 || residual.Cols != 0 {
		residual.checkPlain("residual", src.Rows, src.Cols)
		checkSameOrApart("dst", &dst, "residual", &residual)
		residual.noteRead()
		job.residual = residual
	}
	checkRowApart(&dst, "gain", gain)
	checkRowApart(&dst, "bias", bias)
	if !(epsilon >= 0 && epsilon <= math.MaxFloat32) {
		panic(fmt.Sprintf("kernels: epsilon is %g", epsilon))
	}
	job.gain, job.bias, job.epsilon = gain, bias, epsilon
	e.shareRows(&job)
}

// checkRowApart is for an operand that goes with each of dst's rows.
func checkRowApart[T Float](dst *Matrix[T], name string, x []T) {
	checkLength(name, len(x), dst.Cols)
	checkApartFromVector("dst", dst, name, x)
	mem.NoteRead(x)
}

type rowWork uint8

const (
	activating rowWork = iota
	softening
	normalising
)

// A rowJob is one of those calls, cut into tasks.
type rowJob[T Float] struct {
	work               rowWork
	dst, src, residual Matrix[T]
	function           func(dst, src []T) // nil for the identity
	gain, bias         []T
	epsilon            float64

	vec *vec.Kernels[T]
	tiling
}

var rowJobs mem.Shelf

func newRowJob[T Float](work rowWork, dst, src *Matrix[T]) rowJob[T] {
	src.checkPlain("src", src.Rows, src.Cols)
	checkElementwise(dst, src)
	return rowJob[T]{work: work, dst: *dst, src: *src}
}

func (e *Engine[T]) shareRows(j *rowJob[T]) {
	rows, cols := j.dst.Rows, j.dst.Cols
	if rows == 0 || cols == 0 {
		return
	}
	r := e.routines()
	j.vec = r.vec
	cycles := float64(rows) * float64(passCycles+cols/r.lanes*curveCycles)
	team := teamFor(cycles, e.Threads)
	j.tiling = tiling{split{rows, 1, 1}, split{cols, mem.PerLine[T](), 1}}
	if team == 1 {
		j.Do(0)
		return
	}
	tasks := team * max(1, min(tasksPerThread, int(cycles/leastSliceCycles)/team))
	j.rows.pieces = min(rows, tasks)
	if j.work == activating {
		j.cols.pieces = min(tasks/j.rows.pieces, j.cols.units())
	}
	shared := mem.Take[T, rowJob[T]](&rowJobs)
	*shared = *j
	pool.Run(shared, j.rows.pieces*j.cols.pieces, team)
	*shared = rowJob[T]{}
	mem.Put[T](&rowJobs, shared)
}

// Do works on one block.
func (j *rowJob[T]) Do(task int) {
	first, col, rows, cols := j.block(task)
	for i := first; i < first+rows; i++ {
		dst, src := j.dst.from(i, col)[:cols], j.src.from(i, col)[:cols]
		switch {
		case j.work == softening:
			j.vec.Softmax(dst, src)
		case j.work == normalising:
			if j.residual.Rows > 0 {
				j.vec.AddScaled(dst, src, 1, j.residual.Row(i))
				src = dst
			}
			j.vec.LayerNorm(dst, src, j.gain, j.bias, j.epsilon)
		case j.function == nil:
			copy(dst, src)
		default:
			for start, end := range vec.Sweeps(cols) {
				j.function(dst[start:end], src[start:])
			}
		}
	}
}
