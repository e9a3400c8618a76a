//go:build !purego

package cpu

import "golang.org/x/sys/cpu"

// assemblySets has nothing to check: Go itself needs NEON on arm64.
func assemblySets() []Set { return []Set{NEON} }

func hasDots() bool { return cpu.ARM64.HasASIMDDP }
