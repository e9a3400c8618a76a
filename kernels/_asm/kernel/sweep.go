package kernel

import "github.com/quern/quern/kernels/_asm/machine"

// sweep adds sweptRows of B to one row of C at a time, going along them as they lie.
func sweep(f *machine.Function) {
	b := machine.Several(sweptRows, f.NewGPR)
	along, left, c, a := f.NewGPR(), f.NewGPR(), f.NewGPR(), f.Arg("a")
	f.SetTailArg("tail", along)
	alpha := f.VecArg("alpha")
	factors := machine.Several(sweptRows, f.NewVec)
	sum, part := f.NewVec(), f.NewVec()
	addVector := func(tail bool) {
		f.Zero(sum)
		for i, factor := range factors {
			f.MulAddPart(sum, machine.Indexed(b[i], along), tail, factor, part)
		}
		f.ScaleAndAddPart(sum, alpha, machine.At(c, 0), tail, part)
		f.Storing(tail, func() { f.StorePart(machine.At(c, 0), sum, tail) })
	}
	f.EachStep([]string{"b"}, [2]machine.GPR{along, left}, func() {
		f.PointAtRows(b, "b", "bRow", along)
		f.LoadArg(along, f.Param("aCol"))
		for _, factor := range factors {
			f.LoadFactor(factor, machine.At(a, 0))
			f.Advance(a, a, along)
		}
		f.Set(along, 0)
		f.LoadArg(c, f.Param("c"))
		f.LoadArg(left, f.Param("k"))
		f.WhileAtLeast(left, 1, func() {
			addVector(false)
			f.AddImmediate(along, f.VectorBytes())
			f.AddImmediate(c, f.VectorBytes())
		})
		addVector(true)
	})
}
