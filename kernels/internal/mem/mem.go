// Package mem is the memory under the kernels: element types, alignment, overlap and scratch space.
package mem

import "unsafe"

// Float is the element types that have kernels.
type Float interface{ float32 | float64 }

// Pick returns whichever of its arguments is a *V. Generic code so finds what belongs to its
// element type by that type itself, and panics if there is nothing for it.
func Pick[V any](single, double any) *V {
	if v, ok := single.(*V); ok {
		return v
	}
	return double.(*V)
}

// cacheLine is in bytes.
const cacheLine = 64

// Size returns the bytes of an element.
func Size[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// PerLine returns how many elements fill a cache line.
func PerLine[T Float]() int { return cacheLine / Size[T]() }

// Aligned returns n zeros that start on a cache line.
func Aligned[T Float](n int) []T {
	data := make([]T, n+PerLine[T]())
	skip := int(-uintptr(unsafe.Pointer(&data[0]))%cacheLine) / Size[T]()
	return data[skip : skip+n : skip+n]
}

// Distance returns how many elements after x's start y starts. That wraps around if y starts first.
// Both addresses are taken with no call between them, at which a stack could move.
func Distance[T Float](x, y []T) uintptr {
	bytes := uintptr(unsafe.Pointer(unsafe.SliceData(y))) - uintptr(unsafe.Pointer(unsafe.SliceData(x)))
	return bytes / unsafe.Sizeof(T(0))
}

// Cross reports whether two slices that are not empty share memory. Disjoint blocks of one matrix may.
func Cross[T Float](x, y []T) bool {
	return Distance(x, y) < uintptr(len(x)) || Distance(y, x) < uintptr(len(y))
}

// OnStack returns p, and hides from the compiler where it goes. Whatever is passed to a function
// value is otherwise moved to the heap. The callee must keep neither p nor anything that it points at.
func OnStack[V any](p *V) *V { return (*V)(hide(unsafe.Pointer(p))) }

// hide takes p through an integer, which the runtime would not adjust if the stack moved meanwhile. A stack moves only
// at a call that checks its size, so the directives keep out those that the race detector and checkptr would add.
//
//go:nosplit
//go:nocheckptr
//go:norace
func hide(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// Blend sets c = alpha·sum + beta·c, and does not read c if beta is 0.
func Blend[T Float](c *T, alpha, sum, beta T) {
	if beta == 0 {
		*c = alpha * sum
	} else {
		*c = T(alpha*sum) + beta**c //nolint:unconvert // it fixes which product a compiler may fuse
	}
}

// At returns the n elements that start so many beyond first. They must lie within first's allocation, even if n is 0.
func At[T Float](first *T, offset, n int) []T {
	return unsafe.Slice((*T)(unsafe.Add(unsafe.Pointer(first), offset*Size[T]())), n)
}
