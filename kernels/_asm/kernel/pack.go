package kernel

import "github.com/quern/quern/kernels/_asm/machine"

func packKernels(t *target) {
	t.routine("packRows", packRows)
	t.routine("transposeSquares", func(f *machine.Function) { transposeBlocks(f, false) })
	t.routine("transposeEdges", func(f *machine.Function) { transposeBlocks(f, true) })
}

// packRows deals each row of src out to panels.
func packRows(f *machine.Function) {
	vectors := f.PanelVectors
	rows, dstRow, srcRow, panelSize := f.Arg("rows"), f.Arg("dstRow"), f.Arg("srcRow"), f.Arg("dstStep")
	dstStart, srcStart := f.Arg("dst"), f.Arg("src")
	dst, src, cols, next := f.NewGPR(), f.NewGPR(), f.NewGPR(), f.NewGPR()
	ahead := f.Arg("ahead")
	v := f.NewVec()
	copyVectors := func(n int) {
		f.Advance(next, src, ahead)
		for offset := 0; offset < n*f.VectorBytes(); offset += cacheLine {
			f.Prefetch(machine.At(next, offset))
		}
		for j := range n {
			f.Load(v, f.VectorAt(src, j))
			f.Store(f.VectorAt(dst, j), v)
		}
		f.AddImmediate(src, n*f.VectorBytes())
	}
	f.Repeat("row", rows, func() {
		f.Move(dst, dstStart)
		f.Move(src, srcStart)
		f.LoadArg(cols, f.Param("cols"))
		f.WhileAtLeast(cols, vectors*f.Lanes, func() {
			copyVectors(vectors)
			f.Advance(dst, dst, panelSize)
		})
		f.WhileAtLeast(cols, f.Lanes, func() {
			copyVectors(1)
			f.AddImmediate(dst, f.VectorBytes())
		})
		f.IfPositive(cols, func() {
			f.SetTail(cols)
			f.LoadTail(v, machine.At(src, 0))
			f.Store(machine.At(dst, 0), v)
		})
		f.Advance(dstStart, dstStart, dstRow)
		f.Advance(srcStart, srcStart, srcRow)
	})
}

func transposeBlocks(f *machine.Function, edge bool) {
	pointer, limit := f.NewGPR(), f.NewGPR()
	srcRow, dstRow, ahead := f.Arg("srcRow"), f.Arg("dstRow"), f.Arg("ahead")
	next := f.NewGPR()
	// eachRow visits the rows of one side; at an edge, only as many as exist.
	eachRow := func(vs []machine.Vec, side string, stride machine.GPR, height string, visit func(machine.Vec)) {
		done := f.NewLabel("done")
		if edge {
			f.LoadArg(limit, f.Param(height))
		}
		f.LoadArg(pointer, f.Param(side))
		for i, v := range vs {
			if edge && i > 0 {
				f.JumpIfBelow(limit, i+1, done)
			}
			visit(v)
			f.Advance(pointer, pointer, stride)
		}
		f.Mark(done)
	}
	f.EachStep([]string{"dst", "src"}, [2]machine.GPR{pointer, limit}, func() {
		rows := machine.Several(f.Lanes, f.NewVec)
		if edge {
			f.SetTailArg("cols", limit)
		}
		eachRow(rows, "src", srcRow, "rows", func(v machine.Vec) {
			f.LoadPart(v, machine.At(pointer, 0), edge)
			f.Advance(next, pointer, ahead)
			f.Prefetch(machine.At(next, 0))
		})
		cols := transposeSquare(f, rows)
		if edge {
			f.SetTailArg("rows", limit)
		}
		f.Storing(edge, func() {
			eachRow(cols, "dst", dstRow, "cols", func(v machine.Vec) {
				f.StorePart(machine.At(pointer, 0), v, edge)
			})
		})
	})
}

// transposeSquare returns the registers that hold the columns. It transposes the
// elements within each 128-bit block, then the blocks themselves.
func transposeSquare(f *machine.Function, rows []machine.Vec) []machine.Vec {
	perBlock := 16 / int(f.Precision)
	blocks := f.Lanes / perBlock
	shuffle := func(first, second machine.Operation, a, b machine.Vec) (machine.Vec, machine.Vec) {
		v := f.NewVec()
		f.Apply(first, v, a, b)
		f.Apply(second, b, a, b)
		f.Release(a)
		return v, b
	}
	groups := make([][]machine.Vec, blocks)
	for g := range groups {
		groups[g] = rows[g*perBlock:][:perBlock]
		for round := 1; round < perBlock; round *= 2 {
			in := groups[g]
			out := make([]machine.Vec, perBlock)
			for i := range perBlock / 2 {
				out[2*i], out[2*i+1] = shuffle(machine.OpZipLow, machine.OpZipHigh, in[i], in[i+perBlock/2])
			}
			groups[g] = out
		}
	}
	cols := make([]machine.Vec, f.Lanes)
	for j := range perBlock {
		in := make([]machine.Vec, blocks)
		for g := range in {
			in[g] = groups[g][j]
		}
		for round := 1; round < blocks; round *= 2 {
			out := make([]machine.Vec, blocks)
			for i := range blocks / 2 {
				out[i], out[i+blocks/2] = shuffle(machine.OpEvenBlocks, machine.OpOddBlocks, in[2*i], in[2*i+1])
			}
			in = out
		}
		for block, v := range in {
			cols[block*perBlock+j] = v
		}
	}
	return cols
}
