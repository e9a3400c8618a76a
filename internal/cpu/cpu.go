// Package cpu finds out, once, which instruction sets can run and how large the caches are.
package cpu

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// A Set is an instruction set that has kernels.
type Set uint8

// The instruction sets, and how many there are.
const (
	Generic Set = iota
	AVX2
	AVX512
	NEON
	Sets
)

var names = [Sets]string{Generic: "generic", AVX2: "avx2", AVX512: "avx512", NEON: "neon"}

// String returns the name that QUERN_ISA takes.
func (s Set) String() string { return names[s] }

var (
	// Runnable lists what this CPU and build can run, slowest first.
	Runnable = append([]Set{Generic}, assemblySets()...)

	// Chosen is the set that QUERN_ISA names, or else the fastest.
	Chosen, refusal = choose(os.Getenv("QUERN_ISA"))

	// HasDots is whether one instruction adds several products of integers: AVX-512's VNNI, or NEON's SDOT.
	HasDots = hasDots()

	// Name is the CPU's model, if it tells.
	Name = cpuid.CPU.BrandName
)

// Refusal says why QUERN_ISA was not followed, or is nil.
func Refusal() error { return refusal }

// Fastest returns the last of [Runnable].
func Fastest() Set { return Runnable[len(Runnable)-1] }

// RunnableNames returns the name of each of [Runnable].
func RunnableNames() []string {
	var runnable []string
	for _, set := range Runnable {
		runnable = append(runnable, set.String())
	}
	return runnable
}

func choose(name string) (Set, error) {
	if name == "" {
		return Fastest(), nil
	}
	runnable := RunnableNames()
	if i := slices.Index(runnable, strings.ToLower(name)); i >= 0 {
		return Runnable[i], nil
	}
	return Fastest(), fmt.Errorf("QUERN_ISA=%s is not among the kernels that this CPU and build can run (%s); using %s",
		name, strings.Join(runnable, ", "), Fastest())
}
