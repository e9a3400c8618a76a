//go:build purego || !(amd64 || arm64)

package kernels

func assemblySets() []*instructionSet { return nil }
