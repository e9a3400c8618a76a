// Package chart draws all of Quern's charts, as SVG: curves, scattered points and bars.
package chart

import (
	"image/color"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A chart's measures, in points.
const (
	panelWidth, margin              vg.Length = 360, 8
	titleSize, labelSize, valueSize vg.Length = 11.5, 9, 7.5

	panelsAcross = 2
)

// palette begins with Okabe and Ito's colours, which stay apart for colour-blind readers too.
var palette = []uint32{
	0xd55e00, 0x0072b2, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x777777, 0x332288, 0x999933, 0x000000,
	0x882255, 0x44aa99,
}

var (
	ink   = rgb(0x1d2329)
	muted = rgb(0x505a64)
	faint = rgb(0xe1e5e9)
)

func rgb(code uint32) color.NRGBA {
	return color.NRGBA{uint8(code >> 16), uint8(code >> 8), uint8(code), 255}
}

// A Colour is a place in the palette, which repeats after [Colours].
type Colour int

// The palette, and its size.
const (
	Vermilion Colour = iota
	Blue
	Green
	Pink
	Orange
	SkyBlue
	Grey
	Indigo
	Olive
	Black
	Wine
	Teal
	Colours = iota
)

func (c Colour) value() color.NRGBA { return rgb(palette[c%Colours]) }

// A Series is the values of one colour. They must be finite.
type Series struct {
	Name   string
	Colour Colour
	X, Y   []float64
}

// A Heading stands above a panel.
type Heading struct{ Title, Note string }

// A Panel is [Curves], [Points] or [Bars].
type Panel interface {
	layOut() layout
}

// A layout is a panel that is ready to draw.
type layout struct {
	Heading
	keys   []Series
	plot   *plot.Plot
	height vg.Length // of the plot
}

// Write draws the panels in rows, as one picture that can also stand inside HTML. All text is escaped.
func Write(w io.Writer, panels ...Panel) error {
	var rows []row
	var titles []string
	height := margin
	for some := range slices.Chunk(panels, panelsAcross) {
		r := newRow(some)
		for _, l := range r.layouts {
			titles = append(titles, l.Title)
		}
		rows = append(rows, r)
		height += r.heading + r.plot + margin
	}
	svg := &picture{Canvas: vgsvg.New(panelWidth*vg.Length(len(rows[0].layouts)), height)}
	canvas := draw.New(svg)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	top := height - margin
	for _, r := range rows {
		for i, l := range r.layouts {
			left := panelWidth * vg.Length(i)
			l.drawHeading(canvas, vg.Point{X: left + margin, Y: top})
			l.plot.Draw(draw.Canvas{Canvas: svg, Rectangle: vg.Rectangle{
				Min: vg.Point{X: left + margin, Y: top - r.heading - l.height},
				Max: vg.Point{X: left + panelWidth - margin, Y: top - r.heading},
			}})
		}
		top -= r.heading + r.plot + margin
	}
	return svg.write(w, strings.Join(titles, "; "))
}

// A row has the heights of its tallest heading and plot, so that its plots start level.
type row struct {
	layouts       []layout
	heading, plot vg.Length
}

func newRow(panels []Panel) (r row) {
	unseen := draw.New(vgsvg.New(panelWidth, panelWidth))
	for _, panel := range panels {
		l := panel.layOut()
		r.layouts = append(r.layouts, l)
		r.heading = max(r.heading, l.drawHeading(unseen, vg.Point{}))
		r.plot = max(r.plot, l.height)
	}
	return r
}

func style(size vg.Length, colour color.Color) text.Style {
	face := font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
	return text.Style{Color: colour, Font: face, Handler: plot.DefaultTextHandler}
}

// newPlot returns empty axes.
func newPlot(xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text = xLabel
	p.Y.Label.Text = yLabel
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		for _, s := range []*text.Style{&axis.Label.TextStyle, &axis.Tick.Label} {
			s.Font = style(labelSize, muted).Font
			s.Color = muted
		}
		axis.Color = muted
		axis.Padding = 0
		axis.Label.Padding = 3
		axis.Tick.Color = muted
		axis.Tick.Length = 3
		axis.Tick.Marker = roundTicks{}
	}
	return p
}
