package gonumblas

// This file is every size up to which a call is left to gonum.

// thresholds are the sizes below which gonum's plain loops win, as BenchmarkCrossover shows.
type thresholds struct {
	vector, symv, syr2, trmv, trsv int // n
	gemv, ger, symm, triangular    int // m·n
	rankUpdate                     int // n·(n + k)
	complexSide                    int // the shortest, where a matrix is symmetric or triangular
	complexTerms                   float64
}

var smallest = thresholds{
	vector:     96,
	symv:       192,
	syr2:       128,
	trmv:       320,
	trsv:       64,
	gemv:       80 * 80,
	ger:        300 * 300,
	symm:       10 * 10,
	triangular: 48 * 48,
	rankUpdate: 14 * 28,

	complexSide:  4,
	complexTerms: 512,
}

// gonum's trmm and trsm make a call for each element of a triangle on the left, and for each of B with one on
// the right. So within smallest.triangular they still win only with up to this many rows of B.
const gonumRowsLeft, gonumRowsRight = 24, 3

// tinyVector is the length up to which a plain loop is over before gonum has checked its arguments again.
const tinyVector = 8
