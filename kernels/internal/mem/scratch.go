package mem

import "sync"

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

// largestBlock is the most bytes that a product ever borrows. Anything larger
// has a shelf of its own, where the stream of products does not keep it alive.
const largestBlock = 8 << 20

var blocks, outsized Shelf

// Scratch is borrowed memory.
type Scratch[T Float] struct {
	Data  []T // aligned, with arbitrary contents
	shelf *Shelf
}

// Borrow returns scratch memory of n elements.
func Borrow[T Float](n int) *Scratch[T] {
	shelf := &blocks
	if n > largestBlock/Size[T]() {
		shelf = &outsized
	}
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
