package tiny

import (
	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/mem"
)

// The pure-Go kernel. It runs wherever no assembly does, and it defines what the assembly must do.

func init() { install(cpu.Generic, genericKernels[float32](), genericKernels[float64]()) }

// A tile's sums stay in registers: two rows of genericLanes, or one that is twice as long.
const genericLanes = 4

func genericKernels[T mem.Float]() *Kernels[T] {
	return &Kernels[T]{lanes: genericLanes, multiply: MultiplyGeneric[T]}
}

// MultiplyGeneric computes a product of any size whose BCol is 1.
func MultiplyGeneric[T mem.Float](p *Product[T]) {
	var sums [2 * genericLanes]T
	for item := range p.More + 1 {
		a, b, c := p.Operands(item)
		for i := 0; i < p.M; i += 2 {
			rows := min(2, p.M-i)
			for j := 0; j < p.N; {
				cols := p.sumTile(&sums, rows, p.N-j, a[i*p.ARow:], b[j:])
				for r := range rows {
					row := c[(i+r)*p.CRow+j:][:cols]
					for l, sum := range sums[r*cols:][:cols] {
						mem.Blend(&row[l], p.Alpha, sum, p.Beta)
					}
				}
				j += cols
			}
		}
	}
}

// sumTile sums the widest tile that fits, and returns its columns.
func (p *Product[T]) sumTile(sums *[8]T, rows, cols int, a, b []T) int {
	switch {
	case rows == 2 && cols >= genericLanes:
		sumTwoByFour(sums, p, a, b)
		return genericLanes
	case cols >= len(sums):
		sumOneByEight(sums, p, a, b)
		return len(sums)
	default:
		sumAnyTile(sums[:rows*cols], cols, p, a, b)
		return cols
	}
}

func sumAnyTile[T mem.Float](sums []T, cols int, p *Product[T], a, b []T) {
	for index := range sums {
		left, right := a[index/cols*p.ARow:], b[index%cols:]
		var sum T
		for l := range p.K {
			sum += left[l*p.ACol] * right[l*p.BRow]
		}
		sums[index] = sum
	}
}

// sumTwoByFour is sumAnyTile with the sums in registers. The bounds check between the halves keeps the
// compiler from forming all eight products first, which on amd64 would push a sum out to memory.
func sumTwoByFour[T mem.Float](sums *[8]T, p *Product[T], a, b []T) {
	var s0, s1, s2, s3, s4, s5, s6, s7 T
	aRow, aCol, bRow := p.ARow, p.ACol, p.BRow
	i, j := 0, 0
	for left := p.K; left > 0; left-- {
		pair := b[j : j+2 : j+2]
		upper, lower := a[i], a[i+aRow]
		s0, s1 = s0+upper*pair[0], s1+upper*pair[1]
		s4, s5 = s4+lower*pair[0], s5+lower*pair[1]
		pair = b[j+2 : j+4 : j+4]
		s2, s3 = s2+upper*pair[0], s3+upper*pair[1]
		s6, s7 = s6+lower*pair[0], s7+lower*pair[1]
		i += aCol
		j += bRow
	}
	*sums = [8]T{s0, s1, s2, s3, s4, s5, s6, s7}
}

// sumOneByEight is like sumTwoByFour, for one wide row.
func sumOneByEight[T mem.Float](sums *[8]T, p *Product[T], a, b []T) {
	var s0, s1, s2, s3, s4, s5, s6, s7 T
	aCol, bRow := p.ACol, p.BRow
	i, j := 0, 0
	for left := p.K; left > 0; left-- {
		row := b[j : j+4 : j+4]
		x := a[i]
		s0, s1, s2, s3 = s0+x*row[0], s1+x*row[1], s2+x*row[2], s3+x*row[3]
		row = b[j+4 : j+8 : j+8]
		s4, s5, s6, s7 = s4+x*row[0], s5+x*row[1], s6+x*row[2], s7+x*row[3]
		i += aCol
		j += bRow
	}
	*sums = [8]T{s0, s1, s2, s3, s4, s5, s6, s7}
}
