//go:build !purego

package kernels

// assemblySets has nothing to check: Go itself needs NEON on arm64.
func assemblySets() []*instructionSet {
	return []*instructionSet{{"neon", &neonFloat32, &neonFloat64}}
}
