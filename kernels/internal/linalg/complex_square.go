package linalg

import (
	"math/cmplx"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/vec"
)

// A ComplexSymmetric is a symmetric or Hermitian matrix, which is known by one triangle of a plain view.
type ComplexSymmetric[T float] struct {
	Complex[T]
	Lower, Hermitian bool
}

// mirror returns the kind of transpose that leaves s as it is.
func (s *ComplexSymmetric[T]) mirror(m Complex[T]) Complex[T] {
	m.Conjugated = m.Conjugated != s.Hermitian
	return m.turned()
}

// Times sets c = alpha·s·b + beta·c, or with s on the right.
func (s ComplexSymmetric[T]) Times(e kernels.Engine[T], side Side,
	alpha complex128, b Complex[T], beta complex128, c Complex[T]) {
	var w Workspace[T]
	defer w.Release()
	n := s.Parts.Rows
	whole, mirrored := w.complexMatrix(n, n), s.mirror(s.Complex)
	eachRow(e, n, n, func(i int) {
		to, own, other := whole.row(i), s.row(i), mirrored.row(i)
		copy(whole.Parts.Row(i), s.Parts.Row(i))
		missing := besideIn(span{0, n}, span{i, 1}, !s.Lower)
		for j := missing.first; j < missing.end(); j++ {
			re, im := other.parts(j)
			to.setParts(j, re, im)
		}
		if re, _ := own.parts(i); s.Hermitian {
			to.setParts(i, re, 0)
		}
	})
	if side == Left {
		ComplexGemm(e, alpha, whole, b, beta, c)
	} else {
		ComplexGemm(e, alpha, b, whole, beta, c)
	}
}

// Update sets the triangle to that of alpha·a·bᵀ + beta·s, or with bᴴ and a real diagonal if s is Hermitian.
func (s ComplexSymmetric[T]) Update(e kernels.Engine[T], alpha complex128, a, b Complex[T], beta complex128) {
	n, k := a.dims()
	terms := span{0, k}
	b = s.mirror(b)
	var w Workspace[T]
	defer w.Release()
	room := w.complexMatrix(min(n, complexOrder), min(n, complexOrder))
	leaf := func(block span) {
		local := span{0, block.length}
		square, result := room.block(local, local), s.block(block, block)
		ComplexGemm(e, alpha, a.block(block, terms), b.block(terms, block), 0, square)
		s.blendTriangle(result, square, beta)
	}
	corner := func(cols, rows span) {
		ComplexGemm(e, alpha, a.block(rows, terms), b.block(terms, cols), beta, s.block(rows, cols))
	}
	shape := Triangle[T]{Lower: s.Lower}
	shape.divide(span{0, n}, complexOrder, leaf, corner)
}

// blendTriangle sets the stored half of a diagonal block to sums + beta·itself.
func (s *ComplexSymmetric[T]) blendTriangle(block, sums Complex[T], beta complex128) {
	n := block.Parts.Rows
	for i := range n {
		to, from := block.row(i), sums.row(i)
		beside := besideIn(span{0, n}, span{i, 1}, s.Lower)
		for j := beside.first; j < beside.end(); j++ {
			to.blend(j, from.at(j), beta)
		}
		diagonal := from.at(i)
		if s.Hermitian {
			block.Parts.Row(i)[2*i+1] = 0
			diagonal = complex(real(diagonal), 0)
		}
		to.blend(i, diagonal, beta)
	}
}

// A ComplexTriangle is like a [Triangle]. Lower is said of the view.
type ComplexTriangle[T float] struct {
	Complex[T]
	Lower, Unit bool
	Op          Operation
}

// Apply multiplies a plain b by alpha, and then from one side by the triangle or its inverse.
func (t ComplexTriangle[T]) Apply(e kernels.Engine[T], side Side, alpha complex128, b Complex[T]) {
	if alpha != 1 {
		b.setTo(e, alpha, b, 0)
	}
	if side == Right {
		t.Complex, t.Lower, b = t.turned(), !t.Lower, b.turned()
	}
	n, count := b.dims()
	all := span{0, count}
	shape := Triangle[T]{Lower: t.Lower, Op: t.Op}
	leaf := func(block span) {
		team := TeamForTerms(e, 4*block.length, block.length+termsPerElement, count)
		Share(team, count, 2*stripVectors, func(first, end int) {
			t.byRows(&shape, t.block(block, block), b.block(block, span{first, end - first}))
		})
	}
	couple := func(from, to span) {
		ComplexGemm(e, complex(float64(shape.sign()), 0), t.block(to, from), b.block(from, all), 1, b.block(to, all))
	}
	shape.divide(span{0, n}, complexOrder, leaf, couple)
}

// byRows applies a diagonal block to a strip, by way of a copy with the real and the imaginary parts in rows apart.
func (t *ComplexTriangle[T]) byRows(shape *Triangle[T], block, strip Complex[T]) {
	var w Workspace[T]
	defer w.Release()
	vectors := Vectors[T]()
	n, count := strip.dims()
	x, forReal, forImaginary := w.Matrix(2*n, count), w.Vector(2*n), w.Vector(2*n)
	for i := range n {
		splitRow(x.Row(2*i), x.Row(2*i+1), strip.row(i))
	}
	for step := range n {
		own, others := shape.rowsAt(span{0, n}, step, 1)
		i, factors := own.first, block.row(own.first)
		re, im := x.Row(2*i), x.Row(2*i+1)
		if t.Op == Multiply && !t.Unit {
			scaleParts(vectors, re, im, factors.at(i))
		}
		for j := range others.length {
			a, b := factors.parts(others.first + j)
			forReal[2*j], forReal[2*j+1] = a, -b
			forImaginary[2*j], forImaginary[2*j+1] = b, a
		}
		if others.length > 0 {
			rows := x.Data[2*others.first*x.Stride:]
			vectors.AddRows(re, rows, x.Stride, vec.Run(forReal[:2*others.length]), shape.sign(), 1)
			vectors.AddRows(im, rows, x.Stride, vec.Run(forImaginary[:2*others.length]), shape.sign(), 1)
		}
		if t.Op == Solve && !t.Unit {
			divideParts(vectors, re, im, factors.at(i))
		}
		to := strip.row(i)
		for j := range re {
			to.setParts(j, re[j], im[j])
		}
	}
}

func scaleParts[T float](vectors *vec.Kernels[T], re, im []T, factor complex128) {
	vectors.Rotate(re, im, T(real(factor)), T(-imag(factor)))
}

// divideParts is like divideAll.
func divideParts[T float](vectors *vec.Kernels[T], re, im []T, divisor complex128) {
	if Invertible(cmplx.Abs(divisor)) {
		scaleParts(vectors, re, im, 1/divisor)
		return
	}
	for j := range re {
		quotient := complex(float64(re[j]), float64(im[j])) / divisor
		re[j], im[j] = T(real(quotient)), T(imag(quotient))
	}
}
