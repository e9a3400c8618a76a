package differential

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// This file has the reference: textbook methods in double-double arithmetic, which share no code with either library.

// negligible is a little above the rounding of a dd.
const negligible = 1e-30

// mostSweeps ends an iteration that has nothing but its own rounding errors left to work on.
const mostSweeps = 40

func tabulate[T dd | complexDD](rows, cols int, element func(i, j int) T) [][]T {
	table := make([][]T, rows)
	for i := range table {
		table[i] = make([]T, cols)
		for j := range table[i] {
			table[i][j] = element(i, j)
		}
	}
	return table
}

func widened(a mat.Matrix) [][]dd {
	rows, cols := a.Dims()
	return tabulate(rows, cols, func(i, j int) dd { return exactly(a.At(i, j)) })
}

func rounded(rows ...[]dd) (all []float64) {
	for _, x := range slices.Concat(rows...) {
		all = append(all, x.high)
	}
	return all
}

func dot(x, y []dd) (sum dd) {
	for i := range x {
		sum = sum.add(x[i].mul(y[i]))
	}
	return sum
}

// rotate sets x to cos·x + sin·y, and y to cos·y − sin·x.
func rotate(x, y []dd, cos, sin dd) {
	for i := range x {
		x[i], y[i] = cos.mul(x[i]).add(sin.mul(y[i])), cos.mul(y[i]).sub(sin.mul(x[i]))
	}
}

// jacobiRotation returns the smaller rotation that makes [a b; b c] diagonal.
func jacobiRotation(a, b, c dd) (cos, sin dd) {
	unit := exactly(max(a.sub(c).size(), b.size()))
	half, off := a.sub(c).div(unit).mul(exactly(0.5)), b.div(unit)
	root := half.mul(half).add(off.mul(off)).sqrt()
	if half.high < 0 {
		root = root.neg()
	}
	tangent := off.div(half.add(root))
	cos = exactly(1).div(exactly(1).add(tangent.mul(tangent)).sqrt())
	return cos, cos.mul(tangent)
}

// sweepPairs visits all pairs of n indices again and again, until no visit reports a change.
func sweepPairs(n int, visit func(p, q int) bool) {
	for sweep, changed := 0, true; changed && sweep < mostSweeps; sweep++ {
		changed = false
		for p := range n {
			for q := p + 1; q < n; q++ {
				changed = visit(p, q) || changed
			}
		}
	}
}

// isCoupled reports whether b changes the eigenvalues of [a b; b c] within their first 20 digits.
func isCoupled(a, b, c dd) bool { return b.size() > 1e-20*math.Sqrt(a.size())*math.Sqrt(c.size()) }

// symmetricValues returns the eigenvalues, rising, by Jacobi's method.
func symmetricValues(s mat.Matrix) []float64 {
	a := widened(s)
	sweepPairs(len(a), func(p, q int) bool {
		first, off, second := a[p][p], a[p][q], a[q][q]
		if !isCoupled(first, off, second) {
			return false
		}
		cos, sin := jacobiRotation(first, off, second)
		rotate(a[p], a[q], cos, sin)
		for i := range a {
			a[i][p], a[i][q] = a[p][i], a[q][i]
		}
		change := off.mul(sin).div(cos)
		a[p][p], a[q][q] = first.add(change), second.sub(change)
		a[p][q], a[q][p] = dd{}, dd{}
		return true
	})
	values := make([]float64, len(a))
	for i := range a {
		values[i] = a[i][i].high
	}
	slices.Sort(values)
	return values
}

// singularValues returns them falling, by one-sided Jacobi rotations of the triangular factor.
func singularValues(a mat.Matrix) []float64 {
	if rows, cols := a.Dims(); rows < cols {
		a = a.T()
	}
	_, n := a.Dims()
	r := triangularized(widened(a), n)
	sweepPairs(n, func(p, q int) bool {
		first, off, second := dot(r[p], r[p]), dot(r[p], r[q]), dot(r[q], r[q])
		if !isCoupled(first, off, second) || min(first.high, second.high) == 0 {
			return false
		}
		cos, sin := jacobiRotation(first, off, second)
		rotate(r[p], r[q], cos, sin)
		return true
	})
	values := make([]float64, n)
	for i, row := range r {
		values[i] = dot(row, row).sqrt().high
	}
	slices.SortFunc(values, func(x, y float64) int { return cmp.Compare(y, x) })
	return values
}

// triangularized clears the first n columns below the diagonal by Givens rotations, and returns the first n rows.
// The diagonal is not negative.
func triangularized(a [][]dd, n int) [][]dd {
	for j := range n {
		for _, row := range a[j+1:] {
			unit := exactly(max(a[j][j].size(), row[j].size()))
			if row[j].high == 0 {
				continue
			}
			x, y := a[j][j].div(unit), row[j].div(unit)
			length := x.mul(x).add(y.mul(y)).sqrt()
			rotate(a[j][j:], row[j:], x.div(length), y.div(length))
			row[j] = dd{}
		}
		if a[j][j].high < 0 {
			for k, x := range a[j] {
				a[j][k] = x.neg()
			}
		}
	}
	return a[:n]
}

// solution returns the x that brings a·x nearest to b, or the shortest such x if a is wide, row after row.
func solution(a, b mat.Matrix) []float64 {
	rows, cols := a.Dims()
	if rows < cols {
		return shortestSolution(a, b)
	}
	var augmented mat.Dense
	augmented.Augment(a, b)
	return rounded(backSubstituted(triangularized(widened(&augmented), cols))...)
}

// backSubstituted solves with the upper triangle at the start of r for the columns after that.
func backSubstituted(r [][]dd) [][]dd {
	n := len(r)
	x := make([][]dd, n)
	for i := n - 1; i >= 0; i-- {
		x[i] = r[i][n:]
		for j := range x[i] {
			for k := i + 1; k < n; k++ {
				x[i][j] = x[i][j].sub(r[i][k].mul(x[k][j]))
			}
			x[i][j] = x[i][j].div(r[i][i])
		}
	}
	return x
}

// shortestSolution returns Q·R⁻ᵀ·b, where aᵀ = Q·R, for one column b.
func shortestSolution(a, b mat.Matrix) []float64 {
	rows, cols := a.Dims()
	var augmented mat.Dense
	augmented.Augment(a.T(), identity(cols))
	r := triangularized(widened(&augmented), rows)
	y, x := make([]dd, rows), make([]dd, cols)
	for i := range rows {
		y[i] = exactly(b.At(i, 0))
		for k := range i {
			y[i] = y[i].sub(r[k][i].mul(y[k]))
		}
		y[i] = y[i].div(r[i][i])
		for j := range x {
			x[j] = x[j].add(y[i].mul(r[i][rows+j]))
		}
	}
	return rounded(x)
}

// choleskyFactor returns U row after row. It has NaN unless s is positive definite.
func choleskyFactor(s mat.Matrix) []float64 {
	u := widened(s)
	for i, row := range u {
		clear(row[:i])
		for _, above := range u[:i] {
			for j := i; j < len(row); j++ {
				row[j] = row[j].sub(above[i].mul(above[j]))
			}
		}
		root := row[i].sqrt()
		for j := i; j < len(row); j++ {
			row[j] = row[j].div(root)
		}
	}
	return rounded(u...)
}

// generalValues returns the eigenvalues by the complex QR algorithm, or nil if that does not converge.
func generalValues(a mat.Matrix) (values []complex128) {
	n, _ := a.Dims()
	h := tabulate(n, n, func(i, j int) complexDD { return complexDD{re: exactly(a.At(i, j))} })
	for j := range n {
		for i := n - 1; i > j+1; i-- {
			rotateBothSides(h, i-1, h[i-1][j], h[i][j])
			h[i][j] = complexDD{}
		}
	}
	for steps := 0; n > 0; steps++ {
		top := n - 1
		for top > 0 && h[top][top-1].size() > negligible*(h[top][top].size()+h[top-1][top-1].size()) {
			top--
		}
		if top == n-1 {
			values = append(values, h[top][top].rounded())
			n, steps = n-1, 0
			continue
		}
		if steps > 10*mostSweeps {
			return nil
		}
		block := make([][]complexDD, n-top)
		for i := range block {
			block[i] = h[top+i][top:n]
		}
		qrStep(block, steps%10 == 9)
	}
	return values
}

// qrStep takes one with Wilkinson's shift, or with an odd one that breaks a symmetry.
func qrStep(h [][]complexDD, odd bool) {
	k := len(h) - 2
	below := h[k+1][k].rounded()
	half, product := h[k][k].sub(h[k+1][k+1]).rounded()/2, h[k][k+1].rounded()*below
	root := cmplx.Sqrt(half*half + product)
	if cmplx.Abs(half-root) > cmplx.Abs(half+root) {
		root = -root
	}
	offset := product / (half + root)
	if odd || half+root == 0 {
		offset = (0.6 + 0.3i) * below
	}
	rotateBothSides(h, 0, h[0][0].sub(h[k+1][k+1]).add(exactComplex(offset)), h[1][0])
	for i := 1; i <= k; i++ {
		rotateBothSides(h, i, h[i][i-1], h[i+1][i-1])
		h[i+1][i-1] = complexDD{}
	}
}

// rotateBothSides applies to rows and columns k and k+1 the unitary rotation that takes (x, y) to the first axis.
func rotateBothSides(h [][]complexDD, k int, x, y complexDD) {
	if y.size() == 0 {
		return
	}
	unit := exactly(max(x.size(), y.size()))
	x, y = x.over(unit), y.over(unit)
	length := x.square().add(y.square()).sqrt()
	cos, sin := x.over(length), y.over(length)
	turn := func(u, v *complexDD, cos, sin complexDD) {
		if u.size()+v.size() > 0 {
			*u, *v = cos.mul(*u).add(sin.mul(*v)), cos.conj().mul(*v).sub(sin.conj().mul(*u))
		}
	}
	for j := range h {
		turn(&h[k][j], &h[k+1][j], cos.conj(), sin.conj())
	}
	for _, row := range h {
		turn(&row[k], &row[k+1], cos, sin)
	}
}
