//go:build !linux && !darwin

package cpu

func systemCaches() caches { return caches{} }
