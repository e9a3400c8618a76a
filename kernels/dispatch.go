package kernels

import (
	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/tiny"
	"github.com/quern/quern/kernels/internal/vec"
)

// An instructionSet is the kernels of both precisions.
type instructionSet struct {
	single *routines[float32]
	double *routines[float64]
}

var (
	instructionSets [cpu.Sets]instructionSet
	chosen          = &instructionSets[cpu.Chosen]
)

// install is called at start-up for each instruction set in the build.
func install(set cpu.Set, single *routines[float32], double *routines[float64]) {
	single.link(set)
	double.link(set)
	instructionSets[set] = instructionSet{single, double}
}

func (r *routines[T]) link(set cpu.Set) {
	r.tuning = tunings[set]
	r.vec = vec.For[T](set)
	r.tiny = tiny.For[T](set)
	for i := range r.multipliers {
		// Go's own are the contract, and slower than its floats.
		if m := &r.multipliers[i]; set != cpu.Generic && (cpu.HasDots || !m.needsDots) {
			r.integers[m.precision()] = m
		}
	}
}

func routinesOf[T Float](set *instructionSet) *routines[T] {
	return mem.Pick[routines[T]](set.single, set.double)
}
