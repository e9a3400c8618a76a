package vec

import "iter"

const (
	// LongestSweep is the most elements that one call of assembly gets, since the collector cannot preempt it.
	LongestSweep = 1 << 14
	// SumBlock is how many terms are summed in their own type before the sum goes into a float64.
	SumBlock = 2048
)

// pieces cuts n elements into pieces of the given length, and yields where each starts and ends.
func pieces(n, length int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := 0; start < n; start += length {
			if !yield(start, min(start+length, n)) {
				return
			}
		}
	}
}

// Sweeps cuts n elements into the pieces that one call of assembly may be given.
func Sweeps(n int) iter.Seq2[int, int] { return pieces(n, LongestSweep) }
