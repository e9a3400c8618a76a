//go:build purego || !(amd64 || arm64)

package cpu

func assemblySets() []Set { return nil }

func hasDots() bool { return false }
