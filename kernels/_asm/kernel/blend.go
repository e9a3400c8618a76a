package kernel

import "github.com/quern/quern/kernels/_asm/machine"

// This file puts a tile's sums into C.

// finish stores alpha·sums + beta·C, for the C whose address is in corner.
func (t tile) finish(sums [][]machine.Vec, corner machine.Param, c, spare machine.GPR) {
	t.blend(sums, spare, func(visit func(row int, c machine.GPR)) {
		t.eachRowOfC(corner, c, spare, func(row int) { visit(row, c) })
	})
}

// blend is finish for the rows of C that eachRow points at.
func (t tile) blend(sums [][]machine.Vec, spare machine.GPR, eachRow func(visit func(row int, c machine.GPR))) {
	eachVector := func(visit func(sum machine.Vec, c machine.Address, tail bool)) {
		eachRow(func(i int, c machine.GPR) {
			for j, sum := range sums[i] {
				visit(sum, t.VectorAt(c, j), t.isTail(j))
			}
		})
	}
	store := t.NewLabel("store")
	t.IfArg("adds", spare, func() {
		alpha, old := t.VecArg("alpha"), t.NewVec()
		eachVector(func(sum machine.Vec, c machine.Address, tail bool) { t.ScaleAndAddPart(sum, alpha, c, tail, old) })
		t.Release(alpha, old)
		t.Jump(store)
	})
	scaleSums(t.Function, sums, spare)
	t.IfArg("accumulates", spare, func() {
		beta, old := t.VecArg("beta"), t.NewVec()
		eachVector(func(sum machine.Vec, c machine.Address, tail bool) { t.MulAddPart(sum, c, tail, beta, old) })
		t.Release(beta, old)
	})
	t.Mark(store)
	t.Storing(t.edge, func() {
		eachVector(func(sum machine.Vec, c machine.Address, tail bool) { t.StorePart(c, sum, tail) })
	})
}

// scaleSums multiplies by alpha unless it is 1.
func scaleSums(f *machine.Function, sums [][]machine.Vec, spare machine.GPR) {
	f.IfArg("scales", spare, func() {
		alpha := f.VecArg("alpha")
		for _, row := range sums {
			for _, sum := range row {
				f.Apply(machine.OpMul, sum, sum, alpha)
			}
		}
		f.Release(alpha)
	})
}

func (t tile) eachRowOfC(corner machine.Param, c, stride machine.GPR, visit func(row int)) {
	t.LoadArg(c, corner)
	t.LoadArg(stride, t.Param("cRow"))
	for i := range t.rows {
		if i > 0 {
			t.Advance(c, c, stride)
		}
		visit(i)
	}
}
