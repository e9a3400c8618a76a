package gonumblas

import (
	"math"
	"runtime"

	"github.com/quern/quern/internal/cpu"
)

// This file is every size up to which a call is left to gonum.

// thresholds are the sizes below which gonum's plain loops win, as BenchmarkCrossover shows.
type thresholds struct {
	vector, symv, syr2, trmv, trsv  int // n
	length, scalarLoop, stridedCopy int // n; the first is for nrm2, and the second for rot and asum
	gemvRow, gerRow                 int // n, under which A is thin
	gemv, ger, symm, triangular     int // m·n
	banded                          int // m·n, from which threads share a thin A
	complexSide, complexOrder       int // the middle side of a product; that of a symmetric or triangular matrix
	transposedDepth                 int // k of a rank update whose factor is transposed

	// gonum's trmm and trsm make a call for each element of a triangle on the left, and for each of B with one on
	// the right. So even a small call is Quern's from this many rows of B, or this order of a triangle on the right.
	rowsLeft, rowsRight, orderRight int

	product, rankUpdate, dots, complexTerms float64 // multiplications
}

var smallest = thresholdsFor(cpu.Chosen)

// never is a size that no call reaches.
const never = math.MaxInt

func thresholdsFor(set cpu.Set) thresholds {
	t := thresholds{
		vector:          96,
		symv:            32,
		syr2:            128,
		trmv:            160,
		trsv:            28,
		length:          96,
		scalarLoop:      24,
		stridedCopy:     4096,
		gemvRow:         24,
		gerRow:          128,
		gemv:            56 * 56,
		ger:             300 * 300,
		symm:            10 * 10,
		triangular:      32 * 32,
		banded:          1 << 17,
		complexSide:     5,
		complexOrder:    24,
		transposedDepth: dotOverhead,
		rowsLeft:        9,
		rowsRight:       5,
		orderRight:      97,
		rankUpdate:      5000,
		dots:            1500,
		complexTerms:    1000,
	}
	if set != cpu.Generic {
		return t
	}

	// Go kernels have no vector units, and gain only by blocks and threads. On x86, gonum has SSE2 against that.
	t.symv, t.trsv, t.complexTerms = 64, 100, 64*64*64
	t.vector, t.syr2, t.trmv, t.gemv, t.ger = never, never, never, never, never
	t.transposedDepth = never
	if runtime.GOARCH == "amd64" {
		t.symm, t.triangular, t.complexOrder = never, never, never
		t.rowsLeft, t.rowsRight, t.orderRight = never, never, never
		t.product, t.rankUpdate = math.Inf(1), math.Inf(1)
	} else {
		t.complexOrder, t.rankUpdate = 160, 100*100*100
	}
	return t
}

const (
	// dotOverhead is what each call in gonum's syrk costs, in multiplications.
	dotOverhead = 24
	// tinyVector is the length up to which a plain loop is over before gonum has checked its arguments again.
	// tinyTerms is the same for a product.
	tinyVector, tinyTerms = 8, 12 * 12 * 12
	// bandElements of a thin matrix are a task.
	bandElements = 1 << 14
)
