package linalg

import (
	"math"

	"github.com/quern/quern/kernels/internal/vec"
)

// A Reflector is I − Tau·v·vᵀ, which takes a vector (alpha, x) to (Beta, 0). v is (1, Gain·x). Where x is zero
// already, Tau is 0. The signs are LAPACK's.
type Reflector[T float] struct{ Beta, Tau, Gain T }

// ReflectorOf returns the reflector for an x that is not zero, given the sum of its squares.
// That sum must be [Plain], with alpha's square.
func ReflectorOf[T float](alpha, squares T) Reflector[T] {
	beta := -withSign(T(math.Sqrt(float64(alpha*alpha+squares))), alpha)
	return Reflector[T]{Beta: beta, Tau: (beta - alpha) / beta, Gain: 1 / (alpha - beta)}
}

// Plain reports whether a vector with these squares is far enough from underflow and overflow to be used as it is.
func Plain[T float](alpha, squares T) bool {
	total := alpha*alpha + squares
	return squares > 0 && total >= 0x1p-60 && IsFinite(total)
}

// rescale brings (alpha, x) to about 1 by a power of two, which it applies to x and returns. It is 0 if x is zero.
func rescale[T float](vectors *vec.Kernels[T], alpha T, x []T) T {
	top := vectors.LargestMagnitude(x)
	if top == 0 {
		return 0
	}
	scale := UnitScale(max(top, vec.Abs(alpha)))
	vectors.Scale(x, scale)
	return scale
}

// Reflect replaces x by the v of the reflector that leaves only its first element, and returns that and tau.
func Reflect[T float](vectors *vec.Kernels[T], x []T) (beta, tau T) {
	alpha, tail := x[0], x[1:]
	x[0] = 1
	squares, scale := T(vectors.Dot(tail, tail)), T(1)
	if !Plain(alpha, squares) {
		scale = rescale(vectors, alpha, tail)
		if scale == 0 {
			return alpha, 0
		}
		squares = T(vectors.Dot(tail, tail))
	}
	r := ReflectorOf(alpha*scale, squares)
	vectors.Scale(tail, r.Gain)
	return r.Beta / scale, r.Tau
}
