package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The plotting area within a chart's 400×240 view.
const (
	left, right = 52.0, 388.0
	top, bottom = 10.0, 204.0
)

// A Chart is curves over the epochs.
type Chart struct {
	Title  string
	Curves []Curve
}

// A Curve is one line of a chart.
type Curve struct {
	Name           string
	epochs, values []float64
}

// Add appends a point to the named curve.
func (c *Chart) Add(curve string, epoch int, value float64) {
	i := slices.IndexFunc(c.Curves, func(other Curve) bool { return other.Name == curve })
	if i < 0 {
		i = len(c.Curves)
		c.Curves = append(c.Curves, Curve{Name: curve})
	}
	c.Curves[i].epochs = append(c.Curves[i].epochs, float64(epoch))
	c.Curves[i].values = append(c.Curves[i].values, value)
}

// A Drawing is a chart in the coordinates of its view.
type Drawing struct {
	Paths          []string // one for each curve
	Dotted         bool     // there are so few points that each gets a dot
	XTicks, YTicks []Tick
}

// A Tick is a labelled position on an axis.
type Tick struct {
	At    float64
	Label string
}

// Draw scales the curves, with both axes from zero.
func (c Chart) Draw() Drawing {
	var lastEpoch, highest float64
	for _, curve := range c.Curves {
		lastEpoch = max(lastEpoch, slices.Max(curve.epochs))
		highest = max(highest, slices.Max(curve.values))
	}
	d := Drawing{Dotted: lastEpoch <= 30}
	var x, y func(float64) float64
	d.XTicks, x = axis(lastEpoch, 1, left, right)
	d.YTicks, y = axis(highest, 1e-6, bottom, top)
	for _, curve := range c.Curves {
		var path strings.Builder
		// Starting with a line to the first point itself lets a lone point show.
		fmt.Fprintf(&path, "M%.1f %.1f", x(curve.epochs[0]), y(curve.values[0]))
		for i, epoch := range curve.epochs {
			fmt.Fprintf(&path, "L%.1f %.1f", x(epoch), y(curve.values[i]))
		}
		d.Paths = append(d.Paths, path.String())
	}
	return d
}

// axis returns round ticks from 0 to at least highest, and the function that places a value.
func axis(highest, finest, start, end float64) (ticks []Tick, place func(float64) float64) {
	rough := max(highest/5, finest)
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*power >= rough {
			step = multiple * power
		}
	}
	steps := max(1, math.Ceil(highest/step))
	place = func(value float64) float64 { return start + (end-start)*value/(steps*step) }
	for i := range int(steps) + 1 {
		value := float64(i) * step
		ticks = append(ticks, Tick{math.Round(place(value)), strconv.FormatFloat(value, 'g', 6, 64)})
	}
	return ticks, place
}
