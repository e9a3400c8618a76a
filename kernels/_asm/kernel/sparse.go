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
	mask, words, bits, position := t.NewGPR(), t.NewGPR(), t.NewGPR(), t.NewGPR()
	aWord, bWord, pointer := t.NewGPR(), t.NewGPR(), t.NewGPR()
	aCol, bRow, count, firstMask := t.Arg("aCol"), t.Arg("bRow"), t.Arg("count"), t.Arg("masks")
	t.SetTailArg("tail", pointer)
	moveArg := func(slice, distance string) {
		t.LoadArg(pointer, t.Param(slice))
		t.LoadArg(position, t.Param(distance))
		t.Advance(pointer, pointer, position)
		t.StoreArg(t.Param(slice), pointer)
	}
	eachWord := func(body func()) {
		t.Move(mask, firstMask)
		t.LoadArg(words, t.Param("words"))
		t.Repeat("word", words, func() {
			t.LoadWord(bits, machine.At(mask, 0))
			t.AddImmediate(mask, 8)
			body()
		})
	}
	t.Repeat("row", count, func() {
		occupied, next := t.NewLabel("occupied"), t.NewLabel("next")
		t.IfArg("skipsEmpty", pointer, func() {
			eachWord(func() { t.JumpUnlessZero(bits, occupied) })
			t.Jump(next)
		})
		t.Mark(occupied)
		t.LoadArg(aWord, t.Param("a"))
		t.LoadArg(bWord, t.Param("b"))
		sums := t.ZeroVecs(t.vectors)
		eachWord(func() {
			top, done := t.NewLabel("bit"), t.NewLabel("done")
			factor, part := t.NewVec(), t.NewVec()
			t.JumpIfZero(bits, done)
			t.Mark(top)
			t.TakeLowestBit(position, bits)
			t.Multiply(pointer, position, aCol)
			t.Advance(pointer, aWord, pointer)
			t.LoadFactor(factor, machine.At(pointer, 0))
			t.Multiply(position, position, bRow)
			t.Advance(pointer, bWord, position)
			for j, sum := range sums {
				t.MulAddPart(sum, t.VectorAt(pointer, j), t.isTail(j), factor, part)
			}
			t.JumpUnlessZero(bits, top)
			t.Mark(done)
			t.Release(factor, part)
			for _, step := range [][2]machine.GPR{{aWord, aCol}, {bWord, bRow}} {
				t.Set(position, wordBits)
				t.Multiply(position, position, step[1])
				t.Advance(step[0], step[0], position)
			}
		})
		t.finish([][]machine.Vec{sums}, t.Param("c"), pointer, position)
		t.Mark(next)
		moveArg("a", "aRow")
		moveArg("c", "cRow")
		t.LoadArg(position, t.Param("maskRow"))
		for range 8 / t.Precision {
			t.Advance(firstMask, firstMask, position)
		}
	})
}
