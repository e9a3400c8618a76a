package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
)

// roundTicks gives about five, at multiples of 1, 2 or 5 times a power of ten. plot's own labels only three.
type roundTicks struct{ finest float64 }

func (r roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	const most = 7
	rough := max((high-low)/most, r.finest)
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*power >= rough {
			step = multiple * power
		}
	}
	for i := range most + 1 {
		if value := (math.Ceil(low/step) + float64(i)) * step; value <= high {
			ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 7, 64)})
		}
	}
	return ticks
}

// newGrid returns faint lines at the ticks of both axes.
func newGrid() *plotter.Grid {
	grid := plotter.NewGrid()
	grid.Vertical.Color = faint
	grid.Horizontal.Color = faint
	grid.Vertical.Width = 0.5
	grid.Horizontal.Width = 0.5
	return grid
}
