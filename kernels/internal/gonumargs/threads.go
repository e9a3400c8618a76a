package gonumargs

import (
	"sync/atomic"

	"github.com/quern/quern/kernels"
)

// Threads is the most that a call of either adapter may use, or 0 for all.
var Threads atomic.Int64

// Engine returns the one on which a call is to run.
func Engine[T kernels.Float]() kernels.Engine[T] {
	return kernels.Engine[T]{Threads: int(Threads.Load())}
}
