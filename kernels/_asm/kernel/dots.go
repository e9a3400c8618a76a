package kernel

import (
	"fmt"

	"github.com/quern/quern/kernels/_asm/machine"
)

// dotCols is the widest dot-product tile. Ten classes make two.
const dotCols = 5

// dotKernels defines the inner-product kernels: for each width, the tallest that fits the registers and a single row.
func dotKernels(t *target) {
	define := func(rows, cols int) string {
		name := fmt.Sprintf("dots%dx%d", rows, cols)
		return t.define(name, "dotKernel", func(f *machine.Function) { dots(f, rows, cols) })
	}
	var kernels []string
	for cols := 1; cols <= dotCols; cols++ {
		rows := min(tileRows, (t.Vecs()-1)/(cols+1))
		kernels = append(kernels, fmt.Sprintf("{%d, %s, %s}", rows, define(rows, cols), define(1, cols)))
	}
	t.listEntry("dots", kernels)
}

func dots(f *machine.Function, rows, cols int) {
	along, k := f.NewGPR(), f.NewGPR()
	a, b := machine.Several(rows, f.NewGPR), machine.Several(cols, f.NewGPR)
	f.EachStep([]string{"a", "b", "c"}, [2]machine.GPR{along, k}, func() {
		f.PointAtRows(a, "a", "aRow", along)
		f.PointAtRows(b, "b", "bRow", along)
		f.LoadArg(k, f.Param("k"))
		f.Set(along, 0)
		sums := machine.Several(rows, func() []machine.Vec { return f.ZeroVecs(cols) })
		f.WhileAtLeast(k, f.Lanes, func() {
			addProducts(f, sums, a, b, along, false)
			f.AddImmediate(along, f.VectorBytes())
		})
		f.IfPositive(k, func() {
			f.SetTail(k)
			addProducts(f, sums, a, b, along, true)
		})
		finishDots(f, sums, a[0], b[0], along, k)
	})
}

// addProducts multiplies one vector of each row of A by one of each row of B.
func addProducts(f *machine.Function, sums [][]machine.Vec, a, b []machine.GPR, along machine.GPR, tail bool) {
	left := machine.Several(len(a), f.NewVec)
	right := f.NewVec()
	for i, v := range left {
		f.LoadPart(v, machine.Indexed(a[i], along), tail)
	}
	for j := range b {
		f.LoadPart(right, machine.Indexed(b[j], along), tail)
		for i, v := range left {
			f.MulAdd(sums[i][j], v, right)
		}
	}
	f.Release(append(left, right)...)
}

// finishDots adds each sum's lanes up and stores alpha·sum + beta·C, element by element.
func finishDots(f *machine.Function, sums [][]machine.Vec, row, c, cRow, cCol machine.GPR) {
	eachElement := func(visit func(sum machine.Vec)) {
		f.LoadArg(row, f.Param("c"))
		f.LoadArg(cRow, f.Param("cRow"))
		f.LoadArg(cCol, f.Param("cCol"))
		for i := range sums {
			f.Move(c, row)
			for _, sum := range sums[i] {
				visit(sum)
				f.Advance(c, c, cCol)
			}
			f.Advance(row, row, cRow)
		}
	}
	spare := f.NewVec()
	for i := range sums {
		for _, sum := range sums[i] {
			f.Reduce(machine.OpAdd, sum, spare)
		}
	}
	scaleSums(f, sums, c)
	f.IfArg("accumulates", c, func() {
		beta := f.VecArg("beta")
		eachElement(func(sum machine.Vec) {
			f.LoadFactor(spare, machine.At(c, 0))
			f.MulAddFactor(sum, beta, spare)
		})
	})
	eachElement(func(sum machine.Vec) { f.StoreFirst(machine.At(c, 0), sum) })
}
