package main

var moveSignature = signature{record: "moveArgs", params: "dst, src []T, rows, cols, dstRow, srcRow, count, dstStep, srcStep, ahead int"}

func packKernels(t *target) {
	t.routine("packRows", "is packRowsGeneric.", moveSignature, func(f *function) { packRows(f, t.tileVectors) })
	t.routine("transposeSquares", "is transposeGeneric for whole squares of lanes×lanes.", moveSignature,
		func(f *function) { transposeBlocks(f, false) })
	t.routine("transposeEdges", "is transposeGeneric for blocks up to lanes×lanes.", moveSignature,
		func(f *function) { transposeBlocks(f, true) })
}

// packRows deals each row of src out to panels that are the given number of vectors wide.
func packRows(f *function, vectors int) {
	rows, dstRow, srcRow, panelSize := f.arg("rows"), f.arg("dstRow"), f.arg("srcRow"), f.arg("dstStep")
	dstStart, srcStart := f.arg("dst"), f.arg("src")
	dst, src, cols, next, ahead := f.newGPR(), f.newGPR(), f.newGPR(), f.newGPR(), f.arg("ahead")
	v := f.newVec()
	copyVectors := func(n int) {
		f.advance(next, src, ahead)
		for offset := 0; offset < n*f.vectorBytes(); offset += cacheLine {
			f.prefetch(at(next, offset))
		}
		for j := range n {
			f.load(v, f.vectorAt(src, j))
			f.store(f.vectorAt(dst, j), v)
		}
		f.addImmediate(src, n*f.vectorBytes())
	}
	f.repeat("row", rows, func() {
		f.move(dst, dstStart)
		f.move(src, srcStart)
		f.loadArg(cols, f.param("cols"))
		f.whileAtLeast(cols, vectors*f.lanes, func() {
			copyVectors(vectors)
			f.advance(dst, dst, panelSize)
		})
		f.whileAtLeast(cols, f.lanes, func() {
			copyVectors(1)
			f.addImmediate(dst, f.vectorBytes())
		})
		f.ifPositive(cols, func() {
			f.setTail(cols)
			f.loadTail(v, at(src, 0))
			f.store(at(dst, 0), v)
		})
		f.advance(dstStart, dstStart, dstRow)
		f.advance(srcStart, srcStart, srcRow)
	})
}

func transposeBlocks(f *function, edge bool) {
	pointer, limit := f.newGPR(), f.newGPR()
	srcRow, dstRow, ahead, next := f.arg("srcRow"), f.arg("dstRow"), f.arg("ahead"), f.newGPR()
	// eachRow visits the rows of one side; at an edge, only as many as exist.
	eachRow := func(vs []vec, side string, stride gpr, height, width string, visit func(vec)) {
		done := f.newLabel("done")
		if edge {
			f.setTailArg(width, limit)
			f.loadArg(limit, f.param(height))
		}
		f.loadArg(pointer, f.param(side))
		for i, v := range vs {
			if edge && i > 0 {
				f.jumpIfBelow(limit, i+1, done)
			}
			visit(v)
			f.advance(pointer, pointer, stride)
		}
		f.mark(done)
	}
	f.eachStep([]string{"dst", "src"}, [2]gpr{pointer, limit}, func() {
		rows := several(f.lanes, f.newVec)
		eachRow(rows, "src", srcRow, "rows", "cols", func(v vec) {
			f.loadPart(v, at(pointer, 0), edge)
			f.advance(next, pointer, ahead)
			f.prefetch(at(next, 0))
		})
		eachRow(transposeSquare(f, rows), "dst", dstRow, "cols", "rows", func(v vec) { f.storePart(at(pointer, 0), v, edge) })
	})
}

// transposeSquare returns the registers that hold the columns. It transposes the
// elements within each 128-bit block, then the blocks themselves.
func transposeSquare(f *function, rows []vec) []vec {
	perBlock := 16 / int(f.precision)
	blocks := f.lanes / perBlock
	shuffle := func(first, second operation, a, b vec) (vec, vec) {
		v := f.newVec()
		f.apply(first, v, a, b)
		f.apply(second, b, a, b)
		f.release(a)
		return v, b
	}
	groups := make([][]vec, blocks)
	for g := range groups {
		groups[g] = rows[g*perBlock:][:perBlock]
		for round := 1; round < perBlock; round *= 2 {
			in, out := groups[g], make([]vec, perBlock)
			for i := range perBlock / 2 {
				out[2*i], out[2*i+1] = shuffle(opZipLow, opZipHigh, in[i], in[i+perBlock/2])
			}
			groups[g] = out
		}
	}
	cols := make([]vec, f.lanes)
	for j := range perBlock {
		in := make([]vec, blocks)
		for g := range in {
			in[g] = groups[g][j]
		}
		for round := 1; round < blocks; round *= 2 {
			out := make([]vec, blocks)
			for i := range blocks / 2 {
				out[i], out[i+blocks/2] = shuffle(opEvenBlocks, opOddBlocks, in[2*i], in[2*i+1])
			}
			in = out
		}
		for block, v := range in {
			cols[block*perBlock+j] = v
		}
	}
	return cols
}
