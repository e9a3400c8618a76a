package chart

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bars lie in groups from the top down. Each series has a Y for each group, which is NaN for no bar.
type Bars struct {
	Heading
	Unit   string
	Groups []string
	Series []Series
	Limit  Mark // a dashed line down, unless its name is empty
	// Margin, if set, is a column at the right: its heading, and then a text for each group.
	Margin []string
}

const (
	barPitch, loneBarPitch, groupGap vg.Length = 7.5, 14, 5
	// These are the room for the axis below the bars, for the names above, and for a value beside.
	axisRoom, namesRoom, valueRoom vg.Length = 30, 13, 26
)

func (b Bars) pitch() vg.Length {
	if len(b.Series) == 1 {
		return loneBarPitch
	}
	return barPitch
}

func (b Bars) layOut() layout {
	p := newPlot(b.Unit, "")
	grid := newGrid()
	grid.Horizontal.Color = nil
	p.Add(grid, barPlotter{b})
	var names plot.ConstantTicks
	for i, name := range b.Groups {
		names = append(names, plot.Tick{Value: -float64(i), Label: short(name)})
	}
	p.Y.Tick.Marker = names
	p.Y.Tick.Length = 2
	p.Y.Tick.Label.Color = ink
	group := b.pitch()*vg.Length(len(b.Series)) + groupGap
	l := layout{Heading: b.Heading, plot: p, height: group*vg.Length(len(b.Groups)) + axisRoom + namesRoom}
	if len(b.Series) > 1 {
		l.keys = b.Series
	}
	return l
}

type barPlotter struct{ Bars }

func (b barPlotter) DataRange() (xmin, xmax, ymin, ymax float64) {
	xmax = b.Limit.Value
	for _, s := range b.Series {
		for _, value := range s.Y {
			if value > xmax {
				xmax = value
			}
		}
	}
	if xmax == 0 {
		xmax = 1
	}
	return 0, xmax, 0.5 - float64(len(b.Groups)), 0.5
}

func (b barPlotter) marginRoom() vg.Length {
	if b.Margin == nil {
		return valueRoom
	}
	return 2 * valueRoom
}

// GlyphBoxes keeps room beyond the top right corner.
func (b barPlotter) GlyphBoxes(*plot.Plot) []plot.GlyphBox {
	return []plot.GlyphBox{{X: 1, Y: 1, Rectangle: vg.Rectangle{Max: vg.Point{X: b.marginRoom(), Y: namesRoom}}}}
}

func (b barPlotter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	name := style(valueSize, muted)
	name.XAlign = draw.XRight
	above := c.Max.Y + 3
	if b.Limit.Name != "" {
		at := x(b.Limit.Value)
		c.StrokeLine2(draw.LineStyle{Color: muted, Width: 0.7, Dashes: dashes}, at, c.Min.Y, at, c.Max.Y+namesRoom)
		c.FillText(name, vg.Point{X: at - 3, Y: above}, b.Limit.Name)
	}
	for group := range b.Groups {
		top := y(-float64(group)) + b.pitch()*vg.Length(len(b.Series))/2
		for _, s := range b.Series {
			if value := s.Y[group]; !math.IsNaN(value) {
				drawBar(c, vg.Point{X: x(0), Y: top - b.pitch() + 1}, vg.Point{X: x(value), Y: top}, s.Colour, value)
			}
			top -= b.pitch()
		}
	}
	if b.Margin == nil {
		return
	}
	right := c.Max.X + b.marginRoom()
	c.FillText(name, vg.Point{X: right, Y: above}, b.Margin[0])
	entry := style(labelSize, ink)
	entry.XAlign, entry.YAlign = draw.XRight, draw.YCenter
	for group, text := range b.Margin[1:] {
		c.FillText(entry, vg.Point{X: right, Y: y(-float64(group))}, text)
	}
}

func drawBar(c draw.Canvas, from, to vg.Point, colour Colour, value float64) {
	c.SetColor(colour.value())
	c.Fill(vg.Rectangle{Min: from, Max: to}.Path())
	label := style(valueSize, muted)
	label.YAlign = draw.YCenter
	text := threeDigits(value)
	// The value hides any line behind it.
	c.SetColor(color.White)
	c.Fill(vg.Rectangle{Min: vg.Point{X: to.X + 1, Y: from.Y}, Max: to.Add(vg.Point{X: label.Width(text) + 3})}.Path())
	c.FillText(label, vg.Point{X: to.X + 2, Y: (from.Y + to.Y) / 2}, text)
}

func threeDigits(x float64) string {
	if x >= 100 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}
