package tiny

import (
	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/mem"
)

// The pure-Go kernel. It runs wherever no assembly does, and it defines what the assembly must do.

func init() { install(cpu.Generic, genericKernels[float32](), genericKernels[float64]()) }

// genericLanes is how many sums of a row are kept in registers.
const genericLanes = 4

func genericKernels[T mem.Float]() *Kernels[T] {
	return &Kernels[T]{lanes: genericLanes, multiply: multiplyGeneric[T]}
}

func multiplyGeneric[T mem.Float](p *Product[T]) {
	for item := range p.More + 1 {
		a, b, c := p.Operands(item)
		for i := range p.M {
			p.row(c[i*p.CRow:][:p.N], a[i*p.ARow:], b)
		}
	}
}

func (p *Product[T]) row(c, a, b []T) {
	k, aCol, bRow := p.K, p.ACol, p.BRow
	j := 0
	for ; j+genericLanes <= len(c); j += genericLanes {
		var s0, s1, s2, s3 T
		for l := range k {
			x, y := a[l*aCol], b[l*bRow+j:][:genericLanes]
			s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
		}
		for lane, sum := range [genericLanes]T{s0, s1, s2, s3} {
			mem.Blend(&c[j+lane], p.Alpha, sum, p.Beta)
		}
	}
	for ; j < len(c); j++ {
		var sum T
		for l := range k {
			sum += a[l*aCol] * b[l*bRow+j]
		}
		mem.Blend(&c[j], p.Alpha, sum, p.Beta)
	}
}
