package kernels

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/klauspost/cpuid/v2"
)

// An instructionSet is the kernels of both precisions.
type instructionSet struct {
	name   string
	single *routines[float32]
	double *routines[float64]
}

var (
	// runnable lists what this CPU and build can run, slowest first.
	runnable = append([]*instructionSet{{"generic", genericRoutines[float32](), genericRoutines[float64]()}}, assemblySets()...)

	chosen, refusal = chooseSet(os.Getenv("QUERN_ISA"))

	// Where the CPU does not tell, these are the smallest caches that are common.
	l1Bytes = cacheSize(cpuid.CPU.Cache.L1D, 32<<10)
	l2Bytes = cacheSize(cpuid.CPU.Cache.L2, 512<<10)
)

func cacheSize(reported, usual int) int {
	if reported < 16<<10 {
		return usual
	}
	return reported
}

func chooseSet(name string) (*instructionSet, error) {
	best := runnable[len(runnable)-1]
	if name == "" {
		return best, nil
	}
	if i := slices.Index(setNames(), strings.ToLower(name)); i >= 0 {
		return runnable[i], nil
	}
	return best, fmt.Errorf("QUERN_ISA=%s is not among the kernels that this CPU and build can run (%s); using %s",
		name, strings.Join(setNames(), ", "), best.name)
}

func setNames() []string {
	var names []string
	for _, set := range runnable {
		names = append(names, set.name)
	}
	return names
}

// routinesOf picks T's table. The size of T is a constant in each instantiation, so this costs nothing.
func routinesOf[T Float](set *instructionSet) *routines[T] {
	if sizeOf[T]() == 4 {
		return (*routines[T])(unsafe.Pointer(set.single))
	}
	return (*routines[T])(unsafe.Pointer(set.double))
}

// A Machine describes the CPU and the kernels chosen for it.
type Machine struct {
	CPU        string   // the model's name, if it tells
	L1, L2     int      // the bytes of data cache that blocks are sized for
	Kernels    string   // the instruction set in use: generic, avx2, avx512 or neon
	Runnable   []string // all that this CPU and build can run, slowest first
	EnvRefused error    // why the environment variable QUERN_ISA was not followed, or nil
}

// Describe reports what dispatch found when the program started.
func Describe() Machine {
	return Machine{cpuid.CPU.BrandName, l1Bytes, l2Bytes, chosen.name, setNames(), refusal}
}
