package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Points are a cloud for each series. Its name stands in its middle, unless there are too many to read.
type Points struct {
	Heading
	XLabel, YLabel string
	Series         []Series
}

func (s Points) layOut() layout {
	p := newPlot(s.XLabel, s.YLabel)
	p.X.Padding, p.Y.Padding = 4, 4
	s.Series = slices.DeleteFunc(slices.Clone(s.Series), func(one Series) bool { return len(one.X) == 0 })
	p.Add(clouds(s.Series))
	l := layout{Heading: s.Heading, plot: p, height: 320}
	if len(s.Series) > 1 && len(s.Series) <= Colours {
		l.keys = s.Series
	}
	return l
}

type clouds []Series

func (all clouds) DataRange() (xmin, xmax, ymin, ymax float64) {
	var points plotter.XYs
	for _, s := range all {
		points = append(points, s.points()...)
	}
	return plotter.XYRange(points)
}

func (all clouds) Plot(c draw.Canvas, p *plot.Plot) {
	const mostNames = 50
	count := 0
	for _, s := range all {
		count += len(s.X)
	}
	radius := vg.Length(min(2.5, max(1, 60/math.Sqrt(float64(count)))))
	x, y := p.Transforms(&c)
	// A path for each point would be several times the bytes. The series take turns, so that none lies on top.
	const turns = 8
	for turn := range turns {
		for _, s := range all {
			var diamonds vg.Path
			for i := turn; i < len(s.X); i += turns {
				addDiamond(&diamonds, vg.Point{X: x(s.X[i]), Y: y(s.Y[i])}, radius)
			}
			if diamonds != nil {
				c.SetColor(s.Colour.value())
				c.Fill(diamonds)
			}
		}
	}
	if len(all) == 1 || len(all) > mostNames {
		return
	}
	for _, s := range all {
		drawName(c, vg.Point{X: x(median(s.X)), Y: y(median(s.Y))}, s.Name)
	}
}

func addDiamond(path *vg.Path, centre vg.Point, radius vg.Length) {
	tenths := func(l vg.Length) vg.Length { return vg.Length(math.Round(float64(l)*10) / 10) }
	x, y, r := tenths(centre.X), tenths(centre.Y), tenths(radius)
	path.Move(vg.Point{X: x - r, Y: y})
	path.Line(vg.Point{X: x, Y: y + r})
	path.Line(vg.Point{X: x + r, Y: y})
	path.Line(vg.Point{X: x, Y: y - r})
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func drawName(c draw.Canvas, centre vg.Point, name string) {
	name = short(name)
	s := style(labelSize, ink)
	s.XAlign, s.YAlign = draw.XCenter, draw.YCenter
	half := vg.Point{X: s.Width(name)/2 + 2, Y: labelSize/2 + 1}
	centre.X = min(max(centre.X, c.Min.X+half.X), c.Max.X-half.X)
	c.SetColor(color.NRGBA{255, 255, 255, 235})
	c.Fill(vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}.Path())
	c.FillText(s, centre, name)
}
