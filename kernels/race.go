//go:build race

package kernels

import (
	"runtime"
	"unsafe"
)

// The race detector cannot see into assembly, so each entry point tells it what the call touches.

const raceEnabled = true

func noteRead[T Float](x []T) {
	if len(x) > 0 {
		runtime.RaceReadRange(unsafe.Pointer(&x[0]), len(x)*sizeOf[T]())
	}
}

func noteWrite[T Float](x []T) {
	if len(x) > 0 {
		runtime.RaceWriteRange(unsafe.Pointer(&x[0]), len(x)*sizeOf[T]())
	}
}

func noteRows[T Float](m *Matrix[T], note func([]T)) {
	rows, cols := m.stored()
	for i := 0; i < rows && cols > 0; i++ {
		note(m.Data[i*m.Stride:][:cols])
	}
}
