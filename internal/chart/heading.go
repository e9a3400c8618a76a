package chart

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/quern/quern/internal/console"
)

const (
	lineSpacing = 1.35
	textWidth   = panelWidth - 2*margin
	// longestName keeps a user's name for something from crowding out the chart.
	longestName = 36
)

// short keeps the end of a long name, which in a path is what tells it from others.
func short(name string) string {
	name = console.Plain(name)
	if excess := ansi.StringWidth(name) - longestName; excess > 0 {
		return ansi.TruncateLeft(name, excess, "…")
	}
	return name
}

// A pen writes lines downwards from a corner.
type pen struct {
	draw.Canvas
	left vg.Length
	at   vg.Point // the end of the last baseline
}

func (p *pen) newLine(size vg.Length) { p.at = vg.Point{X: p.left, Y: p.at.Y - lineSpacing*size} }

func (p *pen) paragraph(s text.Style, words string) {
	line := ""
	flush := func() {
		p.newLine(s.Font.Size)
		p.FillText(s, p.at, strings.TrimSpace(line))
		line = ""
	}
	for word := range strings.FieldsSeq(console.Plain(words)) {
		if line != "" && s.Width(line+word) > textWidth {
			flush()
		}
		line += word + " "
	}
	if line != "" {
		flush()
	}
}

func (p *pen) key(keys []Series) {
	const swatch, gap = 7, 3
	s := style(labelSize, ink)
	for i, key := range keys {
		name := short(key.Name)
		width := swatch + gap + s.Width(name)
		if i == 0 || p.at.X+width > p.left+textWidth {
			p.newLine(labelSize)
		}
		corner := p.at.Add(vg.Point{Y: 1})
		p.SetColor(key.Colour.value())
		p.Fill(vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: swatch, Y: swatch})}.Path())
		p.FillText(s, p.at.Add(vg.Point{X: swatch + gap}), name)
		p.at.X += width + 3*gap
	}
}

// drawHeading draws the title, the note and the key below a corner, and returns their height.
func (l layout) drawHeading(c draw.Canvas, corner vg.Point) vg.Length {
	p := pen{Canvas: c, left: corner.X, at: corner}
	p.paragraph(style(titleSize, ink), l.Title)
	p.paragraph(style(labelSize, muted), l.Note)
	p.key(l.keys)
	return corner.Y - p.at.Y + margin
}
