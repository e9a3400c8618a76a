package kernels

// Packed is a right-hand factor rearranged for the kernels, so that many products need not each do it.
// It is a copy, and any number of goroutines may multiply by it at once.
type Packed[T Float] struct {
	panels Matrix[T] // the factor's dimensions; panel after panel, each a tile wide and all rows deep
}

// Pack copies b, which may be a transposed view, for [Engine.GemmPacked].
func (e Engine[T]) Pack(b Matrix[T]) Packed[T] {
	b.check("b")
	noteRows(&b, noteRead)
	r := e.routines()
	panels := NewVector[T](b.Rows * roundUp(b.Cols, r.tileCols))
	const block = 256
	for k := 0; k < b.Rows; k += block {
		for j := 0; j < b.Cols; j += block {
			r.pack(panels[j*b.Rows+k*r.tileCols:], b.Rows*r.tileCols, b.Block(k, j, min(block, b.Rows-k), min(block, b.Cols-j)))
		}
	}
	return Packed[T]{View(b.Rows, b.Cols, panels)}
}

// GemmPacked is [Engine.Gemm] for a packed b. It always runs on Quern's kernels, whatever the Backend.
func (e Engine[T]) GemmPacked(alpha T, a Matrix[T], b Packed[T], beta T, c Matrix[T]) {
	checkProduct(&a, &b.panels, &c)
	e.Backend = nil
	e.run(&product[T]{plan: plan{method: prepacked}, alpha: alpha, a: a, b: b.panels, beta: beta, c: c})
}

// pack copies b into panels that are a tile wide and panelSize apart.
func (r *routines[T]) pack(panels []T, panelSize int, b Matrix[T]) {
	if !b.transposed {
		r.packRows(moveArgs[T]{dst: panels, src: b.Data, rows: b.Rows, cols: b.Cols, dstRow: r.tileCols, srcRow: b.Stride, dstStep: panelSize, ahead: 3 * b.Stride})
		return
	}
	for j := 0; j < b.Cols; j += r.tileCols {
		cols := min(r.tileCols, b.Cols-j)
		panel := Matrix[T]{Rows: b.Rows, Cols: cols, Stride: r.tileCols, Data: panels[j/r.tileCols*panelSize:]}
		r.copyMatrix(panel, b.Block(0, j, b.Rows, cols))
	}
}

// Copy sets dst to src. Either may be a transposed view. They are the same view or do not overlap.
func Copy[T Float](dst, src Matrix[T]) {
	if dst.transposed {
		dst, src = dst.T(), src.T()
	}
	src.check("src")
	dst.checkPlain("dst", src.Rows, src.Cols)
	checkSameOrApart("dst", &dst, "src", &src)
	noteRows(&src, noteRead)
	noteRows(&dst, noteWrite)
	if src.Rows > 0 && src.Cols > 0 {
		routinesOf[T](chosen).copyMatrix(dst, src)
	}
}

// copyMatrix sets the plain matrix dst to src, which may be a transposed view.
func (r *routines[T]) copyMatrix(dst, src Matrix[T]) {
	if !src.transposed {
		for i := range src.Rows {
			copy(dst.Row(i), src.Row(i))
		}
		return
	}
	rows, cols := src.stored()
	side := r.lanes
	// Each call goes along the longer side, and the ragged end of that side is a call of its own.
	m := moveArgs[T]{dstRow: dst.Stride, srcRow: src.Stride, dstStep: side * dst.Stride, srcStep: side}
	down := rows > cols
	along, across := cols, rows
	if down {
		along, across = rows, cols
		m.dstStep, m.srcStep = side, side*src.Stride
	}
	m.ahead = 2 * m.srcStep
	for start := 0; start < across; start += side {
		breadth := min(side, across-start)
		for done := 0; done < along; {
			length := min(side, along-done)
			m.count = min((along-done)/length, longestSweep/(side*side))
			i, j := start, done
			if m.rows, m.cols = breadth, length; down {
				i, j, m.rows, m.cols = done, start, length, breadth
			}
			m.dst, m.src = dst.Data[j*dst.Stride+i:], src.Data[i*src.Stride+j:]
			if length == side && breadth == side {
				r.transposeSquares(m)
			} else {
				r.transposeEdges(m)
			}
			done += m.count * length
		}
	}
}
