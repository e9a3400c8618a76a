package bench

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/quern/quern/internal/chart"
	"github.com/quern/quern/internal/console"
)

// WriteChart draws the standings side by side as SVG, a bar for each contender on each shape.
func WriteChart(w io.Writer, all []Standings) error {
	if len(all) == 0 {
		return errors.New("there are no standings to draw")
	}
	var panels []chart.Panel
	for _, s := range all {
		panels = append(panels, s.bars())
	}
	return chart.Write(w, panels...)
}

func (s Standings) bars() chart.Bars {
	bars := chart.Bars{Title: s.job(), Note: s.CPU, Unit: "GFLOP/s"}
	if s.Limit > 0 {
		bars.Limit = chart.Mark{Name: s.limitName(), Value: s.Limit}
	}
	names := s.names()
	for i, colour := range coloursOf(names) {
		bars.Series = append(bars.Series, chart.Series{Name: names[i], Colour: colour})
	}
	margin := []string{"ratio"}
	for _, r := range s.Results {
		bars.Groups = append(bars.Groups, r.Shape)
		margin = append(margin, console.UnlessZero("%.2f×", r.Ratio))
		for i, score := range r.Scores {
			if score.GFLOPS == 0 {
				score.GFLOPS = math.NaN()
			}
			bars.Series[i].Y = append(bars.Series[i].Y, score.GFLOPS)
		}
	}
	if s.MeanRatio > 0 {
		bars.Margin = margin
		if bars.Note != "" {
			bars.Note += ". "
		}
		bars.Note += fmt.Sprintf("Ratios to the fastest other %slibrary: geometric mean %.2f.",
			s.yardstick(), s.MeanRatio)
	}
	return bars
}
