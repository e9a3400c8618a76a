package kernels

import (
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/tiny"
)

// An Engine runs products. The zero value uses Quern's kernels on all the cores that GOMAXPROCS allows,
// and any number of goroutines may share one.
type Engine[T Float] struct {
	// Threads limits the threads of each call, if it is positive. It never changes a result.
	Threads int
	// Backend, if set, does the multiplying; whatever is fused into a product is applied afterwards.
	Backend Backend[T]
	// Precision lets float32 products run in integers, where the CPU and the shape gain by it and there is no Backend.
	Precision Precision

	set *instructionSet // tests choose one; nil means the one dispatch chose
}

// A Backend is another library's row-major GEMM, with CBLAS's arguments.
// It is given checked operands whose dimensions are all positive.
type Backend[T Float] func(transA, transB bool, m, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)

func (e Engine[T]) routines() *routines[T] {
	set := e.set
	if set == nil {
		set = chosen
	}
	return routinesOf[T](set)
}

// Mul sets c = a·b.
func Mul[T Float](c, a, b Matrix[T]) { new(Engine[T]).gemm(1, &a, &b, 0, &c) }

// Gemm is [Engine.Gemm] on the zero Engine.
func Gemm[T Float](alpha T, a, b Matrix[T], beta T, c Matrix[T]) {
	new(Engine[T]).gemm(alpha, &a, &b, beta, &c)
}

// Gemm sets c = alpha·a·b + beta·c. Pass a.T() or b.T() for a transposed factor.
// It panics if c overlaps a or b. With beta = 0, c is not read; with alpha = 0, a and b are not.
func (e Engine[T]) Gemm(alpha T, a, b Matrix[T], beta T, c Matrix[T]) {
	e.gemm(alpha, &a, &b, beta, &c)
}

func (e *Engine[T]) gemm(alpha T, a, b *Matrix[T], beta T, c *Matrix[T]) {
	checkProduct(a, b, c)
	if !e.isTiny(alpha, a, b) {
		e.run(&product[T]{alpha: alpha, a: *a, b: *b, beta: beta, c: *c})
		return
	}
	if mem.Cross(c.Data, a.Data) || mem.Cross(c.Data, b.Data) {
		checkApart("c", c, "a", a)
		checkApart("c", c, "b", b)
	}
	var p tiny.Product[T]
	describeTiny(&p, alpha, a, b, beta, c)
	e.routines().tiny.Multiply(&p)
}

func (e *Engine[T]) isTiny(alpha T, a, b *Matrix[T]) bool {
	return tiny.Suits(a.Rows, b.Cols, a.Cols, b.transposed) && alpha != 0 && e.Backend == nil
}

func describeTiny[T Float](p *tiny.Product[T], alpha T, a, b *Matrix[T], beta T, c *Matrix[T]) {
	p.A, p.B, p.C = &a.Data[0], &b.Data[0], &c.Data[0]
	p.M, p.N, p.K = c.Rows, c.Cols, a.Cols
	p.ARow, p.ACol = a.steps()
	p.BRow, p.BCol = b.steps()
	p.CRow = c.Stride
	p.Alpha, p.Beta = alpha, beta
}

// Forward sets c = f(alpha·a·b + bias), a layer's output for the inputs in a's rows. bias may be nil.
func (e Engine[T]) Forward(c Matrix[T], alpha T, a, b Matrix[T], bias []T, f Activation) {
	p := e.forward(c, alpha, a, b, bias, f)
	e.run(&p)
}

func (e *Engine[T]) forward(c Matrix[T], alpha T, a, b Matrix[T], bias []T, f Activation) (p product[T]) {
	checkProduct(&a, &b, &c)
	p.routines = e.routines()
	p.alpha, p.a, p.b, p.c = alpha, a, b, c
	p.thenActivate(bias, f)
	return p
}

func (p *product[T]) thenActivate(bias []T, f Activation) {
	if bias != nil {
		checkLength("bias", len(bias), p.c.Cols)
	}
	f.check()
	p.after = epilogue[T]{kind: activate, curve: p.curve(f), bias: bias}
}

// ForwardPacked is [Engine.Forward] for a packed b, which it takes as [Engine.GemmPacked] does.
func (e Engine[T]) ForwardPacked(c Matrix[T], alpha T, a Matrix[T], b Packed[T], bias []T, f Activation) {
	e.checkPacked(&a, &b, &c)
	p := product[T]{routines: e.routines(), alpha: alpha, a: a, c: c}
	p.thenActivate(bias, f)
	e.runPacked(&p, &b)
}

// Backward sets c = (a·b) ∘ f′, where f′ is the slope that f had when it gave the outputs y.
// Results under 2⁻⁶⁰ become 0, so that saturated units cannot fill training with slow denormals.
// It panics if f [Activation.NeedsInputs].
func (e Engine[T]) Backward(c, a, b, y Matrix[T], f Activation) {
	p := e.backward(c, a, b, y, f, false)
	e.run(&p)
}

// BackwardFromInputs is [Engine.Backward] for an f that [Activation.NeedsInputs], and was given the inputs z.
// [Engine.Forward] with [Linear] makes those, and [Engine.Activate] the outputs.
func (e Engine[T]) BackwardFromInputs(c, a, b, z Matrix[T], f Activation) {
	p := e.backward(c, a, b, z, f, true)
	e.run(&p)
}

func (e *Engine[T]) backward(c, a, b, saved Matrix[T], f Activation, fromInputs bool) (p product[T]) {
	checkProduct(&a, &b, &c)
	f.check()
	switch {
	case fromInputs != f.NeedsInputs():
		panic("kernels: f is " + f.String() + ": gelu and silu take BackwardFromInputs, and the rest Backward")
	case fromInputs:
		saved.checkPlain("z", c.Rows, c.Cols)
		checkApart("c", &c, "z", &saved)
	default:
		saved.checkPlain("y", c.Rows, c.Cols)
		checkApart("c", &c, "y", &saved)
	}
	p.routines = e.routines()
	p.alpha, p.a, p.b, p.c = 1, a, b, c
	p.after = epilogue[T]{kind: multiplyBySlope, curve: p.curve(f), saved: saved}
	return p
}
