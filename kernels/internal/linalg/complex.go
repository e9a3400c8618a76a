package linalg

import "github.com/quern/quern/kernels"

// A Complex is a view of a complex matrix. Scalars are complex128 in either precision.
type Complex[T float] struct {
	// Parts is plain, and has the real and the imaginary part of each element in turn.
	Parts                  kernels.Matrix[T]
	Transposed, Conjugated bool
}

func (w *Workspace[T]) complexMatrix(rows, cols int) Complex[T] {
	return Complex[T]{Parts: w.Matrix(rows, 2*cols)}
}

func (m *Complex[T]) dims() (rows, cols int) {
	if m.Transposed {
		return m.Parts.Cols / 2, m.Parts.Rows
	}
	return m.Parts.Rows, m.Parts.Cols / 2
}

func (m Complex[T]) turned() Complex[T] {
	m.Transposed = !m.Transposed
	return m
}

func (m Complex[T]) block(rows, cols span) Complex[T] {
	if m.Transposed {
		rows, cols = cols, rows
	}
	m.Parts = m.Parts.Block(rows.first, 2*cols.first, rows.length, 2*cols.length)
	return m
}

// A complexRow is a row of a view, however it lies.
type complexRow[T float] struct {
	data []T
	step int
	sign T // of the imaginary parts
}

func (m *Complex[T]) row(i int) complexRow[T] {
	sign := T(1)
	if m.Conjugated {
		sign = -1
	}
	if m.Transposed {
		return complexRow[T]{m.Parts.Data[2*i:], m.Parts.Stride, sign}
	}
	return complexRow[T]{m.Parts.Data[i*m.Parts.Stride:], 2, sign}
}

func (r *complexRow[T]) parts(j int) (re, im T) {
	pair := r.data[j*r.step : j*r.step+2]
	return pair[0], r.sign * pair[1]
}

func (r *complexRow[T]) at(j int) complex128 {
	re, im := r.parts(j)
	return complex(float64(re), float64(im))
}

func (r *complexRow[T]) setParts(j int, re, im T) {
	pair := r.data[j*r.step : j*r.step+2]
	pair[0], pair[1] = re, r.sign*im
}

// blend sets an element to sum + beta·itself, and does not read it if beta is 0.
func (r *complexRow[T]) blend(j int, sum, beta complex128) {
	if beta != 0 {
		sum += times(beta, r.at(j))
	}
	r.setParts(j, T(real(sum)), T(imag(sum)))
}

// times keeps a factor of 1 from spreading one part's Inf or NaN to the other.
func times(factor, x complex128) complex128 {
	if factor == 1 {
		return x
	}
	return factor * x
}

// eachRow has the engine's threads call do for each row of a matrix of so many elements.
func eachRow[T float](e engine[T], rows, cols int, do func(i int)) {
	team := Team(e, 8*float64(rows)*float64(cols))
	Share(team, rows, max(turnedRows, sharedElements/8/cols), func(first, end int) {
		for i := first; i < end; i++ {
			do(i)
		}
	})
}

// setTo sets m = alpha·src + beta·m. They may be the same view.
func (m Complex[T]) setTo(e engine[T], alpha complex128, src Complex[T], beta complex128) {
	rows, cols := m.dims()
	eachRow(e, rows, cols, func(i int) {
		to, from := m.row(i), src.row(i)
		for j := range cols {
			to.blend(j, times(alpha, from.at(j)), beta)
		}
	})
}

// ComplexGemm sets c = alpha·a·b + beta·c by real products of just the same work. c is not conjugated.
// It prepares whichever factor costs less, and reads the other where it lies.
func ComplexGemm[T float](e kernels.Engine[T], alpha complex128, a, b Complex[T], beta complex128, c Complex[T]) {
	if c.Transposed {
		a, b, c = b.turned(), a.turned(), c.turned()
	}
	m, k := a.dims()
	_, n := b.dims()
	if float64(m)*float64(n)*float64(k) < sharedComplexTerms {
		e.Threads = 1
	}
	fewRows := 2*m < k
	switch {
	case !b.Transposed && !b.Conjugated && (fewRows || a.Transposed && 2*n < k):
		bySplitRows(e, alpha, a, b, beta, c)
	case fewRows && 2*m < n:
		var w Workspace[T]
		defer w.Release()
		turned := w.complexMatrix(n, m)
		byExpanding(e, alpha, b.turned(), a.turned(), 0, turned)
		c.setTo(e, 1, turned.turned(), beta)
	default:
		byExpanding(e, alpha, a, b, beta, c)
	}
}

// byExpanding writes each element x of alpha·b as two real rows, for x and i·x, which the parts of an element of a
// multiply. This is Van Zee's 1m method (2020). Each thread expands what it needs itself, and so has that in its cache.
func byExpanding[T float](e engine[T], alpha complex128, a, b Complex[T], beta complex128, c Complex[T]) {
	m, k := a.dims()
	_, n := b.dims()
	height, width := complexBlock(m, n, k)
	down, across := ceilDiv(m, height), ceilDiv(n, width)
	if down*across == 1 {
		expandAndMultiply(e, alpha, a, b, beta, c)
		return
	}
	team := TeamForTerms(e, 2*m, 2*n, k)
	e.Threads = 1
	Share(team, down*across, 1, func(task, _ int) {
		i, j := task/across*height, task%across*width
		rows, cols, terms := span{i, min(height, m-i)}, span{j, min(width, n-j)}, span{0, k}
		expandAndMultiply(e, alpha, a.block(rows, terms), b.block(terms, cols), beta, c.block(rows, cols))
	})
}

// complexBlock returns the sides of a task.
func complexBlock(m, n, k int) (height, width int) {
	const tileRows, tileCols = 6, 4
	switch {
	case float64(m)*float64(n)*float64(k) < sharedComplexTerms:
		return m, min(n, widestStrip)
	case m > strippedAspect*n:
		return stripWidth(m, tileRows), min(n, widestStrip)
	default:
		return m, stripWidth(n, tileCols)
	}
}

func expandAndMultiply[T float](e engine[T], alpha complex128, a, b Complex[T], beta complex128, c Complex[T]) {
	var w Workspace[T]
	defer w.Release()
	m, k := a.dims()
	_, n := b.dims()
	if imag(beta) != 0 {
		c.setTo(e, beta, c, 0)
		beta = 1
	}
	depth := ceilDiv(k, ceilDiv(k, max(expandedDepth, expandedElements/n)))
	room := w.Matrix(2*depth, 2*n)
	var turned Complex[T]
	if a.Transposed {
		turned = w.complexMatrix(m, depth)
	}
	for terms := range spans(k, depth) {
		left, right := a.block(span{0, m}, terms), b.block(terms, span{0, n})
		if a.Transposed {
			copied := turned.block(span{0, m}, span{0, terms.length})
			copied.setTo(e, 1, left, 0)
			left = copied
		}
		sign := left.row(0).sign
		for i := range terms.length {
			expandRow(room.Row(2*i), room.Row(2*i+1), alpha, right.row(i), sign)
		}
		e.Gemm(1, left.Parts, room.RowRange(0, 2*terms.length), T(real(beta)), c.Parts)
		beta = 1
	}
}

func expandRow[T float](forReal, forImaginary []T, alpha complex128, src complexRow[T], sign T) {
	alphaRe, alphaIm, scales := T(real(alpha)), T(imag(alpha)), alpha != 1
	forImaginary = forImaginary[:len(forReal)]
	data, step, ownSign := src.data, src.step, src.sign
	for j, at := 1, 0; j < len(forReal); j, at = j+2, at+step {
		im, re := ownSign*data[at+1], data[at]
		if scales {
			re, im = alphaRe*re-alphaIm*im, alphaRe*im+alphaIm*re
		}
		forReal[j-1], forReal[j] = re, im
		forImaginary[j-1], forImaginary[j] = -sign*im, sign*re
	}
}

// bySplitRows multiplies a plain b by the real and the imaginary parts of a's rows apart.
func bySplitRows[T float](e engine[T], alpha complex128, a, b Complex[T], beta complex128, c Complex[T]) {
	var w Workspace[T]
	defer w.Release()
	m, k := a.dims()
	_, n := b.dims()
	split, sign := a.Parts.T(), float64(a.row(0).sign)
	if !a.Transposed {
		split, sign = w.Matrix(2*m, k), 1
		eachRow(e, m, k, func(i int) { splitRow(split.Row(2*i), split.Row(2*i+1), a.row(i)) })
	}
	products := w.complexMatrix(2*m, n)
	e.Gemm(1, split, b.Parts, 0, products.Parts)
	eachRow(e, m, n, func(i int) {
		to, byReal, byImaginary := c.row(i), products.row(2*i), products.row(2*i+1)
		for j := range n {
			x, y := byReal.at(j), byImaginary.at(j)
			sum := complex(real(x)-sign*imag(y), imag(x)+sign*real(y))
			to.blend(j, times(alpha, sum), beta)
		}
	})
}

func splitRow[T float](re, im []T, src complexRow[T]) {
	for j := range re {
		re[j], im[j] = src.parts(j)
	}
}
