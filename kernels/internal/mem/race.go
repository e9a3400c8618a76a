//go:build race

package mem

import (
	"runtime"
	"unsafe"
)

// RaceEnabled is whether the race detector is built in.
// It cannot see into assembly, so each entry point tells it what the call touches.
const RaceEnabled = true

// NoteRead tells the race detector that x is read.
func NoteRead[T Float](x []T) {
	if len(x) > 0 {
		runtime.RaceReadRange(unsafe.Pointer(&x[0]), len(x)*Size[T]())
	}
}

// NoteWrite tells the race detector that x is written.
func NoteWrite[T Float](x []T) {
	if len(x) > 0 {
		runtime.RaceWriteRange(unsafe.Pointer(&x[0]), len(x)*Size[T]())
	}
}
