package main

import "fmt"

const wordBits = 64

var sparseSignature = signature{record: "sparseArgs", params: `a, b, c []T, masks []uint64,
	words, maskRow, aRow, aCol, bRow, cRow, count, tail int,
	alpha, beta T, scales, accumulates, skipsEmpty bool`}

func sparseKernels(t *target) {
	// Each strip pays anew for finding the nonzeros, mostly in mispredicted branches, so AVX-512 spends its spare registers on width.
	widest := rowVectors
	if t.lanes()*int(t.precision) == cacheLine {
		widest *= 2
	}
	var kernels []string
	for vectors := 1; vectors <= widest; vectors++ {
		cols := vectors * t.lanes()
		kernels = append(kernels, t.define(fmt.Sprint("sparse", cols), fmt.Sprintf("is sparseGeneric for %d+tail columns.", cols-t.lanes()),
			sparseSignature, func(f *function) { sparseRows(tile{f, 1, vectors, true}) }))
	}
	t.entry("sparse", list("[]func(sparseArgs["+t.goType()+"])", kernels))
	t.routine("markNonzeros", "is markNonzerosGeneric for whole words.", signature{params: "masks []uint64, x []T"}, markNonzeros)
}

// sparseRows is a tile one row high that visits only the columns of A that its masks mark.
func sparseRows(t tile) {
	mask, words, bits, position := t.newGPR(), t.newGPR(), t.newGPR(), t.newGPR()
	aWord, bWord, pointer := t.newGPR(), t.newGPR(), t.newGPR()
	aCol, bRow, count, firstMask := t.arg("aCol"), t.arg("bRow"), t.arg("count"), t.arg("masks")
	t.setTailArg("tail", pointer)
	moveArg := func(slice, distance string) {
		t.loadArg(pointer, t.param(slice))
		t.loadArg(position, t.param(distance))
		t.advance(pointer, pointer, position)
		t.storeArg(t.param(slice), pointer)
	}
	eachWord := func(body func()) {
		t.move(mask, firstMask)
		t.loadArg(words, t.param("words"))
		t.repeat("word", words, func() {
			t.loadWord(bits, at(mask, 0))
			t.addImmediate(mask, 8)
			body()
		})
	}
	t.repeat("row", count, func() {
		occupied, next := t.newLabel("occupied"), t.newLabel("next")
		t.ifArg("skipsEmpty", pointer, func() {
			eachWord(func() { t.jumpUnlessZero(bits, occupied) })
			t.jump(next)
		})
		t.mark(occupied)
		t.loadArg(aWord, t.param("a"))
		t.loadArg(bWord, t.param("b"))
		sums := t.zeroVecs(t.vectors)
		eachWord(func() {
			top, done := t.newLabel("bit"), t.newLabel("done")
			factor, part := t.newVec(), t.newVec()
			t.jumpIfZero(bits, done)
			t.mark(top)
			t.takeLowestBit(position, bits)
			t.multiply(pointer, position, aCol)
			t.advance(pointer, aWord, pointer)
			t.loadFactor(factor, at(pointer, 0))
			t.multiply(position, position, bRow)
			t.advance(pointer, bWord, position)
			for j, sum := range sums {
				t.loadPart(part, t.vectorAt(pointer, j), t.isTail(j))
				t.mulAddFactor(sum, part, factor)
			}
			t.jumpUnlessZero(bits, top)
			t.mark(done)
			t.release(factor, part)
			for _, step := range [][2]gpr{{aWord, aCol}, {bWord, bRow}} {
				t.set(position, wordBits)
				t.multiply(position, position, step[1])
				t.advance(step[0], step[0], position)
			}
		})
		t.finish([][]vec{sums}, pointer, position)
		t.mark(next)
		moveArg("a", "aRow")
		moveArg("c", "cRow")
		t.loadArg(position, t.param("maskRow"))
		for range 8 / t.precision {
			t.advance(firstMask, firstMask, position)
		}
	})
}

func markNonzeros(f *function) {
	masks, words, x := f.arg("masks"), f.arg("len(masks)"), f.arg("x")
	word, bits := f.newGPR(), f.newGPR()
	v, spare := f.newVec(), f.newVec()
	f.repeat("word", words, func() {
		f.set(word, 0)
		for i := range wordBits / f.lanes {
			f.load(v, f.vectorAt(x, i))
			f.nonzeroLanes(bits, v, spare)
			f.orShifted(word, bits, i*f.lanes)
		}
		f.storeWord(at(masks, 0), word)
		f.addImmediate(masks, 8)
		f.addImmediate(x, wordBits*int(f.precision))
	})
}
