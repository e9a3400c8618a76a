//go:build !purego

package cpu

import "golang.org/x/sys/cpu"

// assemblySets relies on x/sys also checking that the system saves the wide registers.
func assemblySets() []Set {
	x86 := &cpu.X86
	if !x86.HasAVX || !x86.HasAVX2 || !x86.HasFMA || !x86.HasBMI1 {
		return nil
	}
	if !x86.HasAVX512F || !x86.HasAVX512DQ || !x86.HasAVX512BW || !x86.HasAVX512VL || !x86.HasBMI2 {
		return []Set{AVX2}
	}
	return []Set{AVX2, AVX512}
}

func hasDots() bool { return cpu.X86.HasAVX512VNNI }
