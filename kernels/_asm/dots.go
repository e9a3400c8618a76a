package main

import "fmt"

// dotCols is the widest dot-product tile. Ten classes make two.
const dotCols = 5

var dotSignature = signature{record: "dotArgs", params: `a, b, c []T,
	k, aRow, bRow, cRow, cCol, count, aStep, bStep, cStep int,
	alpha, beta T, scales, accumulates bool`}

// dotKernels defines the inner-product kernels: for each width, the tallest that fits the registers and a single row.
func dotKernels(t *target) {
	var kernels []string
	for cols := 1; cols <= dotCols; cols++ {
		rows := min(tileRows, (t.machine(t.file, t.precision).vecs()-1)/(cols+1))
		kernels = append(kernels, fmt.Sprintf("{%d, %s, %s}", rows, defineDots(t, rows, cols), defineDots(t, 1, cols)))
	}
	t.entry("dots", list("[]dotKernels["+t.goType()+"]", kernels))
}

func defineDots(t *target, rows, cols int) string {
	return t.define(fmt.Sprintf("dots%dx%d", rows, cols), fmt.Sprintf("is dotsGeneric for %d×%d.", rows, cols), dotSignature, func(f *function) {
		along, k := f.newGPR(), f.newGPR()
		a, b := several(rows, f.newGPR), several(cols, f.newGPR)
		f.eachStep([]string{"a", "b", "c"}, [2]gpr{along, k}, func() {
			f.pointAtRows(a, "a", "aRow", along)
			f.pointAtRows(b, "b", "bRow", along)
			f.loadArg(k, f.param("k"))
			f.set(along, 0)
			sums := several(rows, func() []vec { return f.zeroVecs(cols) })
			f.whileAtLeast(k, f.lanes, func() {
				addProducts(f, sums, a, b, along, false)
				f.addImmediate(along, f.vectorBytes())
			})
			f.ifPositive(k, func() {
				f.setTail(k)
				addProducts(f, sums, a, b, along, true)
			})
			finishDots(f, sums, a[0], b[0], along, k)
		})
	})
}

// addProducts multiplies one vector of each row of A by one of each row of B.
func addProducts(f *function, sums [][]vec, a, b []gpr, along gpr, tail bool) {
	left, right := several(len(a), f.newVec), f.newVec()
	for i, v := range left {
		f.loadPart(v, indexed(a[i], along), tail)
	}
	for j := range b {
		f.loadPart(right, indexed(b[j], along), tail)
		for i, v := range left {
			f.mulAdd(sums[i][j], v, right)
		}
	}
	f.release(append(left, right)...)
}

// finishDots adds each sum's lanes up and stores alpha·sum + beta·C, element by element.
func finishDots(f *function, sums [][]vec, row, c, cRow, cCol gpr) {
	eachElement := func(visit func(sum vec)) {
		f.loadArg(row, f.param("c"))
		f.loadArg(cRow, f.param("cRow"))
		f.loadArg(cCol, f.param("cCol"))
		for i := range sums {
			f.move(c, row)
			for _, sum := range sums[i] {
				visit(sum)
				f.advance(c, c, cCol)
			}
			f.advance(row, row, cRow)
		}
	}
	spare := f.newVec()
	for i := range sums {
		for _, sum := range sums[i] {
			f.reduce(opAdd, sum, spare)
		}
	}
	f.scaleSums(sums, c)
	f.ifArg("accumulates", c, func() {
		beta := f.vecArg("beta")
		eachElement(func(sum vec) {
			f.loadFactor(spare, at(c, 0))
			f.mulAddFactor(sum, beta, spare)
		})
	})
	eachElement(func(sum vec) { f.storeFirst(at(c, 0), sum) })
}
