// Package report lays a run's results out as one HTML page that needs no other file,
// and images as a PNG sheet.
package report

import (
	"bytes"
	_ "embed" // for the template
	"html/template"
	"math"
	"strings"

	"github.com/quern/quern/internal/chart"
)

//go:embed page.html.tmpl
var pageSource string

// A Page is the contents of a report. All its text is escaped.
type Page struct {
	Title, Result   string
	Facts, Settings []Fact
	Curves          []chart.Panel
	Codes           chart.Panel // an autoencoder's
	Confusion       *Confusion
	Galleries       []Gallery
}

// A Fact is a line of a table.
type Fact struct{ Name, Value string }

// HTML renders the page.
func (p Page) HTML() ([]byte, error) {
	page, err := template.New("page").Funcs(template.FuncMap{"svg": svg}).Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = page.Execute(&html, p)
	return html.Bytes(), err
}

// svg can stand in the page as it is, because the chart escapes its own text.
func svg(panel chart.Panel) (template.HTML, error) {
	var picture strings.Builder
	err := chart.Write(&picture, panel)
	return template.HTML(picture.String()), err
}

// IsPage reports whether a file has the title and the end that [Page.HTML] gives.
func IsPage(html []byte) bool {
	return bytes.Contains(html, []byte(" · Quern</title>")) && bytes.HasSuffix(bytes.TrimSpace(html), []byte("</html>"))
}

// A Confusion counts test images by label, then by answer.
type Confusion struct {
	Classes []string
	Counts  [][]int
}

// NewConfusion returns a table of zeros.
func NewConfusion(classes []string) *Confusion {
	c := &Confusion{Classes: classes}
	for range classes {
		c.Counts = append(c.Counts, make([]int, len(classes)))
	}
	return c
}

// Legible reports whether the table is small enough to read.
func (c *Confusion) Legible() bool { return len(c.Classes) <= 100 }

// Shade returns how strongly to colour a cell, from 0 to 4, by its share of the row.
func (c *Confusion) Shade(label, answer int) int {
	total := 0
	for _, count := range c.Counts[label] {
		total += count
	}
	if c.Counts[label][answer] == 0 {
		return 0
	}
	share := float64(c.Counts[label][answer]) / float64(total)
	return int(min(max(math.Log(share*1000)/math.Log(3), 1), 4))
}
