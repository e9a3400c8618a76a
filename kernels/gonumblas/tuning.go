package gonumblas

// This file is every size up to which a call is left to gonum.

// thresholds are the sizes below which gonum's plain loops win, as BenchmarkCrossover shows.
type thresholds struct {
	vector, symv, syr2, trmv, trsv int // n
	scalarLoop, stridedCopy        int // n; the first is for rot and asum
	gemvRow, gerRow                int // n, under which A is thin
	gemv, ger, symm, triangular    int // m·n
	banded                         int // m·n, from which threads share a thin A
	complexSide, complexOrder      int // the middle side of a product; that of a symmetric or triangular matrix

	rankUpdate, dots, complexTerms float64 // multiplications
}

var smallest = thresholds{
	vector:       96,
	symv:         32,
	syr2:         128,
	trmv:         160,
	trsv:         28,
	scalarLoop:   24,
	stridedCopy:  4096,
	gemvRow:      24,
	gerRow:       128,
	gemv:         56 * 56,
	ger:          300 * 300,
	symm:         10 * 10,
	triangular:   32 * 32,
	banded:       1 << 17,
	complexSide:  5,
	complexOrder: 24,
	rankUpdate:   5000,
	dots:         1500,
	complexTerms: 1000,
}

const (
	// gonum's trmm and trsm make a call for each element of a triangle on the left, and for each of B with one on
	// the right. So within smallest.triangular they still win only with up to this many rows of B.
	gonumRowsLeft, gonumRowsRight = 8, 4
	// gonumOrderRight is the largest triangle on the right for which they do.
	gonumOrderRight = 96
	// dotOverhead is what each call in gonum's syrk costs, in multiplications.
	dotOverhead = 24
	// tinyVector is the length up to which a plain loop is over before gonum has checked its arguments again.
	tinyVector = 8
	// bandElements of a thin matrix are a task.
	bandElements = 1 << 14
)
