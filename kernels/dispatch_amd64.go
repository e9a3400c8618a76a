//go:build !purego

package kernels

import "golang.org/x/sys/cpu"

// assemblySets relies on package cpu also checking that the system saves the wide registers.
func assemblySets() (sets []*instructionSet) {
	x86 := &cpu.X86
	if !x86.HasAVX || !x86.HasAVX2 || !x86.HasFMA || !x86.HasBMI1 {
		return nil
	}
	sets = append(sets, &instructionSet{"avx2", &avx2Float32, &avx2Float64})
	if x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512VL && x86.HasBMI2 {
		sets = append(sets, &instructionSet{"avx512", &avx512Float32, &avx512Float64})
	}
	return sets
}
