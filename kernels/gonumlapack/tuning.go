package gonumlapack

// thresholds are the sizes below which gonum's plain loops win, as make bench-gonum shows.
type thresholds struct {
	// These are orders, or shorter sides.
	cholesky, lu, solve, inverse, condition, norm, triangleNorm, symmetric, general int
	// These are numbers of elements.
	reflectors, svd int
}

var smallest = thresholds{
	cholesky:     4,
	lu:           12,
	solve:        9,
	inverse:      14,
	condition:    4,
	norm:         16,
	triangleNorm: 32,
	symmetric:    20,
	general:      12,
	reflectors:   28 * 28,
	svd:          21 * 21,
}
