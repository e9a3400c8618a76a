package kernels

import (
	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/mem"
)

// innerProducts computes each element of C as a dot product, with no lane wasted however thin C is.
// The factor with few rows is reused from cache, and the other is read once, where it lies.
func (p *product[T]) innerProducts() {
	many, few := p.a, p.b.T()
	d := dotArgs[T]{cRow: p.c.Stride, cCol: 1}
	if p.method == flatDots {
		many, few = few, many
		d.cRow, d.cCol = d.cCol, d.cRow
	}
	groups := stripesOf(few.Rows, len(p.dots))
	rowsThatFit := ceilDiv(cpu.L2/dotsShareOfL2, p.depth*mem.Size[T]())
	batch := roundUp(min(rowsThatFit, dotsRowsPerCall), dotsRowUnit)
	scattered := few.transposed && (few.Rows > 1 || few.Stride > 1)

	var turned buffer[T]
	for k := 0; k < many.Cols; k += p.depth {
		d.k = min(p.depth, many.Cols-k)
		d.set(p.alpha, p.betaAt(k))
		block := few.Block(0, k, few.Rows, d.k)
		if scattered {
			block = p.plainCopy(&turned, block)
		}
		d.aRow, d.bRow = many.Stride, block.Stride
		for i := 0; i < many.Rows; i += batch {
			rows := min(batch, many.Rows-i)
			j := 0
			for group := range groups.count {
				cols := groups.heightOf(group)
				d.a, d.b = many.from(i, k), block.from(j, 0)
				d.c = p.c.Data[i*d.cRow+j*d.cCol:]
				p.dots[cols-1].runDown(&d, rows)
				j += cols
			}
		}
	}
	turned.release()
	p.finish(0, 0, p.c.Rows, p.c.Cols)
}

// runDown computes a column of tiles that is rows high.
func (kernels *dotKernels[T]) runDown(d *dotArgs[T], rows int) {
	tiles, rest := rows/kernels.rows, rows%kernels.rows
	if tiles > 0 {
		d.count = tiles
		d.aStep, d.cStep = kernels.rows*d.aRow, kernels.rows*d.cRow
		kernels.tall(mem.OnStack(d))
	}
	if rest > 0 {
		done := rows - rest
		d.count = rest
		d.a, d.c = d.a[done*d.aRow:], d.c[done*d.cRow:]
		d.aStep, d.cStep = d.aRow, d.cRow
		kernels.single(mem.OnStack(d))
	}
}
