package kernel

import (
	"fmt"

	"github.com/quern/quern/kernels/_asm/machine"
)

const wordBits = 64

func sparseKernels(t *target) {
	// Each strip pays anew for finding the nonzeros, mostly in mispredicted branches,
	// so AVX-512 spends its spare registers on width.
	widest := rowVectors
	if t.VectorBytes() == cacheLine {
		widest *= 2
	}
	var kernels []string
	for vectors := 1; vectors <= widest; vectors++ {
		name := fmt.Sprint("sparse", vectors*t.lanes())
		body := func(f *machine.Function) { sparseRows(tile{f, 1, vectors, true}) }
		kernels = append(kernels, t.define(name, "sparseKernel", body))
	}
	t.listEntry("sparse", kernels)
}

// sparseRows is a tile one row high that visits only the columns of A that its masks mark.
func sparseRows(t tile) {
	s := sparseRow{tile: t}
	s.mask, s.words, s.bits, s.position = t.NewGPR(), t.NewGPR(), t.NewGPR(), t.NewGPR()
	s.aWord, s.bWord, s.pointer = t.NewGPR(), t.NewGPR(), t.NewGPR()
	s.aCol, s.bRow, s.firstMask = t.Arg("aCol"), t.Arg("bRow"), t.Arg("masks")
	count, a, c := t.Arg("count"), t.Arg("a"), t.Arg("c")
	t.SetTailArg("tail", s.pointer)
	t.Repeat("row", count, func() {
		next := t.NewLabel("next")
		t.IfArg("adds", s.pointer, func() { s.skipIfEmpty(next) })
		t.Move(s.aWord, a)
		sums := s.sum()
		t.finishRow(sums, c, s.pointer)
		t.Mark(next)
		for _, step := range []struct {
			pointer  machine.GPR
			distance string
		}{{a, "aRow"}, {c, "cRow"}} {
			t.LoadArg(s.position, t.Param(step.distance))
			t.Advance(step.pointer, step.pointer, s.position)
		}
		t.LoadArg(s.position, t.Param("maskRow"))
		for range 8 / t.Precision {
			t.Advance(s.firstMask, s.firstMask, s.position)
		}
	})
}

type sparseRow struct {
	tile
	firstMask, mask, words, bits, position machine.GPR
	aWord, bWord, aCol, bRow, pointer      machine.GPR
}

func (s sparseRow) skipIfEmpty(next string) {
	occupied := s.NewLabel("occupied")
	s.Move(s.mask, s.firstMask)
	s.LoadArg(s.words, s.Param("words"))
	s.Repeat("word", s.words, func() {
		s.LoadWord(s.bits, machine.At(s.mask, 0))
		s.JumpUnlessZero(s.bits, occupied)
		s.AddImmediate(s.mask, 8)
	})
	s.Jump(next)
	s.Mark(occupied)
}

// sum adds up a row of B for each bit.
func (s sparseRow) sum() []machine.Vec {
	word, bit, empty, done := s.NewLabel("word"), s.NewLabel("bit"), s.NewLabel("empty"), s.NewLabel("done")
	s.LoadArg(s.bWord, s.Param("b"))
	s.Move(s.mask, s.firstMask)
	s.LoadArg(s.words, s.Param("words"))
	sums := s.ZeroVecs(s.vectors)
	factor, part := s.NewVec(), s.NewVec()
	s.Mark(word)
	s.LoadWord(s.bits, machine.At(s.mask, 0))
	s.JumpIfZero(s.bits, empty)
	s.AlignLoop()
	s.Mark(bit)
	s.TakeLowestBit(s.position, s.bits)
	s.Multiply(s.pointer, s.position, s.aCol)
	s.Advance(s.pointer, s.aWord, s.pointer)
	s.LoadFactor(factor, machine.At(s.pointer, 0))
	s.Multiply(s.position, s.position, s.bRow)
	s.Advance(s.pointer, s.bWord, s.position)
	for j, sum := range sums {
		s.MulAddPart(sum, s.VectorAt(s.pointer, j), s.isTail(j), factor, part)
	}
	s.JumpUnlessZero(s.bits, bit)

	s.Mark(empty)
	s.AddImmediate(s.words, -1)
	s.JumpIfZero(s.words, done)
	s.AddImmediate(s.mask, 8)
	for _, step := range [][2]machine.GPR{{s.aWord, s.aCol}, {s.bWord, s.bRow}} {
		s.Set(s.position, wordBits)
		s.Multiply(s.position, s.position, step[1])
		s.Advance(step[0], step[0], s.position)
	}
	s.Jump(word)
	s.Mark(done)
	s.Release(factor, part)
	return sums
}

// finishRow is finish for one row, whose address is in a register.
func (t tile) finishRow(sums []machine.Vec, c, spare machine.GPR) {
	t.blend([][]machine.Vec{sums}, spare, func(visit func(row int, c machine.GPR)) { visit(0, c) })
}
