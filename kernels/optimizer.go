package kernels

import (
	"cmp"
	"fmt"
	"math"

	"github.com/quern/quern/kernels/internal/vec"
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
	gradient  Matrix[T] // AdamW's
	// The step under way lives here, where other threads can see it.
	momentum momentumStepper[T]
	adam     adamStepper[T]
}

// NewParameter returns an optimizer's fresh state for values, which it will change in place.
func NewParameter[T Float](values Matrix[T], optimizer Optimizer) *Parameter[T] {
	values.checkPlain("values", values.Rows, values.Cols)
	return newParameter(values, optimizer, values.Stride == values.Cols && values.Cols < narrowCols)
}

// newParameter lays the state out as NewMatrix does, or else without gaps between the rows.
func newParameter[T Float](values Matrix[T], optimizer Optimizer, gapless bool) *Parameter[T] {
	if optimizer > AdamW {
		panic(fmt.Sprintf("kernels: optimizer is %d, which is no Optimizer", optimizer))
	}
	zeros := func() Matrix[T] {
		if gapless {
			return View(values.Rows, values.Cols, NewVector[T](values.Rows*values.Cols))
		}
		return NewMatrix[T](values.Rows, values.Cols)
	}
	p := &Parameter[T]{Values: values, Factor: 1, optimizer: optimizer}
	for range momentsOf[optimizer] {
		p.Moments = append(p.Moments, zeros())
	}
	if optimizer == AdamW {
		p.gradient = zeros()
	}
	return p
}

// Settle multiplies Factor into Values, which are then the weights themselves.
func (p *Parameter[T]) Settle() {
	p.Values.checkPlain("values", p.Values.Rows, p.Values.Cols)
	routinesOf[T](chosen).scaleMatrix(&p.Values, cmp.Or(p.Factor, 1))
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
	p.checkSettings(&s)
}

func (p *Parameter[T]) checkSettings(s *Step) {
	if p.optimizer == AdamW && s.Number < 1 {
		panic(fmt.Sprintf("kernels: the step's Number is %d, but AdamW counts from 1", s.Number))
	}
}

// Update takes one step for the gradient alpha·a·b. Each piece of the gradient is used as soon as it is computed.
func (e Engine[T]) Update(p *Parameter[T], alpha T, a, b Matrix[T], s Step) {
	p.checkStep(&a, &b, s)
	p.Values.noteWrite()
	st := p.stride(&s)
	if st.shrink != 0 {
		e.routines().shrink(p.Values, st.shrink)
	}
	step := product[T]{alpha: alpha * st.gain, a: a, b: b, beta: st.keep, c: *st.target}
	if st.stepper != nil {
		step.after = epilogue[T]{kind: takeStep, stepper: st.stepper}
	}
	e.run(&step)
}

// A stride is how one step is taken. Each value first moves by shrink against its sign.
// Then target = keep·target + gain·gradient, which is a product, and any stepper is its epilogue.
type stride[T Float] struct {
	shrink, keep, gain T
	target             *Matrix[T]
	stepper            stepper[T]
}

func (r *routines[T]) shrink(values Matrix[T], by T) {
	for i := range values.Rows {
		r.vec.SubtractSign(values.Row(i), by)
	}
}

// stride works out the next step, and leaves the Factor as it will be after that.
func (p *Parameter[T]) stride(s *Step) (st stride[T]) {
	if p.Factor == 0 || p.optimizer != SGD && p.Factor != 1 {
		p.Settle() // only SGD's step takes a factor into account
	}
	keep := T(1 - s.Rate*s.Decay) // the share of a weight that decay leaves
	factor := p.Factor
	switch p.optimizer {
	case SGD:
		st = p.strideSGD(s, keep)
	case Momentum:
		st = p.strideMomentum(s)
	case AdamW:
		st = p.strideAdamW(s, keep)
	}
	if s.L1 != 0 {
		st.shrink = T(s.Rate*s.L1) / (keep * factor)
	}
	return st
}

// strideSGD needs no stepper: w = keep·w − rate·gradient is a product with a beta.
func (p *Parameter[T]) strideSGD(s *Step, keep T) stride[T] {
	keep = p.decay(keep)
	return stride[T]{target: &p.Values, keep: keep, gain: -T(s.Rate) / p.Factor}
}

// decay takes keep into the Factor if it can, and returns what is left to multiply the Values by.
func (p *Parameter[T]) decay(keep T) T {
	// These hold the Values within 2¹¹ times the weights.
	const leastKeep, leastFactor = 0.5, 0x1p-10
	if !p.Lazy || !(keep > leastKeep) {
		return keep
	}
	if p.Factor < leastFactor {
		keep *= p.Factor
		p.Factor = 1
		return keep
	}
	p.Factor *= keep
	return 1
}

// strideMomentum has the product make the new velocity, except for its decay.
func (p *Parameter[T]) strideMomentum(s *Step) stride[T] {
	p.momentum = momentumStepper[T]{weights: p.Values, decay: T(s.Rate * s.Decay)}
	return stride[T]{target: &p.Moments[0], keep: T(s.Momentum), gain: -T(s.Rate), stepper: &p.momentum}
}

type momentumStepper[T Float] struct {
	weights Matrix[T]
	decay   T
}

func (m *momentumStepper[T]) step(k *vec.Kernels[T], velocity block[T], i, j int) {
	velocity.joinRows(m.weights.Stride)
	for r := range velocity.rows {
		weights := m.weights.from(i+r, j)[:velocity.cols]
		k.Momentum(weights, velocity.row(r), m.decay)
	}
}

// strideAdamW folds the correction of both moments' bias into the rate and epsilon.
func (p *Parameter[T]) strideAdamW(s *Step, keep T) stride[T] {
	const beta2, epsilon = 0.999, 1e-8
	meanBias := 1 - math.Pow(s.Momentum, float64(s.Number))
	rootBias := math.Sqrt(1 - math.Pow(beta2, float64(s.Number)))
	p.adam = adamStepper[T]{weights: p.Values, mean: p.Moments[0], square: p.Moments[1]}
	p.adam.constants = vec.AdamStep[T]{
		MeanShare:   T(1 - s.Momentum),
		SquareShare: 1 - beta2,
		Epsilon:     T(epsilon * rootBias),
		Rate:        T(s.Rate * rootBias / meanBias),
		Keep:        keep,
	}
	return stride[T]{target: &p.gradient, gain: 1, stepper: &p.adam}
}

type adamStepper[T Float] struct {
	weights, mean, square Matrix[T]
	constants             vec.AdamStep[T]
}

func (a *adamStepper[T]) step(k *vec.Kernels[T], gradient block[T], i, j int) {
	gradient.joinRows(a.weights.Stride, a.mean.Stride, a.square.Stride)
	for r := range gradient.rows {
		weights := a.weights.from(i+r, j)[:gradient.cols]
		k.Adam(weights, gradient.row(r), a.mean.from(i+r, j), a.square.from(i+r, j), &a.constants)
	}
}
