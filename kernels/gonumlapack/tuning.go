package gonumlapack

import (
	"math"

	"github.com/quern/quern/internal/cpu"
)

// thresholds are the sizes below which gonum's plain loops win, as make bench-gonum shows.
type thresholds struct {
	// These are orders, or shorter sides.
	cholesky, lu, solve, inverse, condition, norm, triangleNorm, symmetric, general int
	// These are numbers of elements. singularValues is for an SVD without vectors.
	reflectors, svd, singularValues int
	// leavesManyVectors leaves gonum a solve with more than fewVectors right-hand sides, whatever its order.
	leavesManyVectors bool
}

const fewVectors = 3

var smallest = thresholdsFor(cpu.Chosen)

// never is a size that no call reaches.
const never = math.MaxInt

func thresholdsFor(set cpu.Set) thresholds {
	t := thresholds{
		cholesky:       4,
		lu:             12,
		solve:          9,
		inverse:        14,
		condition:      4,
		norm:           16,
		triangleNorm:   32,
		symmetric:      20,
		general:        12,
		reflectors:     28 * 28,
		svd:            21 * 21,
		singularValues: 21 * 21,
	}
	if set == cpu.Generic {
		// Go kernels have no vector units, so Quern keeps only the routines in which it has a better method.
		t.cholesky, t.lu, t.inverse, t.reflectors, t.singularValues = never, never, never, never, never
		t.symmetric, t.svd = 128, 200*200
		t.leavesManyVectors = true
	}
	return t
}

func (t *thresholds) takesSolve(n, vectors int) bool {
	return n >= t.solve && (vectors <= fewVectors || !t.leavesManyVectors)
}
