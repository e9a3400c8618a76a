package gonumblas

import (
	"math/bits"
	"sync"
	"unsafe"

	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels"
)

type (
	float           = kernels.Float
	matrix[T float] = kernels.Matrix[T]
)

// arguments turns BLAS arguments into views, and notes whether any is bad or empty.
type arguments[T float] struct{ declined bool }

func (a *arguments[T]) require(ok bool) { a.declined = a.declined || !ok }

func fits(rows, cols, stride, length int) bool {
	overflow, lastRow := bits.Mul(uint(rows-1), uint(stride))
	return rows > 0 && cols > 0 && stride >= cols && length >= cols && overflow == 0 && lastRow <= uint(length-cols)
}

func (a *arguments[T]) matrix(rows, cols int, data []T, stride int) matrix[T] {
	a.require(fits(rows, cols, stride, len(data)))
	return matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: data}
}

// operand returns op(data), which is rows×cols.
func (a *arguments[T]) operand(t blas.Transpose, rows, cols int, data []T, stride int) matrix[T] {
	if t == blas.NoTrans {
		return a.matrix(rows, cols, data, stride)
	}
	a.require(t == blas.Trans || t == blas.ConjTrans)
	return a.matrix(cols, rows, data, stride).T()
}

// apart declines a call whose result overlaps an operand. BLAS forbids that, and a program may rely on what gonum makes of it.
func (a *arguments[T]) apart(result *matrix[T], operands ...*matrix[T]) {
	for _, operand := range operands {
		a.require(!a.declined && !(crossing(result.Data, operand.Data) && result.Overlaps(*operand)))
	}
}

// crossing reports whether two slices share memory. It is quicker than Overlaps, but takes disjoint blocks of one matrix to cross.
func crossing[T float](x, y []T) bool {
	first, second := uintptr(unsafe.Pointer(&x[0])), uintptr(unsafe.Pointer(&y[0]))
	size := unsafe.Sizeof(x[0])
	return second-first < uintptr(len(x))*size || first-second < uintptr(len(y))*size
}

// detached returns the operand, or a copy if it overlaps the result.
func detached[T float](operand, result matrix[T]) matrix[T] {
	if !operand.Overlaps(result) {
		return operand
	}
	clone := kernels.NewMatrix[T](operand.Rows, operand.Cols)
	kernels.Copy(clone, operand)
	return clone
}

func (a *arguments[T]) isLower(ul blas.Uplo) bool {
	a.require(ul == blas.Lower || ul == blas.Upper)
	return ul == blas.Lower
}

// side returns whether a square matrix stands on the left of an m×n one, and its order.
func (a *arguments[T]) side(s blas.Side, m, n int) (left bool, order int) {
	a.require(s == blas.Left || s == blas.Right)
	if s == blas.Left {
		return true, m
	}
	return false, n
}

// A scratch is pooled memory for one matrix, with arbitrary contents.
type scratch[T float] struct {
	matrix[T]
	memory []T
	pool   *sync.Pool
}

var singleScratch, doubleScratch sync.Pool

func borrow[T float](rows, cols int) *scratch[T] {
	pool := &doubleScratch
	if tiny := 0x1p-200; T(tiny) == 0 {
		pool = &singleScratch
	}
	s, ok := pool.Get().(*scratch[T])
	if !ok {
		s = &scratch[T]{pool: pool}
	}
	stride := kernels.Stride[T](cols)
	if len(s.memory) < rows*stride {
		s.memory = kernels.NewVector[T](rows * stride)
	}
	s.matrix = matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: s.memory}
	return s
}

func (s *scratch[T]) giveBack() { s.pool.Put(s) }

// halve returns where to cut n in two: near the middle, on a whole number of vectors if n allows.
func halve(n int) int {
	if n > 32 {
		return (n/2 + 8) &^ 15
	}
	return n / 2
}
