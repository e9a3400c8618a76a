package differential

import "math"

// A dd is a double-double number: the unrounded sum of two floats, which has about 32 digits (Dekker, 1971).
type dd struct{ high, low float64 }

func exactly(x float64) dd { return dd{high: x} }

// exactSum returns a + b without rounding.
func exactSum(a, b float64) dd {
	sum := a + b
	fromB := sum - a
	return dd{sum, (a - (sum - fromB)) + (b - fromB)}
}

func (a dd) add(b dd) dd {
	sum := exactSum(a.high, b.high)
	return exactSum(sum.high, sum.low+(a.low+b.low))
}

func (a dd) mul(b dd) dd {
	product := float64(a.high * b.high)
	return exactSum(product, math.FMA(a.high, b.high, -product)+(a.high*b.low+a.low*b.high))
}

func (a dd) div(b dd) dd {
	first := a.high / b.high
	return exactSum(first, a.sub(b.mul(exactly(first))).high/b.high)
}

func (a dd) sqrt() dd {
	if a.high == 0 {
		return dd{}
	}
	root := exactly(math.Sqrt(a.high))
	return exactSum(root.high, a.sub(root.mul(root)).high/(2*root.high))
}

func (a dd) neg() dd       { return dd{-a.high, -a.low} }
func (a dd) sub(b dd) dd   { return a.add(b.neg()) }
func (a dd) size() float64 { return math.Abs(a.high) }

// A complexDD has two such parts.
type complexDD struct{ re, im dd }

func exactComplex(x complex128) complexDD { return complexDD{exactly(real(x)), exactly(imag(x))} }

func (a complexDD) add(b complexDD) complexDD { return complexDD{a.re.add(b.re), a.im.add(b.im)} }
func (a complexDD) sub(b complexDD) complexDD { return complexDD{a.re.sub(b.re), a.im.sub(b.im)} }
func (a complexDD) conj() complexDD           { return complexDD{a.re, a.im.neg()} }
func (a complexDD) over(x dd) complexDD       { return complexDD{a.re.div(x), a.im.div(x)} }
func (a complexDD) rounded() complex128       { return complex(a.re.high, a.im.high) }
func (a complexDD) size() float64             { return a.re.size() + a.im.size() }

func (a complexDD) mul(b complexDD) complexDD {
	return complexDD{a.re.mul(b.re).sub(a.im.mul(b.im)), a.re.mul(b.im).add(a.im.mul(b.re))}
}

// square returns that of the magnitude.
func (a complexDD) square() dd { return a.re.mul(a.re).add(a.im.mul(a.im)) }
