// Package tiny multiplies matrices so small that planning would take as long: in one call of
// assembly, which reads its arguments where the caller has put them.
//
// It checks nothing. C overlaps neither factor, and Alpha is not 0.
package tiny

import "github.com/quern/quern/kernels/internal/mem"

// These limits fix the order of a sum, so changing one changes results' last bits.
const (
	// longestSide and mostTerms keep the operands in L1, and the product too short for a second thread.
	longestSide, mostTerms = 128, 40 * 40 * 40
	// Under fullRows or fullCols, tiles are mostly empty. Beyond mostThinTerms,
	// inner products or a wide row then save more than their plan costs.
	fullRows, fullCols, mostThinTerms = 4, 6, 1024
	// mostTurned is the most elements of a transposed B, which is turned over one by one.
	mostTurned = 400
	// fewTurned elements are turned on the stack, which has to be cleared first.
	fewTurned = 36
)

// Suits reports whether an m×k matrix times a k×n one is tiny, and not empty.
func Suits(m, n, k int, transB bool) bool {
	if uint(m-1)|uint(n-1)|uint(k-1) >= longestSide || transB && n*k > mostTurned {
		return false
	}
	terms := m * n * k
	return terms <= mostThinTerms || terms <= mostTerms && m >= fullRows && n >= fullCols
}

// Multiply computes p, which is not empty. It is not preempted, so the caller keeps it short.
func (k *Kernels[T]) Multiply(p *Product[T]) {
	if mem.RaceEnabled {
		p.noteAccesses()
	}
	p.scales = p.Alpha != 1
	p.accumulates = p.Beta != 0
	p.adds = p.Beta == 1
	if p.BCol == 1 {
		k.multiply(mem.OnStack(p))
	} else {
		k.multiplyTransposed(p)
	}
}

// multiplyTransposed takes each B through a plain copy.
func (k *Kernels[T]) multiplyTransposed(p *Product[T]) {
	var few [fewTurned]T
	turned := mem.OnStack(&few)[:]
	if p.N*p.K > fewTurned {
		loan := mem.Borrow[T](p.N * p.K)
		defer loan.Return()
		turned = loan.Data
	}
	one := *p
	one.B = &turned[0]
	one.BRow, one.BCol = p.N, 1
	one.More = 0
	for item := range p.More + 1 {
		a, b, c := p.Operands(item)
		turnOver(turned, b, p.N, p.K, p.BCol)
		one.A, one.C = &a[0], &c[0]
		k.multiply(mem.OnStack(&one))
	}
}

func turnOver[T mem.Float](dst, src []T, rows, cols, stride int) {
	i := 0
	for ; i+2 <= rows; i += 2 {
		upper, lower := src[i*stride:][:cols], src[(i+1)*stride:][:cols]
		for j, x := range upper {
			at := j*rows + i
			dst[at+1], dst[at] = lower[j], x
		}
	}
	if i < rows {
		for j, x := range src[i*stride:][:cols] {
			dst[j*rows+i] = x
		}
	}
}

// Operands returns the memory that each operand of one of the products spans.
func (p *Product[T]) Operands(item int) (a, b, c []T) {
	a = mem.At(p.A, item*p.AStep, (p.M-1)*p.ARow+(p.K-1)*p.ACol+1)
	b = mem.At(p.B, item*p.BStep, (p.K-1)*p.BRow+(p.N-1)*p.BCol+1)
	c = mem.At(p.C, item*p.CStep, (p.M-1)*p.CRow+p.N)
	return a, b, c
}

// noteAccesses tells the race detector what assembly does.
func (p *Product[T]) noteAccesses() {
	eachLine := func(note func([]T), data []T, rows, cols, row, col int) {
		if col != 1 {
			rows, cols, row = cols, rows, col
		}
		for i := range rows {
			note(data[i*row:][:cols])
		}
	}
	for item := range p.More + 1 {
		a, b, c := p.Operands(item)
		eachLine(mem.NoteRead, a, p.M, p.K, p.ARow, p.ACol)
		eachLine(mem.NoteRead, b, p.K, p.N, p.BRow, p.BCol)
		eachLine(mem.NoteWrite, c, p.M, p.N, p.CRow, 1)
	}
}
