// Package kernels is fast dense linear algebra without C: matrix products, activations and
// the vector steps of training, in AVX2, AVX-512 and NEON assembly and in pure Go.
//
// Matrices are row-major, with any stride and alignment. Every function
//
//   - checks its arguments in Go, and panics with a message that names the bad one, or the two that overlap;
//   - touches no memory outside its operands, not even between their rows;
//   - gives the same bits on any number of threads and with any sizes of cache;
//   - allocates nothing once warm, and may be called from many goroutines at once.
//
// A [Script] is a whole training step, which a team of threads runs on weights that are laid out as [Panels].
//
// An [Engine] can also multiply float32 in 16 or 8 bits, if it is asked to: see [Precision].
// With [Engine.ForwardPacked], [Engine.SoftmaxRows] and [Engine.LayerNorm], that is enough for a transformer.
//
// NaN and Inf propagate through a dense product, also where they meet a zero.
//
// The fastest instruction set that the CPU has is chosen at start-up. The environment variable
// QUERN_ISA (generic, avx2, avx512 or neon) chooses another, and the build tag purego leaves the assembly out.
package kernels
