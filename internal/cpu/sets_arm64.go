//go:build !purego

package cpu

// assemblySets has nothing to check: Go itself needs NEON on arm64.
func assemblySets() []Set { return []Set{NEON} }
