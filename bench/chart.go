package bench

import (
	_ "embed" // for the template
	"html/template"
	"io"
)

//go:embed chart.svg.tmpl
var chartSource string

var (
	chartTemplate = template.Must(template.New("chart").Parse(chartSource))
	// Quern's colour comes first; the others stay apart for colour-blind readers too.
	chartColours = []string{
		"#d55e00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9",
		"#e69f00", "#777777", "#332288", "#999933", "#000000",
	}
)

// The chart's measures, in pixels.
const (
	chartTop         = 80
	chartLabels      = 130
	chartBars        = 270
	chartPanel       = 470
	chartBar         = 5
	chartGap         = 9
	chartLegendEntry = 115
)

type chartMark struct {
	X, Y, Length float64
	Text, Colour string
}

type chartGroup struct {
	Y      float64
	Result Result
	Bars   []chartMark
}

type chartPanelData struct {
	X, LimitX float64
	Standings
	Groups []chartGroup
}

// WriteChart draws the standings side by side as SVG, a bar for each contender on each shape.
// They must have the same contenders and shapes.
func WriteChart(w io.Writer, all []Standings) error {
	scores := all[0].Results[0].Scores
	pitch := float64(len(scores)*chartBar + chartGap)
	chart := struct {
		Width, Height, Top float64
		Legend             []chartMark
		Panels             []chartPanelData
	}{
		Width:  float64(max(len(all)*chartPanel, len(scores)*chartLegendEntry+20)),
		Height: chartTop + pitch*float64(len(all[0].Results)) + 10,
		Top:    chartTop - 5,
	}
	for i, score := range scores {
		chart.Legend = append(chart.Legend, chartMark{
			X:      float64(15 + i*chartLegendEntry),
			Text:   score.Name,
			Colour: chartColours[i%len(chartColours)],
		})
	}
	for i, s := range all {
		fastest := s.Limit
		for _, r := range s.Results {
			for _, score := range r.Scores {
				fastest = max(fastest, score.GFLOPS)
			}
		}
		panel := chartPanelData{
			X:         float64(i*chartPanel + chartLabels),
			LimitX:    s.Limit / fastest * chartBars,
			Standings: s,
		}
		for row, r := range s.Results {
			group := chartGroup{Y: chartTop + float64(row)*pitch, Result: r}
			for j, score := range r.Scores {
				group.Bars = append(group.Bars, chartMark{
					Y:      float64(j * chartBar),
					Length: score.GFLOPS / fastest * chartBars,
					Colour: chart.Legend[j].Colour,
				})
			}
			panel.Groups = append(panel.Groups, group)
		}
		chart.Panels = append(chart.Panels, panel)
	}
	return chartTemplate.Execute(w, chart)
}
