package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/quern/quern/internal/chart"
	"github.com/quern/quern/internal/console"
)

// A Group is the results that are compared with each other: those on one thread, or those on several.
type Group struct {
	Title   string
	Results []Result
}

// ReadGroups reads files that "kernels --json" wrote.
func ReadGroups(paths []string) ([]Group, error) {
	groups := []Group{{Title: "GEMM on one thread"}, {Title: "GEMM on several threads"}}
	for _, path := range paths {
		results, err := readResults(path)
		if err != nil {
			return nil, err
		}
		for _, r := range results {
			g := &groups[min(r.Threads, 2)-1]
			g.Results = append(g.Results, r)
			g.Results[len(g.Results)-1].Relative = relative(r, g.Results[0])
		}
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return g.Results == nil }), nil
}

func relative(r, first Result) float64 {
	var ratios []float64
	for _, one := range r.Results {
		if own, theirs := r.speed(one.Shape), first.speed(one.Shape); own > 0 && theirs > 0 {
			ratios = append(ratios, own/theirs)
		}
	}
	if ratios == nil {
		return 0
	}
	return stat.GeometricMean(ratios, nil)
}

// shapes returns all that any result has.
func (g Group) shapes() (shapes []string) {
	for _, r := range g.Results {
		for _, one := range r.Results {
			if !slices.Contains(shapes, one.Shape) {
				shapes = append(shapes, one.Shape)
			}
		}
	}
	return shapes
}

// Key explains the tables of groups.
func Key() string {
	return console.Fields(
		console.Field{Name: "Speeds", Value: "GFLOP/s, and in brackets the ratio to the best peer"},
		console.Field{Name: "best peer", Value: "the fastest other library in that file, on that shape"},
		console.Field{Name: "to first", Value: "the geometric mean over the shapes that the first column has too"},
	)
}

// Table has a column for each result.
func (g Group) Table() string {
	s := sheet[Result]{columns: g.Results}
	s.add("", func(r Result) string { return r.File })
	s.add("CPU", func(r Result) string { return r.CPU })
	s.add("kernels", Result.contender)
	s.add("precision", func(r Result) string { return r.Precision })
	s.add("threads", func(r Result) string { return fmt.Sprint(r.Threads) })
	s.add("FMA limit", func(r Result) string { return console.UnlessZero("%.1f", r.Limit) })
	for _, shape := range g.shapes() {
		s.add(shape, func(r Result) string {
			if ratio := r.on(shape).Ratio; ratio > 0 {
				return fmt.Sprintf("%.1f (%.2f)", r.speed(shape), ratio)
			}
			return console.UnlessZero("%.1f", r.speed(shape))
		})
	}
	s.add("mean to best peer", func(r Result) string { return console.UnlessZero("%.2f", r.MeanRatio) })
	s.add("to first", func(r Result) string { return console.UnlessZero("%.2f", r.Relative) })
	return g.Title + ":\n\n" + console.Table(s.rows)
}

// Panels has bars for each group. A file keeps its colour from one to the next.
func Panels(groups []Group) (panels []chart.Panel) {
	colours := map[string]chart.Colour{}
	for _, g := range groups {
		bars := chart.Bars{Title: g.Title, Unit: "GFLOP/s", Groups: g.shapes()}
		var notes []string
		earlier := map[string]int{} // how many results a file has had in this group
		for _, r := range g.Results {
			key := fmt.Sprint(earlier[r.File], " ", r.File)
			earlier[r.File]++
			if _, has := colours[key]; !has {
				colours[key] = chart.Colour(len(colours))
			}
			series := chart.Series{Name: r.File + ", " + console.Count(r.Threads, "thread"), Colour: colours[key]}
			for _, shape := range bars.Groups {
				speed := r.speed(shape)
				if speed == 0 {
					speed = math.NaN()
				}
				series.Y = append(series.Y, speed)
			}
			bars.Series = append(bars.Series, series)
			notes = append(notes, fmt.Sprintf("%s: %s, %s, %s.", r.File, r.CPU, r.contender(), r.Precision))
		}
		bars.Note = strings.Join(slices.Compact(notes), " ")
		panels = append(panels, bars)
	}
	return panels
}
