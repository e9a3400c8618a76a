package gonumlapack

// thresholds are the sizes below which gonum's plain loops win, as make bench-gonum shows.
type thresholds struct {
	// These are orders, or shorter sides.
	cholesky, lu, solve, inverse, condition, norm, symmetric, general int
	// These are numbers of elements.
	qr, applyQ, formQ, svd int
}

var smallest = thresholds{
	cholesky:  4,
	lu:        8,
	solve:     4,
	inverse:   8,
	condition: 4,
	norm:      16,
	symmetric: 8,
	general:   6,
	qr:        64,
	applyQ:    100,
	formQ:     100,
	svd:       100,
}
