package vec

import "github.com/quern/quern/kernels/internal/mem"

// This file multiplies a vector by rows that start stride elements apart, with next to no cost for a call.

const (
	// GroupRows is how many rows DotAndAddRows takes.
	GroupRows = 4
	// Beyond nearElements, rows probably come from afar, and are read as streamedRows that the hardware prefetches.
	nearElements, streamedRows = 1 << 16, 8
	// dottedRows of a sweep's length are a short enough call.
	dottedRows = 16
)

// Factors are Count numbers that lie Step elements apart.
type Factors[T mem.Float] struct {
	First       *T
	Step, Count int
}

// Run returns the elements of x as factors.
func Run[T mem.Float](x []T) Factors[T] {
	if len(x) == 0 {
		return Factors[T]{}
	}
	return Factors[T]{&x[0], 1, len(x)}
}

// AddRows sets dst = gain·(dst + alpha·Σ factor[i]·row[i]). dst is not empty, nor is rows.
func (k *Kernels[T]) AddRows(dst, rows []T, stride int, factors Factors[T], alpha, gain T) {
	if len(dst) <= LongestSweep && factors.Count <= nearElements && len(dst)*factors.Count <= nearElements {
		k.addRows(dst, &rows[0], stride, mem.OnStack(factors.First), factors.Step, factors.Count, alpha, gain)
		return
	}
	for start, end := range Sweeps(len(dst)) {
		for first, last := range pieces(factors.Count, streamedRows) {
			factor := &mem.At(factors.First, first*factors.Step, 1)[0]
			k.addRows(dst[start:end], &rows[first*stride+start], stride,
				mem.OnStack(factor), factors.Step, last-first, alpha, 1)
		}
		if gain != 1 {
			k.scale(dst[start:end], gain)
		}
	}
}

// DotRows sets dots[i] = row[i]·x. rows is not empty.
func (k *Kernels[T]) DotRows(dots, rows []T, stride int, x []T) {
	if len(x) > LongestSweep {
		for i := range dots {
			dots[i] = T(k.Dot(x, rows[i*stride:]))
		}
		return
	}
	for first, end := range pieces(len(dots), dottedRows) {
		k.dotRows(mem.OnStack(&dots[first]), end-first, &rows[first*stride], stride, x)
	}
}

// DotAndAddRows sets dots[i] = row[i]·x and adds Σ factors[i]·row[i] to y, in one pass. x is not empty.
func (k *Kernels[T]) DotAndAddRows(x, y, rows []T, stride int, factors, dots *[GroupRows]T) {
	k.dotAndAddRows(x, &y[0], &rows[0], stride, mem.OnStack(&factors[0]), mem.OnStack(&dots[0]))
}

// DotAndAddEarlier is DotAndAddRows, but its dots are those of the next group of rows. While
// those arrive, the sum goes on with rows that are in the cache from the call before.
func (k *Kernels[T]) DotAndAddEarlier(x, y, rows []T, stride int, factors, dots *[GroupRows]T) {
	k.dotAndAddEarlier(x, &y[0], &rows[0], stride, mem.OnStack(&factors[0]), mem.OnStack(&dots[0]))
}

func addRowsGeneric[T mem.Float](dst []T, rows *T, stride int, factors *T, step, count int, alpha, gain T) {
	if count == 0 {
		scaleGeneric(dst, gain)
		return
	}
	a := mem.At(rows, 0, (count-1)*stride+len(dst))
	f := mem.At(factors, 0, (count-1)*step+1)
	j := 0
	for ; j+4 <= len(dst); j += 4 {
		var s0, s1, s2, s3 T
		for i := range count {
			factor, row := f[i*step], (*[4]T)(a[i*stride+j:])
			s0 += factor * row[0]
			s1 += factor * row[1]
			s2 += factor * row[2]
			s3 += factor * row[3]
		}
		for i, sum := range [4]T{s0, s1, s2, s3} {
			dst[j+i] = gain * (dst[j+i] + alpha*sum)
		}
	}
	for ; j < len(dst); j++ {
		var sum T
		for i := range count {
			sum += f[i*step] * a[i*stride+j]
		}
		dst[j] = gain * (dst[j] + alpha*sum)
	}
}

func dotRowsGeneric[T mem.Float](first *T, count int, rows *T, stride int, x []T) {
	dots := mem.At(first, 0, count)
	for i := range dots {
		dots[i] = DotGeneric(x, mem.At(rows, i*stride, len(x)))
	}
}

func dotAndAddRowsGeneric[T mem.Float](x []T, y, rows *T, stride int, factors, dots *T) {
	row := func(i int) []T { return mem.At(rows, i*stride, len(x))[:len(x)] }
	r0, r1, r2, r3 := row(0), row(1), row(2), row(3)
	f := [GroupRows]T(mem.At(factors, 0, GroupRows))
	total := mem.At(y, 0, len(x))[:len(x)]
	var s0, s1, s2, s3 T
	for j, v := range x {
		s0 += r0[j] * v
		s1 += r1[j] * v
		s2 += r2[j] * v
		s3 += r3[j] * v
		total[j] += (f[0]*r0[j] + f[1]*r1[j]) + (f[2]*r2[j] + f[3]*r3[j])
	}
	copy(mem.At(dots, 0, GroupRows), []T{s0, s1, s2, s3})
}

func dotAndAddEarlierGeneric[T mem.Float](x []T, y, rows *T, stride int, factors, dots *T) {
	addRowsGeneric(mem.At(y, 0, len(x)), rows, stride, factors, 1, GroupRows, 1, 1)
	dotRowsGeneric(dots, GroupRows, &mem.At(rows, GroupRows*stride, 1)[0], stride, x)
}
