//go:build !race

package kernels

const raceEnabled = false

func noteRead[T Float]([]T)                   {}
func noteWrite[T Float]([]T)                  {}
func noteRows[T Float](*Matrix[T], func([]T)) {}
