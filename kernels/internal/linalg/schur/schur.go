// Package schur solves the eigenproblem of a general matrix, in float64.
//
// Reflectors reduce the balanced matrix to Hessenberg form, and sweeps of the QR algorithm to the real Schur form,
// whose diagonal has a block for each real value or complex pair. Back-substitution then gives the vectors.
// gonum does the balancing, and the arithmetic of single blocks.
package schur

import (
	"math"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/internal/linalg"
)

type (
	engine    = kernels.Engine[float64]
	matrix    = kernels.Matrix[float64]
	workspace = linalg.Workspace[float64]
)

const (
	// ulp is the distance from 1 to the next number.
	ulp = 0x1p-52
	// negligible is so near underflow that it counts as zero beside anything.
	negligible = 0x1p-960
)

var (
	vectors = linalg.Vectors[float64]()
	helpers gonum.Implementation
)

// Eigen finds the eigenvalues of a plain a, and spoils it. A complex pair has its positive imaginary part first.
// left and right, unless empty, get vectors of length 1 as columns. A pair has the real and the imaginary part of its
// first vector, whose largest element is real.
//
// It returns how many of the first values it has not found: all, if a is not finite. There are no vectors then.
func Eigen(e engine, a matrix, re, im []float64, left, right matrix) (missing int) {
	n := a.Rows
	scale, finite := linalg.MakeSafe(e, a)
	if !finite {
		linalg.FillNaN(re)
		linalg.FillNaN(im)
		return n
	}
	var w workspace
	defer w.Release()
	b := balance(&w, a)
	f := form{engine: e, h: w.Matrix(n, n)}
	linalg.Copy(e, f.h, a)
	secondScale, _ := linalg.MakeSafe(e, f.h)

	q, exchanges := toHessenberg(e, &w, f.h, b.first, b.end)
	if left.Rows > 0 || right.Rows > 0 {
		f.basis = w.Matrix(n, n)
		linalg.SetIdentity(f.basis)
		changed := f.basis.Block(b.first+1, b.first+1, q.V.Rows, q.V.Rows).T()
		q.Form(e, changed)
		exchanges.Undo(changed)
	}
	missing = f.triangularize(b.first, b.end)
	f.values(re, im)
	for _, part := range [][]float64{re, im} {
		vectors.Scale(part, 1/secondScale)
		vectors.Scale(part, 1/scale)
	}
	if missing == 0 && f.basis.Rows > 0 {
		f.eigenvectors(b, left, right)
	}
	return missing
}

// A balancing has permuted a matrix to be triangular outside the rows from first up to end, and scaled those.
type balancing struct {
	first, end int
	record     []float64 // each row's factor, or the row for which it was exchanged
}

func balance(w *workspace, a matrix) balancing {
	record := w.Vector(a.Rows)
	first, last := helpers.Dgebal(lapack.PermuteScale, a.Rows, a.Data, a.Stride, record)
	return balancing{first, last + 1, record}
}

// undo makes a vector of the balanced matrix one of the original.
func (b balancing) undo(x []float64, left bool) {
	for i := b.first; i < b.end; i++ {
		if left {
			x[i] /= b.record[i]
		} else {
			x[i] *= b.record[i]
		}
	}
	exchange := func(i int) {
		j := int(b.record[i])
		x[i], x[j] = x[j], x[i]
	}
	for i := b.first - 1; i >= 0; i-- {
		exchange(i)
	}
	for i := b.end; i < len(x); i++ {
		exchange(i)
	}
}

// A form is a matrix on its way to the Schur form: the original is basisᵀ·h·basis.
// Where only values are wanted the basis is empty, and only the diagonal blocks of h are kept up.
type form struct {
	engine   engine
	h, basis matrix
	trial    [16]float64 // room for trying a swap
}

func (f *form) at(i, j int) float64     { return f.h.Data[i*f.h.Stride+j] }
func (f *form) set(i, j int, x float64) { f.h.Data[i*f.h.Stride+j] = x }

// reach returns the rows and columns that a change within these has to be applied to.
func (f *form) reach(first, end int) (top, right int) {
	if f.basis.Rows == 0 {
		return first, end
	}
	return 0, f.h.Cols
}

// blockFrom and blockUpTo return the order of the diagonal block that starts at a row, or ends before it.
func (f *form) blockFrom(i int) int {
	if i+1 < f.h.Rows && f.at(i+1, i) != 0 {
		return 2
	}
	return 1
}

func (f *form) blockUpTo(i int) int {
	if i >= 2 && f.at(i-1, i-2) != 0 {
		return 2
	}
	return 1
}

// value returns the first eigenvalue of the finished block that starts at row i.
func (f *form) value(i int) complex128 {
	if f.blockFrom(i) == 1 {
		return complex(f.at(i, i), 0)
	}
	return complex(f.at(i, i), math.Sqrt(math.Abs(f.at(i, i+1)))*math.Sqrt(math.Abs(f.at(i+1, i))))
}

func (f *form) values(re, im []float64) {
	for end := len(re); end > 0; {
		first := end - f.blockUpTo(end)
		value := f.value(first)
		re[end-1], im[end-1] = real(value), -imag(value)
		re[first], im[first] = real(value), imag(value)
		end = first
	}
}

// size is a cheap measure of a complex number.
func size(x complex128) float64 { return math.Abs(real(x)) + math.Abs(imag(x)) }
