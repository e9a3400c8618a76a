// Package guard gives tests memory that faults when code strays outside it.
package guard

import (
	"os"
	"testing"
	"unsafe"
)

// An Edge is the end of each row that touches a forbidden page.
type Edge bool

// The two edges.
const (
	Start Edge = false
	End   Edge = true
)

// Rows returns a matrix of zeros, freed when the test ends, whose every row has a forbidden
// page on either side. Where the system cannot forbid pages it is ordinary memory.
func Rows[T float32 | float64](t testing.TB, rows, cols int, edge Edge) (data []T, stride int) {
	t.Helper()
	if rows == 0 || cols == 0 {
		return nil, cols
	}
	size := int(unsafe.Sizeof(T(0)))
	page := os.Getpagesize()
	usable := (cols*size + page - 1) / page * page
	memory := allocate(t, rows*(usable+page)+page)
	for row := range rows + 1 {
		forbid(t, memory[row*(usable+page):][:page])
	}
	first := page
	if edge == End {
		first += usable - cols*size
	}
	stride = (usable + page) / size
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[first])), (rows-1)*stride+cols), stride
}
