package kernels

import (
	"fmt"
	"math"
)

// A Precision is how exactly an [Engine] multiplies float32 matrices. Operands and results are floats in all of them.
//
// Int16 and Int8 round each element of a by at most δ times the largest magnitude in its row, and each element of b
// likewise by its column. The rounded numbers are multiplied and summed exactly, 512 at a time. So an element of a·b
// is off by at most δ·(max|a|·Σ|b| + max|b|·Σ|a|) + k·δ²·max|a|·max|b|, over its row and column, beside
// float32's own rounding. Zeros stay zero, and magnitudes under 2⁻¹¹⁵ may become zero.
// The product of two scales can underflow, which costs a result up to 2⁻¹¹⁹ for each 512 terms.
// NaN or Inf in a row of a, or in a column of b, makes that row or column of the result NaN.
type Precision uint8

// The precisions.
const (
	Full  Precision = iota // the operands as they are
	Int16                  // for training: δ = 1/4094
	Int8                   // for inference on packed weights: δ = 1/126, or 1/254 with VNNI or SDOT
)

var precisionNames = [...]string{Full: "full", Int16: "int16", Int8: "int8"}

// String returns full, int16 or int8.
func (p Precision) String() string {
	p.check()
	return precisionNames[p]
}

func (p Precision) check() {
	if int(p) >= len(precisionNames) {
		panic(fmt.Sprintf("kernels: the engine's Precision is %d, which is no precision", uint8(p)))
	}
}

// anyRows stands for the rows that will meet a packed B, which is coded only once.
const anyRows = math.MaxInt

// multiplierFor returns the kernels for an m×k matrix times a k×n one, or nil if floats are to do it.
func (r *routines[T]) multiplierFor(p Precision, m, n, k int, transA bool) *multiplier[T] {
	if p == Full {
		return nil
	}
	p.check()
	integers := r.integers[p]
	switch {
	case integers == nil || r.atAnySize:
		return integers
	case p == Int16 && r.twoPorts && !integers.needsDots && m != anyRows:
		return nil
	case integers.overhead(float64(m), float64(n), k, transA) >= 1:
		return nil
	default:
		return integers
	}
}

// overhead estimates what coding the factors and scaling the sums cost, as a share of what integers save.
func (c *coding) overhead(m, n float64, k int, transA bool) float64 {
	depth := float64(k)
	forA := integerCols + integerRowTerms/depth
	if transA || !c.fillsWords(k) {
		forA += copiedIntegerCols
	}
	return forA/n + integerRows/m + integerTerms/depth
}

func (c *coding) precision() Precision {
	if c.terms == 2 {
		return Int16
	}
	return Int8
}

// gain returns about how many times as fast as floats m is.
func (m *multiplier[T]) gain() float64 {
	gain := int16Gain
	if m.precision() == Int8 {
		gain = int8Gain
	}
	if m.needsDots {
		gain *= dotsGain
	}
	return gain
}
