// Package inputs knows which sources of examples several threads may read at once.
//
// A caller's own source may keep state, and so is only ever read by the caller's goroutine. Ours are known
// by their exact types, because a method that said so would also be inherited by whatever embeds them.
package inputs

import (
	"reflect"

	"github.com/quern/quern/kernels"
)

// A Source writes the listed examples into the rows of dst.
type Source interface {
	Fill(dst kernels.Matrix[float32], examples []int)
}

var shared = map[reflect.Type]bool{}

// Share declares, at start-up, that any number of goroutines may use an S at once.
func Share[S Source]() { shared[reflect.TypeFor[S]()] = true }

// IsShared reports whether that has been declared of the source.
func IsShared(source Source) bool { return shared[reflect.TypeOf(source)] }

// Fill writes down the filling of dst with whichever examples are listed when the script runs.
func Fill(s *kernels.Script, dst kernels.Matrix[float32], source Source, examples []int) {
	if IsShared(source) {
		s.ByRows(func(first, end int) { source.Fill(dst.RowRange(first, end), examples[first:end]) }, dst)
	} else {
		s.Alone(func() { source.Fill(dst, examples) })
	}
}
