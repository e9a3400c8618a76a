package kernels

import (
	"sync"
	"unsafe"
)

// A workspace is the scratch memory of one running task. Its buffers grow to the block sizes and no further.
type workspace[T Float] struct {
	left, right, result buffer[T]

	// Work that is shared among threads lives here because it must be on the heap.
	job     sharedProduct[T]
	vectors sharedVectors[T]
}

// workspaces holds one pool for each precision.
var workspaces [2]sync.Pool

func borrow[T Float]() *workspace[T] {
	if w, ok := workspaces[unsafe.Sizeof(T(0))/8].Get().(*workspace[T]); ok {
		return w
	}
	return new(workspace[T])
}

func (w *workspace[T]) giveBack() { workspaces[unsafe.Sizeof(T(0))/8].Put(w) }

type buffer[T Float] []T

// take returns n aligned elements with arbitrary contents.
func (b *buffer[T]) take(n int) []T {
	if len(*b) < n {
		*b = NewVector[T](max(n, len(*b)*3/2))
	}
	return (*b)[:n]
}

func (b *buffer[T]) matrix(rows, cols int) Matrix[T] {
	stride := Stride[T](cols)
	return Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: b.take(rows * stride)}
}
