package kernel

import (
	"slices"

	"github.com/quern/quern/kernels/_asm/machine"
)

const (
	// summedVectors is how many sums keep both FMA pipes busy.
	summedVectors = 8
	// groupRows is package vec's GroupRows.
	groupRows = 4
)

// rowKernels defines the products of a vector with a few rows.
func rowKernels(t *target) {
	t.routine("addRows", addRows)
	t.routine("dotRows", dotRows)
	t.routine("dotAndAddRows", func(f *machine.Function) { dotAndAddRows(f, false) })
	t.routine("dotAndAddEarlier", func(f *machine.Function) { dotAndAddRows(f, true) })
}

// addRows goes down all the rows for each stretch of dst, whose sums stay in registers.
func addRows(f *machine.Function) {
	dst, left, rows, stride, step := f.Arg("dst"), f.Arg("len(dst)"), f.Arg("rows"), f.Arg("stride"), f.Arg("step")
	row, factors, count := f.NewGPR(), f.NewGPR(), f.NewGPR()
	alpha, gain := f.VecArg("alpha"), f.VecArg("gain")
	factor, spare := f.NewVec(), f.NewVec()
	stretch := func(vectors int, endsInTail bool) {
		isTail := func(i int) bool { return endsInTail && i == vectors-1 }
		// A short stretch has too few sums to hide their latency, so rows take turns with several sets.
		sets := machine.Several(min(summedVectors/vectors, 4), func() []machine.Vec { return f.ZeroVecs(vectors) })
		f.Move(row, rows)
		f.LoadArg(factors, f.Param("factors"))
		f.LoadArg(count, f.Param("count"))
		for _, turns := range slices.Compact([]int{len(sets), 1}) {
			f.WhileAtLeast(count, turns, func() {
				for _, sums := range sets[:turns] {
					f.LoadFactor(factor, machine.At(factors, 0))
					for i, sum := range sums {
						f.MulAddPart(sum, f.VectorAt(row, i), isTail(i), factor, spare)
					}
					f.Advance(row, row, stride)
					f.Advance(factors, factors, step)
				}
			})
		}
		sums := addUp(f, sets)
		for i, sum := range sums {
			f.ScaleAndAddPart(sum, alpha, f.VectorAt(dst, i), isTail(i), spare)
			f.Apply(machine.OpMul, sum, sum, gain)
			f.Storing(isTail(i), func() { f.StorePart(f.VectorAt(dst, i), sum, isTail(i)) })
		}
		f.Release(sums...)
	}
	f.WhileAtLeast(left, summedVectors*f.Lanes, func() {
		stretch(summedVectors, false)
		f.AddImmediate(dst, summedVectors*f.VectorBytes())
		f.AddImmediate(rows, summedVectors*f.VectorBytes())
	})
	done := f.NewLabel("done")
	for whole := summedVectors - 1; whole >= 0; whole-- {
		shorter := f.NewLabel("shorter")
		f.JumpIfBelow(left, whole*f.Lanes+1, shorter)
		f.AddImmediate(left, -whole*f.Lanes)
		f.SetTail(left)
		stretch(whole+1, true)
		f.Jump(done)
		f.Mark(shorter)
	}
	f.Mark(done)
}

// addUp adds the other sets of sums to the first, releases them, and returns the first.
func addUp(f *machine.Function, sets [][]machine.Vec) []machine.Vec {
	for _, others := range sets[1:] {
		for i, sum := range sets[0] {
			f.Apply(machine.OpAdd, sum, sum, others[i])
		}
		f.Release(others...)
	}
	return sets[0]
}

// alongRows calls add for each vector of x, which it has loaded, with the rows' offset in along.
// It takes so many vectors a turn, and tells add which of them it is at.
func alongRows(f *machine.Function, along, left machine.GPR, vectors int, add func(x machine.Vec, i int, tail bool)) {
	start, x := f.Arg("x"), f.NewVec()
	defer f.Release(x)
	f.Set(along, 0)
	f.LoadArg(left, f.Param("len(x)"))
	take := func(i int, tail bool) {
		f.LoadPart(x, machine.Indexed(start, along), tail)
		add(x, i, tail)
		f.AddImmediate(along, f.VectorBytes())
	}
	for ; vectors > 0; vectors /= 2 {
		f.WhileAtLeast(left, vectors*f.Lanes, func() {
			for i := range vectors {
				take(i, false)
			}
		})
	}
	f.IfPositive(left, func() {
		f.SetTail(left)
		take(0, true)
	})
}

// storeDots adds up the lanes of each sum, and stores the results one after another.
func storeDots(f *machine.Function, dots machine.GPR, sums []machine.Vec, spare machine.Vec) {
	for i, sum := range sums {
		f.Reduce(machine.OpAdd, sum, spare)
		f.StoreFirst(machine.At(dots, i*int(f.Precision)), sum)
	}
}

// dotRows takes a group of rows at a time, and then single ones.
func dotRows(f *machine.Function) {
	dots, count, stride := f.Arg("dots"), f.Arg("count"), f.Arg("stride")
	along, left := f.NewGPR(), f.NewGPR()
	rows := machine.Several(groupRows, f.NewGPR)
	f.LoadArg(rows[0], f.Param("rows"))
	part := f.NewVec()
	for _, height := range []int{groupRows, 1} {
		f.WhileAtLeast(count, height, func() {
			for i := 1; i < height; i++ {
				f.Advance(rows[i], rows[i-1], stride)
			}
			sets := [][]machine.Vec{f.ZeroVecs(height), f.ZeroVecs(height)}
			alongRows(f, along, left, len(sets), func(x machine.Vec, turn int, tail bool) {
				for i, sum := range sets[turn] {
					f.LoadPart(part, machine.Indexed(rows[i], along), tail)
					f.MulAdd(sum, part, x)
				}
			})
			sums := addUp(f, sets)
			storeDots(f, dots, sums, part)
			f.Release(sums...)
			f.Advance(rows[0], rows[height-1], stride)
			f.AddImmediate(dots, height*int(f.Precision))
		})
	}
}

// dotAndAddRows uses each element of a group of rows twice and loads it once, unless it is to add the group before.
func dotAndAddRows(f *machine.Function, addsEarlier bool) {
	along, left, y := f.NewGPR(), f.NewGPR(), f.Arg("y")
	rows := machine.Several(groupRows, f.NewGPR)
	if addsEarlier {
		rows = append(rows, machine.Several(groupRows, f.NewGPR)...)
	}
	added, dotted := rows[:groupRows], rows[len(rows)-groupRows:]
	f.PointAtRows(rows, "rows", "stride", along)
	f.LoadArg(along, f.Param("factors"))
	factors := machine.Several(groupRows, f.NewVec)
	for i, factor := range factors {
		f.LoadFactor(factor, machine.At(along, i*int(f.Precision)))
	}
	sums := f.ZeroVecs(groupRows)
	part, total := f.NewVec(), f.NewVec()
	alongRows(f, along, left, 2, func(x machine.Vec, _ int, tail bool) {
		f.LoadPart(total, machine.At(y, 0), tail)
		for i, row := range dotted {
			f.LoadPart(part, machine.Indexed(row, along), tail)
			f.MulAdd(sums[i], part, x)
			if addsEarlier {
				f.LoadPart(part, machine.Indexed(added[i], along), tail)
			}
			f.MulAddFactor(total, part, factors[i])
		}
		f.Storing(tail, func() { f.StorePart(machine.At(y, 0), total, tail) })
		f.AddImmediate(y, f.VectorBytes())
	})
	f.LoadArg(along, f.Param("dots"))
	storeDots(f, along, sums, part)
}
