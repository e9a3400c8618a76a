//go:build !race

package mem

// RaceEnabled is whether the race detector is built in.
const RaceEnabled = false

// NoteRead does nothing without the race detector.
func NoteRead[T Float]([]T) {}

// NoteWrite does nothing without the race detector.
func NoteWrite[T Float]([]T) {}
