package kernels

import (
	"cmp"
	"fmt"
	"math"
)

// An Optimizer turns gradients g into steps on weights w.
type Optimizer uint8

// The optimizers.
const (
	SGD      Optimizer = iota // w −= Rate·(g + Decay·w)
	Momentum                  // v = Momentum·v − Rate·(g + Decay·w); w += v
	AdamW                     // Loshchilov and Hutter's, with β₁ = Momentum, β₂ = 0.999 and ε = 10⁻⁸
)

var momentsOf = [...]int{SGD: 0, Momentum: 1, AdamW: 2}

// A Step is the settings of one update.
type Step struct {
	Rate, Decay, Momentum float64
	L1                    float64 // each weight also moves by Rate·L1 against its sign
	Number                int     // counted from 1, for AdamW's bias correction
}

// A Parameter is a matrix of weights with its optimizer's state. One written as a literal trains by SGD.
type Parameter[T Float] struct {
	// The weights are Factor·Values. Factor stays 1 unless Lazy is set, and 0 stands for 1.
	Values Matrix[T]
	Factor T
	// Lazy makes SGD decay Factor instead of Values, so that the rows for which a sparse
	// input is zero are not touched at all.
	Lazy bool
	// Moments is nothing for SGD, the velocity for Momentum, and the mean and mean square for AdamW.
	Moments []Matrix[T]

	optimizer Optimizer
	gradient  Matrix[T]   // AdamW's
	adam      adamArgs[T] // the constants of the step under way
	decay     T
}

// NewParameter returns an optimizer's fresh state for values, which it will change in place.
func NewParameter[T Float](values Matrix[T], optimizer Optimizer) *Parameter[T] {
	values.checkPlain("values", values.Rows, values.Cols)
	if optimizer > AdamW {
		panic(fmt.Sprintf("kernels: optimizer is %d, which is no Optimizer", optimizer))
	}
	p := &Parameter[T]{Values: values, Factor: 1, optimizer: optimizer}
	for range momentsOf[optimizer] {
		p.Moments = append(p.Moments, NewMatrix[T](values.Rows, values.Cols))
	}
	if optimizer == AdamW {
		p.gradient = NewMatrix[T](values.Rows, values.Cols)
	}
	return p
}

// Settle multiplies Factor into Values, which are then the weights themselves.
func (p *Parameter[T]) Settle() {
	p.Values.checkPlain("values", p.Values.Rows, p.Values.Cols)
	(&product[T]{routines: routinesOf[T](chosen), beta: cmp.Or(p.Factor, 1), c: p.Values}).scaleC()
	p.Factor = 1
}

// checkStep panics unless p can take the step for a gradient of a·b. It comes before any weight changes.
func (p *Parameter[T]) checkStep(a, b *Matrix[T], s Step) {
	checkProduct(a, b, &p.Values)
	if want := momentsOf[p.optimizer]; len(p.Moments) != want {
		panic(fmt.Sprintf("kernels: p has %d Moments, not %d: NewParameter sets up an optimizer", len(p.Moments), want))
	}
	checkApart("values", &p.Values, "a", a)
	checkApart("values", &p.Values, "b", b)
	for i := range p.Moments {
		moment := &p.Moments[i]
		moment.checkPlain("a moment", a.Rows, b.Cols)
		checkApart("a moment", moment, "a", a)
		checkApart("a moment", moment, "b", b)
		checkApart("a moment", moment, "values", &p.Values)
	}
	if p.optimizer != AdamW {
		return
	}
	checkApart("a moment", &p.Moments[0], "the other", &p.Moments[1])
	p.gradient.checkPlain("the matrix given to NewParameter", a.Rows, b.Cols)
	if s.Number < 1 {
		panic(fmt.Sprintf("kernels: the step's Number is %d, but AdamW counts from 1", s.Number))
	}
}

// Update takes one step for the gradient alpha·a·b. Each piece of the gradient is used as soon as it is computed.
func (e Engine[T]) Update(p *Parameter[T], alpha T, a, b Matrix[T], s Step) {
	p.checkStep(&a, &b, s)
	noteRows(&p.Values, noteWrite)
	if p.Factor == 0 || p.optimizer != SGD {
		p.Settle() // only SGD's step takes a factor into account
	}
	keep := T(1 - s.Rate*s.Decay)
	if s.L1 != 0 {
		for i := range p.Values.Rows {
			for row, at := p.Values.Row(i), 0; at < len(row); at += longestSweep {
				e.routines().subtractSign(piece(row, at), T(s.Rate*s.L1)/(keep*p.Factor))
			}
		}
	}
	step := product[T]{alpha: -T(s.Rate) * alpha, a: a, b: b, after: epilogue[T]{kind: optimize, parameter: p}}
	switch p.optimizer {
	case SGD:
		step.c, step.beta, step.after.kind = p.Values, keep, nothing
		if p.Lazy && keep > 0.5 {
			if p.Factor < 0x1p-10 {
				p.Settle()
			}
			p.Factor, step.beta = p.Factor*keep, 1
		}
		step.alpha /= p.Factor
	case Momentum:
		step.c, step.beta, p.decay = p.Moments[0], T(s.Momentum), T(s.Rate*s.Decay)
	case AdamW:
		const beta2, epsilon = 0.999, 1e-8
		meanBias, rootBias := 1-math.Pow(s.Momentum, float64(s.Number)), math.Sqrt(1-math.Pow(beta2, float64(s.Number)))
		p.adam = adamArgs[T]{meanShare: T(1 - s.Momentum), squareShare: 1 - beta2, epsilon: T(epsilon * rootBias), rate: T(s.Rate * rootBias / meanBias), keep: keep}
		step.c, step.alpha = p.gradient, alpha
	}
	e.run(&step)
}

// step is Update's epilogue, for the elements c of the velocity or the gradient that start at (i, j).
func (p *Parameter[T]) step(r *routines[T], c []T, i, j int) {
	w := p.Values.from(i, j)[:len(c)]
	if p.optimizer == Momentum {
		r.momentum(w, c, p.decay)
		return
	}
	args := p.adam
	args.w, args.gradient, args.mean, args.square = w, c, p.Moments[0].from(i, j), p.Moments[1].from(i, j)
	r.adam(args)
}
