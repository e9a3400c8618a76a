package picture

import "image"

// inkIsDark goes by which are thinner, the dark or the light stretches along the rows and columns.
// Unlike the colour of the margin, that holds in a tight crop and for a sheet on a desk.
func inkIsDark(grey *image.Gray) bool {
	// darkIsUsual settles close calls.
	const darkIsUsual = 1.15
	contrast := histogramOf(grey).contrast()
	var votes stretchVotes
	for _, s := range bothWays(grey) {
		size := s.own(s.Rect).Size()
		levels := make([]int, size.X)
		for y := range size.Y {
			for x := range levels {
				levels[x] = int(s.at(x, y))
			}
			// Pencil may be much fainter than the edge of its sheet.
			for _, share := range []int{2, 4, 8} {
				votes.add(findEdges(levels, max(contrast/share, faintestInk)), 2*longerSide(grey.Rect)/5)
			}
		}
	}
	return darkIsUsual*votes.dark >= votes.light
}

// An edge is a rise or, if its height is negative, a fall.
type edge struct{ at, height int }

// findEdges returns the rises and falls of at least the given height, which alternate, each at its steepest step.
func findEdges(levels []int, least int) (edges []edge) {
	add := func(from, to int) {
		e := edge{height: levels[to] - levels[from]}
		steepest := 0
		for x := from; x < to; x++ {
			if step := (levels[x+1] - levels[x]) * e.height; step > steepest {
				e.at = x
				steepest = step
			}
		}
		edges = append(edges, e)
	}
	low, high := 0, 0 // the extremes since the last turn
	direction := 0    // which way the levels have gone
	for x, level := range levels {
		if direction >= 0 && level > levels[high] {
			high = x
		}
		if direction <= 0 && level < levels[low] {
			low = x
		}
		switch {
		case direction <= 0 && level-levels[low] >= least:
			if direction < 0 {
				add(high, low)
			}
			high = x
			direction = 1
		case direction >= 0 && levels[high]-level >= least:
			if direction > 0 {
				add(low, high)
			}
			low = x
			direction = -1
		}
	}
	if direction != 0 {
		add(min(low, high), max(low, high))
	}
	return edges
}

type stretchVotes struct{ dark, light float64 }

// add counts the stretches between edges by their depth over their length.
func (v *stretchVotes) add(edges []edge, longest int) {
	for i := 1; i < len(edges); i++ {
		before, after := edges[i-1], edges[i]
		length := after.at - before.at
		weight := 1 / float64(length+2)
		switch {
		case length > longest:
		case before.height < 0:
			v.dark += weight * float64(min(-before.height, after.height))
		default:
			v.light += weight * float64(min(before.height, -after.height))
		}
	}
}
