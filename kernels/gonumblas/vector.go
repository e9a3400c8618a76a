package gonumblas

import "github.com/quern/quern/kernels"

// A vector is an n×1 matrix, which a negative increment runs through from its end.
type vector[T float] struct {
	matrix[T]
	backwards bool
}

func (a *arguments[T]) vector(n int, data []T, increment int) vector[T] {
	return vector[T]{a.matrix(n, 1, data, max(increment, -increment)), increment < 0}
}

// places returns where in Data the first element is, and the step to the next.
func (v *vector[T]) places() (first, step int) {
	if v.backwards {
		return (v.Rows - 1) * v.Stride, -v.Stride
	}
	return 0, v.Stride
}

func (v *vector[T]) gather(dst []T) {
	at, step := v.places()
	if step == 1 {
		copy(dst, v.Data)
		return
	}
	for i := range dst {
		dst[i] = v.Data[at+i*step]
	}
}

func (v *vector[T]) scatter(src []T) {
	at, step := v.places()
	for i, x := range src {
		v.Data[at+i*step] = x
	}
}

// An access says what is done to a vector.
type access uint8

const (
	read access = 1 << iota
	write
)

// contiguously hands use the vector's elements as a slice, by way of a copy unless they lie as one.
func contiguously[T float](v vector[T], how access, use func([]T)) {
	if v.Stride == 1 && !v.backwards {
		use(v.Data[:v.Rows])
		return
	}
	s := borrow[T](1, v.Rows)
	elements := s.Row(0)
	if how&read != 0 {
		v.gather(elements)
	}
	use(elements)
	if how&write != 0 {
		v.scatter(elements)
	}
	s.giveBack()
}

// asColumn is contiguously for a use that takes any positive stride.
func asColumn[T float](v vector[T], how access, use func(matrix[T])) {
	if v.backwards {
		contiguously(v, how, func(x []T) { use(kernels.View(len(x), 1, x)) })
	} else {
		use(v.matrix)
	}
}

func asRow[T float](x []T) matrix[T] { return kernels.View(1, len(x), x) }
