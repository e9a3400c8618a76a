package tiny

import (
	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/mem"
)

// Kernels is what an instruction set supplies for one element type. generic.go has it in Go, which is its contract.
// The generator reads the kernel's arguments from this file.
type Kernels[T mem.Float] struct {
	lanes    int                    // elements in a vector
	multiply func(args *Product[T]) // takes a B whose columns are adjacent
}

// A Product is C = Alpha·A·B + Beta·C. Element (i, j) of A lies i·ARow + j·ACol beyond A, and so on.
type Product[T mem.Float] struct {
	A, B, C                      *T
	M, N, K                      int
	ARow, ACol, BRow, BCol, CRow int
	// More is how many such products follow, each with its operands a step further on.
	More                int
	AStep, BStep, CStep int

	Alpha, Beta               T
	scales, accumulates, adds bool // Alpha is not 1; Beta is not 0; Beta is 1
}

var (
	singles [cpu.Sets]*Kernels[float32]
	doubles [cpu.Sets]*Kernels[float64]
)

// install is called at start-up for each instruction set in the build.
func install(set cpu.Set, single *Kernels[float32], double *Kernels[float64]) {
	singles[set] = single
	doubles[set] = double
}

// For returns the kernels of an instruction set that is in the build.
func For[T mem.Float](set cpu.Set) *Kernels[T] {
	return mem.Pick[Kernels[T]](singles[set], doubles[set])
}
