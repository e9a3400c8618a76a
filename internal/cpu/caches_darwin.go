package cpu

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

func systemCaches() caches { return appleCaches(sysctl) }

// sysctl returns a number of 32 or 64 bits, or 0.
func sysctl(name string) int {
	raw, _ := unix.SysctlRaw(name)
	var word [8]byte
	copy(word[:], raw)
	return int(binary.LittleEndian.Uint64(word[:]))
}
