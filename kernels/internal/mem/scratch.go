package mem

import (
	"math/bits"
	"sync"
)

// A Shelf keeps idle values of one generic type, apart for each element type. The zero value is empty.
type Shelf struct {
	single pool[float32]
	double pool[float64]
}

type pool[T Float] struct{ sync.Pool }

func poolOf[T Float](s *Shelf) *pool[T] { return Pick[pool[T]](&s.single, &s.double) }

// Take returns a value that was put on the shelf, or a new one.
func Take[T Float, V any](s *Shelf) *V {
	if v, ok := poolOf[T](s).Get().(*V); ok {
		return v
	}
	return new(V)
}

// Put leaves v for a later [Take].
func Put[T Float, V any](s *Shelf, v *V) { poolOf[T](s).Put(v) }

// Loans up to 2^smallBits elements share a shelf, and larger ones have one for each power of four.
// So a stream of small loans neither keeps a large one alive nor grows to its size.
const smallBits = 13

var shelves [bits.UintSize / 2]Shelf

// Scratch is borrowed memory.
type Scratch[T Float] struct {
	Data  []T // aligned, with arbitrary contents
	shelf *Shelf
	older *Scratch[T] // in an Arena
}

// Borrow returns scratch memory of n elements.
func Borrow[T Float](n int) *Scratch[T] {
	shelf := &shelves[(bits.Len(uint(n)>>smallBits)+1)/2]
	s := Take[T, Scratch[T]](shelf)
	if cap(s.Data) < n {
		s.Data = Aligned[T](max(n, cap(s.Data)*3/2))
	}
	s.Data = s.Data[:n]
	s.shelf = shelf
	return s
}

// Return ends the loan.
func (s *Scratch[T]) Return() { Put[T](s.shelf, s) }

// An Arena hands out scratch memory that is all returned together. The zero value is ready.
type Arena[T Float] struct {
	newest *Scratch[T]
	free   []T // of a loan that small requests share
}

// Vector returns n aligned elements with arbitrary contents.
func (a *Arena[T]) Vector(n int) []T {
	const sharedLoan = 1<<smallBits - 1
	wholeLines := (n + PerLine[T]() - 1) / PerLine[T]() * PerLine[T]()
	if wholeLines > sharedLoan {
		return a.borrow(n)
	}
	if wholeLines > len(a.free) {
		a.free = a.borrow(sharedLoan)
	}
	vector := a.free[:n:n]
	a.free = a.free[wholeLines:]
	return vector
}

func (a *Arena[T]) borrow(n int) []T {
	loan := Borrow[T](n)
	loan.older = a.newest
	a.newest = loan
	return loan.Data
}

// Release returns all the memory.
func (a *Arena[T]) Release() {
	for a.newest != nil {
		loan := a.newest
		a.newest = loan.older
		loan.older = nil
		loan.Return()
	}
	a.free = nil
}
