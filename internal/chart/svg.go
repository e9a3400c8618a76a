package chart

import (
	"fmt"
	"html"
	"io"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/quern/quern/internal/console"
)

// A picture is an SVG canvas that notes how wide each text is in Liberation, with which plot lays it out.
// A reader's system may have only wider fonts, so the file states those widths.
type picture struct {
	*vgsvg.Canvas
	widths []vg.Length
}

func (p *picture) FillString(face font.Face, at vg.Point, text string) {
	p.widths = append(p.widths, face.Width(text))
	p.Canvas.FillString(face, at, text)
}

// write leaves out the XML prologue, which HTML does not take, and adds a title for screen readers.
func (p *picture) write(w io.Writer, title string) error {
	var plain strings.Builder
	if _, err := p.WriteTo(&plain); err != nil {
		return err
	}
	_, element, _ := strings.Cut(plain.String(), "<svg ")
	attributes, contents, _ := strings.Cut(element, ">")
	const onlyFont = "font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;"
	contents = strings.ReplaceAll(contents, "\n\tstyle=\""+onlyFont, ` style="`)

	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg role="img" font-family="Liberation Sans,Arial,Helvetica,sans-serif" %s><title>%s</title>`,
		attributes, html.EscapeString(console.Plain(title)))
	for _, width := range p.widths {
		before, after, _ := strings.Cut(contents, "<text ")
		fmt.Fprintf(&svg, `%s<text textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, before, width)
		contents = after
	}
	_, err := io.WriteString(w, svg.String()+contents)
	return err
}
