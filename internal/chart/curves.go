package chart

import (
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var dashes = []vg.Length{4, 3}

// Curves are values over the epochs, on axes that start from zero.
type Curves struct {
	Heading
	Unit   string
	Series []Series
	Level  Mark // a dashed line across, unless its name is empty
}

// A Mark is a value to hold the others against.
type Mark struct {
	Name  string
	Value float64
}

// Add appends a point to the named curve, which gets the colour if it is new.
func (c *Curves) Add(name string, colour Colour, epoch int, value float64) {
	i := slices.IndexFunc(c.Series, func(s Series) bool { return s.Name == name })
	if i < 0 {
		i = len(c.Series)
		c.Series = append(c.Series, Series{Name: name, Colour: colour})
	}
	c.Series[i].X = append(c.Series[i].X, float64(epoch))
	c.Series[i].Y = append(c.Series[i].Y, value)
}

func (s Series) points() plotter.XYs {
	points := make(plotter.XYs, len(s.X))
	for i := range points {
		points[i] = plotter.XY{X: s.X[i], Y: s.Y[i]}
	}
	return points
}

func (c Curves) layOut() layout {
	const mostDots = 30
	p := newPlot("epoch", c.Unit)
	p.X.Tick.Marker = roundTicks{finest: 1}
	p.Add(newGrid())
	for _, s := range c.Series {
		p.Add(&plotter.Line{XYs: s.points(), Color: s.Colour.value(), Width: 1.4})
		dot := draw.GlyphStyle{Color: s.Colour.value(), Radius: 1.8, Shape: draw.CircleGlyph{}}
		if len(s.X) == 1 {
			dot.Radius = 3
		}
		if len(s.X) <= mostDots {
			p.Add(&plotter.Scatter{XYs: s.points(), GlyphStyle: dot})
		}
	}
	keys := c.Series
	if c.Level.Name != "" {
		level := Series{c.Level.Name, Grey, []float64{0, p.X.Max}, []float64{c.Level.Value, c.Level.Value}}
		line := draw.LineStyle{Color: Grey.value(), Width: 1.2, Dashes: dashes}
		p.Add(&plotter.Line{XYs: level.points(), LineStyle: line})
		keys = append(slices.Clone(keys), level)
	}
	p.X.Min, p.Y.Min = 0, 0
	p.Y.Max *= 1.05
	if p.Y.Max == 0 {
		p.Y.Max = 1
	}
	return layout{c.Heading, keys, p, 190}
}
