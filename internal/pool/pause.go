//go:build !purego && (amd64 || arm64)

package pool

// pause lets a core's other hardware thread run, and saves power.
func pause()
